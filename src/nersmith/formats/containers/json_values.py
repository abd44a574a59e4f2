"""JSON and JSON Lines, as one value a record."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from nersmith.data.records import Place, shorten

type Located = tuple[Any, Place]

_SPACE = re.compile(r"[\s\ufeff]*")
TOO_DEEP = "it is nested beyond the limit of 200 levels. Annotations need fewer than 10."


class RepeatedKey(ValueError):
    pass


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise RepeatedKey(
                    f"the key {shorten(key)} stands twice in one object, so one value would be "
                    "lost. Put the values in one list."
                )
            seen.add(key)
    return mapping


DECODER = json.JSONDecoder(object_pairs_hook=unique_keys, strict=False)


def parse_json(text: str, file: str) -> list[Located]:
    """One JSON value, or any number of them in a row, as JSON Lines are."""
    values: list[Located] = []
    line, counted, position = 1, 0, 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        place = Place(file, line)
        try:
            value, position = DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            begun = f" It belongs to the value begun on line {line}." * (error.lineno != line)
            raise (place if values else place.at(error.lineno)).error(
                f"this is not valid JSON ({error.msg.removesuffix(' at')}, at line {error.lineno}, "
                f"column {error.colno}).{begun * (not values)} Mend it, or export the file again."
            ) from error
        except RecursionError as error:
            raise place.error(TOO_DEEP) from error
        except ValueError as error:
            raise place.error(str(error)) from error
        values.append((value, place))
    return as_records(values)


def json_lines(lines: Iterable[str], file: str) -> Iterator[tuple[Any, Place, str]]:
    """Each line's value, place and text. In place of a broken line's value stands its error."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = Place(file, number)
            try:
                value = DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                value = place.error(f"this is not valid JSON ({error}). Mend the line.")
            yield value, place, line


def as_records(values: list[Located]) -> list[Located]:
    """The items of a file's only value, if that is a list and not itself (text, entities)."""
    match values:
        case [([str(), dict() | list()], _)]:
            return values
        case [(list(items) | tuple(items), place)]:
            return [(item, Place(place.file, at, "record")) for at, item in enumerate(items, 1)]
    return values
