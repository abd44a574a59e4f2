"""What kind of character each code point is, and one spelling for those that look alike."""

import unicodedata
from functools import lru_cache

import numpy as np
import regex

from .token_rules import CHARACTER_BY_CHARACTER, SPACED_SCRIPTS

# A word is a run of one kind from DIGIT up. Each of SPACED_SCRIPTS has a kind above LETTER.
_UNKNOWN, INVISIBLE, SPACE, LINE_BREAK, MARK, ALONE, DIGIT, LETTER = range(8)
_KIND = regex.compile(
    "|".join(
        f"({pattern})"
        for pattern in (
            r"[\p{Cf}&&\p{Default_Ignorable_Code_Point}]",  # zero-width spaces, soft hyphens
            r"[^\S\n\r\x85\u2028\u2029]|[\x1c-\x1f]",
            r"\s",
            # With modifier letters, and the later letters of a decomposed Korean syllable.
            r"[\p{M}[\p{Lm}&&[\0-\u2fff]]\u1160-\u11ff]",
            rf"{CHARACTER_BY_CHARACTER}|[^\p{{L}}\p{{Nd}}]|\p{{Lm}}",
            r"\p{Nd}",
            f"[^{''.join(rf'\p{{{script}}}' for script in SPACED_SCRIPTS)}]",
            *(rf"\p{{{script}}}" for script in SPACED_SCRIPTS),
        )
    ),
    regex.VERSION1,
)
_kinds = np.zeros(0x110000, dtype=np.uint8)  # filled as characters are met
_LOOK_ALIKES = str.maketrans("‐‑‒–−‘’ʼ“”", "-----'''\"\"")
_LONGEST_CACHED = 100


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def kinds_of(codes: np.ndarray) -> np.ndarray:
    kinds = _kinds.take(codes)
    if not kinds.all():
        for code in np.unique(codes[kinds == _UNKNOWN]).tolist():
            _kinds[code] = next(_KIND.finditer(chr(code))).lastindex or ALONE
        kinds = _kinds.take(codes)
    return kinds


def normalised(word: str) -> str:
    """Accents composed, ligatures undone, and one kind of hyphen and of quotation mark."""
    return (_normalised if len(word) < _LONGEST_CACHED else _normalised.__wrapped__)(word)


@lru_cache(maxsize=2**16)
def _normalised(word: str) -> str:
    whole = word.encode(errors="replace").decode()  # half of an emoji would stop the tokenizers
    return unicodedata.normalize("NFKC", whole).translate(_LOOK_ALIKES).strip() or whole
