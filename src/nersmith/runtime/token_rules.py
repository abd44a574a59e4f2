"""The fine tokens of a corpus file, and of the Docs of models of formats 1 and 2.

A token is a run of letters of one script, a run of digits, or any other one character with its
combining marks. Scripts that do not set words apart have a token a character.
"""

import re
from collections.abc import Iterable
from typing import Any

import regex

SPACED_SCRIPTS = (
    "Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Armenian", "Georgian", "Ethiopic",
    "Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada",
    "Malayalam", "Sinhala", "Thaana", "Syriac", "Mongolian", "Tibetan",
)  # fmt: skip
UNSPACED_SCRIPTS = (
    "Han", "Hiragana", "Katakana", "Bopomofo", "Yi", "Thai", "Lao", "Khmer", "Myanmar",
    "Tai_Tham", "New_Tai_Lue", "Javanese", "Balinese",
)  # fmt: skip


def any_of(*scripts: str) -> str:
    """A character class for the `regex` module."""
    return "[" + "".join(rf"\p{{{script}}}" for script in scripts) + "]"


# Korean has spaces, but its particles are written onto the names they follow.
CHARACTER_BY_CHARACTER = any_of(*UNSPACED_SCRIPTS, "Hangul")
_WITHIN_WORD = r"\p{M}\p{Lm}\u200c\u200d\u00ad"  # marks, modifiers, joiners, the soft hyphen
_WORDS = "|".join(
    rf"[\p{{L}}&&\p{{{script}}}][[\p{{L}}&&\p{{{script}}}]{_WITHIN_WORD}]*"
    for script in SPACED_SCRIPTS
)
TOKEN = regex.compile(
    rf"{_WORDS}|\p{{Nd}}+\p{{M}}*|(?={CHARACTER_BY_CHARACTER})\X"
    rf"|(?:(?!{CHARACTER_BY_CHARACTER}|\p{{Latin}})\p{{L}}\p{{M}}*)+|(?=\S)\X",
    regex.VERSION1,
)
_PRINTABLE_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|\S")


def find_tokens(chunk: str) -> Iterable[Any]:
    """The matches of `TOKEN`, for most text by a much shorter way."""
    is_plain = chunk.isascii() and chunk.isprintable()
    return (_PRINTABLE_ASCII_TOKEN if is_plain else TOKEN).finditer(chunk)
