"""Variants of CoNLL, each rewritten line for line into plain columns."""

import re
from collections.abc import Iterator
from itertools import islice

from nersmith.formats.schemas.tags import is_tag

_SAMPLE_LINES = 200
_SKIPPED = "# no word"  # keeps the numbers of the lines below
_LABEL_STUDIO = " -X- _ "
_CONLL_U = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_NO_WORD = re.compile(r"\d+[-.]\d+\t")  # a range of words, or an empty node
_ENTITY_KEYS = re.compile("name|ner?|nertag|entity|nametype", re.IGNORECASE)
_BRACKETS = re.compile(r"\(([^()*\s]+)[*)]|\*\)?")
_MISC = 9
_MOST_KEYS = 20  # that are offered to choose from
_WORD_2012, _ENTITY_2012 = 3, 10


def plain_columns(lines: list[str]) -> tuple[list[str], dict[int, str]]:
    """The lines, and the names of any columns that were added, by their index."""
    words = (line for line in lines if line.strip() and not line.startswith(("#", "-DOC")))
    sample = list(islice(words, _SAMPLE_LINES))

    def mostly(found: Iterator[object]) -> bool:
        return 2 * sum(map(bool, found)) > len(sample)

    if mostly(_LABEL_STUDIO in line for line in sample):
        return list(map(_from_label_studio, lines)), {}
    if mostly(map(_CONLL_U.match, sample)):
        return _from_conll_u(lines)
    rows = (line.split() for line in sample)
    if mostly(len(row) > 11 and _BRACKETS.fullmatch(row[_ENTITY_2012]) for row in rows):
        return list(_from_conll_2012(lines)), {}
    return lines, {}


def _from_label_studio(line: str) -> str:
    """It writes a label's spaces as they are, and a row for white space too."""
    word, found, tag = line.rpartition(_LABEL_STUDIO)
    if not found or line.startswith("-DOCSTART-"):
        return line
    return f"{word.strip()}\t{tag}" if word.strip() else _SKIPPED


def _from_conll_u(lines: list[str]) -> tuple[list[str], dict[int, str]]:
    """Each key of MISC that has tags, such as name=B-PER, becomes a column of its own."""
    lines = [_SKIPPED if _NO_WORD.match(line) else line for line in lines]
    rows = [line.rstrip().split("\t") if _CONLL_U.match(line) else [] for line in lines]
    misc = {row[_MISC]: _attributes(row[_MISC]) for row in rows if len(row) > _MISC}
    keys = list(
        dict.fromkeys(
            key
            for attributes in misc.values()
            for key, value in attributes.items()
            if is_tag(value) and (value[:2] in ("B-", "I-", "U-") or _ENTITY_KEYS.fullmatch(key))
        )
    )[:_MOST_KEYS]
    if not keys:
        return lines, {}
    for at, row in enumerate(rows):
        if len(row) > _MISC:
            tags = [misc[row[_MISC]].get(key, "O") for key in keys]
            lines[at] = "\t".join([*row[:_MISC], "_", *row[_MISC + 1 :], *tags])
    return lines, dict(enumerate(keys, max(map(len, rows))))


def _attributes(misc: str) -> dict[str, str]:
    """A value without a key is filed under MISC."""
    pairs = (part.rpartition("=") for part in misc.split("|") if part != "_")
    return {key or "MISC": value for key, _, value in pairs}


def _from_conll_2012(lines: list[str]) -> Iterator[str]:
    """OntoNotes opens an entity with (LABEL* and closes it with *)."""
    label = None
    for line in lines:
        row = line.split()
        if line.startswith("#end document"):
            yield ""
        elif line.startswith("#") or len(row) <= _ENTITY_2012:
            yield line
        elif brackets := _BRACKETS.fullmatch(cell := row[_ENTITY_2012]):
            tag = f"B-{brackets[1]}" if brackets[1] else f"I-{label}" if label else "O"
            label = None if cell.endswith(")") else brackets[1] or label
            yield f"{row[_WORD_2012]}\t{tag}"
        else:  # not a tag, so the line is refused as such
            yield f"{row[_WORD_2012]}\t{cell}"
