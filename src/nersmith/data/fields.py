"""The names and values of a record's fields, however a file spells them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=1024)
def plain_name(name: object) -> str:
    """'Sentence #', 'sentence' and ' SENTENCE ' are one name, as are 'nerTags' and 'ner_tags'."""
    return _NOT_A_LETTER.sub("", str(name)).lower()


@lru_cache(maxsize=1024)
def plain_names(names: tuple[Any, ...]) -> tuple[str, ...]:
    """A name that would repeat another gets its position, so that no value is lost.

    Of "Sentence #" and "Sentence", the one with less punctuation keeps the name.
    """
    plain = list(map(plain_name, names))
    taken = set()
    for at in sorted(range(len(names)), key=lambda at: len(str(names[at]))):
        if plain[at] in taken:
            plain[at] += f"#{at + 1}"
        taken.add(plain[at])
    return tuple(plain)


def plain_keys(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return dict(zip(plain_names(tuple(mapping)), mapping.values(), strict=True))


def cell_text(cell: Any) -> str:
    """What a spreadsheet shows: nothing for an empty cell, and 7 for 7.0."""
    if type(cell) is str:
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
