"""Which of several columns holds the entity tags."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from nersmith.data.notes import Notes
from nersmith.data.records import Place
from nersmith.errors import NersmithError
from nersmith.formats.schemas.tags import OUTSIDE, UNKNOWN, are_grammar, is_tag


def holds_tags(column: Sequence[str]) -> bool:
    """Mostly tags such as B-DRUG; or plain labels, with O for a good part of the words."""
    counts = Counter(column)
    if 2 * sum(count for cell, count in counts.items() if is_tag(cell)) > len(column):
        return any(cell in OUTSIDE or len(cell) > 1 or cell == "B" for cell in counts)
    return 4 * counts["O"] >= len(column) > 0 and len(counts) < len(column)


def numbers_stand_for(numbers: Sequence[str] | None, tags: Sequence[str]) -> bool:
    """Whether one column is just the other's tags, numbered."""
    if (
        not numbers
        or len(numbers) != len(tags)
        or not numbers[0].isdecimal()
        or tags[0].isdecimal()
    ):
        return False
    return len(set(zip(numbers, tags, strict=True))) == len(set(numbers)) == len(set(tags))


def choose_column(columns: Mapping[str, Sequence[str]], file: Place, notes: Notes) -> str:
    """Among columns that all look like tags, given whole and by how the user would name them."""
    if len(columns) == 1:
        return next(iter(columns))
    labels = {name: set(tags) - {*OUTSIDE, UNKNOWN} for name, tags in columns.items()}
    rivals: list[str] = []
    for name, tags in columns.items():
        if are_grammar(labels[name]):
            notes.left(f"column {name}: part-of-speech or chunk tags", file.file)
        elif any(numbers_stand_for(tags, other) for other in columns.values()) or any(
            tags == columns[other] for other in rivals
        ):
            notes.left(f"column {name}, which repeats another", file.file)
        elif labels[name]:
            rivals.append(name)
    if len(rivals) > 1:
        raise choose_between(rivals, file, "columns")
    return rivals[0] if rivals else min(reversed(list(columns)), key=lambda name: len(labels[name]))


def choose_between(names: Sequence[str], file: Place, kind: str) -> NersmithError:
    options = [f"--tag-column {shlex.quote(name)}" for name in names]
    return file.error(
        f"the {kind} {' and '.join(names)} each hold entities, and they differ. Choose one, as in "
        f"{options[0]}, or read all as layers with {' '.join(options)}."
    )
