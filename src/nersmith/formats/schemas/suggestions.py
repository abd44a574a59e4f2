"""The --select that would read JSON of an unknown shape, worked out from its first records."""

import json
import re
from collections.abc import Iterator
from itertools import islice, permutations
from typing import Any

from nersmith.data.edges import Edges
from nersmith.data.fields import plain_name
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.entries import LISTED

type _Path = tuple[str, ...]

_DEEPEST = 4
_MOST = 20  # of records, keys or items that are looked at in one place
_LIKE_A_LABEL = re.compile("label|tag|type|class|categ|kind|concept|cui|code")


def identifier(key: object) -> str:
    name = str(key)
    return name if name.isascii() and name.isidentifier() else json.dumps(name)


def suggest_select(values: list[Any]) -> str | None:
    """For a chat, or where numbers in a record, taken as offsets, fall on the words of a text."""
    for value in values[:_MOST]:
        match value:
            case {"messages": [*_, {"role": "user"}, {"content": str(reply)}]} if LISTED.match(
                reply
            ):
                return "{text: messages[-2].content, entities: messages[-1].content}"
        for prefix, record in islice(_records(value, "", _DEEPEST), 10 * _MOST):
            if expression := _for_record(record):
                return prefix + expression
    return None


def _records(value: Any, prefix: str, depth: int) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each object that may be a record, after the expression that leads to all of its kind."""
    if not isinstance(value, dict) or not depth:
        return
    children = list(islice(value.values(), _MOST))
    shapes = {tuple(child) if isinstance(child, dict) else None for child in children}
    if len(shapes) == 1 and None not in shapes and (len(children) > 1 or not prefix):
        for child in children:  # records under their ids
            yield from _records(child, f"{prefix}*.", depth - 1)
    for path, inner in _leaves(value):
        for item in inner[:_MOST] if isinstance(inner, list) else ():
            yield from _records(item, f"{prefix}{_spelt(path)}[].", depth - 1)
    yield prefix, value


def _leaves(value: dict[Any, Any], path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    for key, inner in islice(value.items(), 5 * _MOST):
        if keys.other_annotation(plain_name(key)) and not isinstance(inner, int):
            continue
        if not isinstance(inner, dict):
            yield (*path, key), inner
        elif len(path) < _DEEPEST:
            yield from _leaves(inner, (*path, key))


def _spelt(path: _Path) -> str:
    return ".".join(map(identifier, path))


def _lists(record: dict[Any, Any], depth: int = 2) -> Iterator[tuple[str, list[Any]]]:
    """The lists in a record, and those in their items, joined."""
    for path, value in _leaves(record):
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield f"{_spelt(path)}[]", value[:_MOST]
            if isinstance(value[0], dict) and depth > 1:
                for inner, items in _lists(value[0], depth - 1):
                    yield f"{_spelt(path)}[].{inner}", items


def _for_record(record: dict[Any, Any]) -> str | None:
    texts = [(path, text) for path, text in _leaves(record) if isinstance(text, str)]
    texts.sort(key=lambda pair: -len(pair[1]))
    for listed, items in islice(_lists(record), _MOST):
        fields = [_fields(item) for item in items]
        for path, text in texts[:2]:
            if span := _for_spans(fields, text):
                return f"{{text: {_spelt(path)}, entities: {listed}.{span}}}"
    return None


def _fields(item: Any) -> dict[str, Any]:
    """An item's numbers and strings, by the expressions that select them."""
    if not isinstance(item, dict):
        return {f"[{at}]": one for at, one in enumerate(item[:_MOST])} if type(item) is list else {}
    fields: dict[str, Any] = {}
    for path, value in islice(_all_leaves(item), _MOST):
        parts = enumerate(value[:2]) if isinstance(value, list) else ()
        fields |= {_spelt(path): value} | {f"{_spelt(path)}[{at}]": part for at, part in parts}
    return fields


def _all_leaves(item: dict[Any, Any]) -> Iterator[tuple[_Path, Any]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from (((key, inner), one) for inner, one in value.items())
        else:
            yield (key,), value


def _for_spans(items: list[dict[str, Any]], text: str) -> str | None:
    numbers, strings = (
        [name for name in items[0] if all(type(item.get(name)) is kind for item in items)]
        for kind in (int, str)
    )
    numbers = [name for name in numbers if not plain_name(name).endswith("id")]
    edges = Edges(text)
    for is_length in (False, True):
        for start, end in permutations(numbers[:8], 2):
            extents = [(i[start], i[end] + i[start] * is_length) for i in items]
            if all(
                0 <= a < b and a in edges and b in edges and text[a:b] == text[a:b].strip()
                for a, b in extents
            ):
                quotes = [text[a:b] for a, b in extents]
                labels = [name for name in strings if [item[name] for item in items] != quotes]
                labels = [name for name in labels if not plain_name(name).endswith("id")] or labels
                labels.sort(key=lambda name: not _LIKE_A_LABEL.search(plain_name(name)))
                if labels:
                    extent = "length" if is_length else "end"
                    return f"{{start: {start}, {extent}: {end}, label: {labels[0]}}}"
    return None
