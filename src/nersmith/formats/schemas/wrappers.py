"""The records of a JSON file whose only value is an object around them."""

import shlex
from typing import Any

from nersmith.data.fields import plain_keys, plain_name
from nersmith.data.records import Place
from nersmith.formats.containers.json_values import Located, as_records
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.items import layout_of
from nersmith.formats.schemas.suggestions import identifier

_WRAPPERS = ("annotations", "examples", "data", "records", "documents")
_PARTS_OF_A_RECORD = {*keys.WORDS, *keys.SPANS, "form", "passages", "paragraphs"} - {
    "sentences",
    "annotations",
}
_TEXTS = {*keys.TEXT, *keys.WORDS}


def unwrap(values: list[Located]) -> list[Located]:
    """Any other values come back as they are."""
    match values:
        case [(dict(wrapper), place)] if place.unit == "line":
            fields = plain_keys(wrapper)
        case _:
            return values
    if _is_by_column(fields):
        rows = dict.fromkeys(row for column in wrapper.values() for row in column)
        return as_records([([{k: v.get(row) for k, v in wrapper.items()} for row in rows], place)])
    if any(isinstance(fields.get(key), str | dict) for key in keys.TEXT[:4]):
        return values
    lists = [name for name, value in wrapper.items() if _holds_records(plain_name(name), value)]
    if len(lists) > 1:
        every = shlex.quote(f"[{', '.join(map(identifier, lists))}][]")
        raise Place(place.file).error(
            f"{' and '.join(map(repr, lists))} each hold records. Choose one, as in --select "
            f"{shlex.quote(identifier(lists[0]))}, or read all with --select {every}."
        )
    if not lists:
        return values
    return [(item, Place(place.file, at, "record")) for at, item in enumerate(wrapper[lists[0]], 1)]


def _is_by_column(fields: dict[str, Any]) -> bool:
    """As pandas writes JSON by default: {"text": {"0": ..., "1": ...}, ...}."""
    return not _TEXTS.isdisjoint(fields) and all(
        isinstance(column, dict) and column and all(str(row).isdecimal() for row in column)
        for column in fields.values()
    )


def _holds_records(key: str, value: Any) -> bool:
    if not isinstance(value, list) or key in _PARTS_OF_A_RECORD:
        return False
    match next((item for item in value if item is not None), None):
        case None:
            return key in _WRAPPERS and bool(value)
        case [str(), dict() | list()]:
            return True
        case dict(item) if not layout_of(tuple(item)).start:
            return key in _WRAPPERS or not _TEXTS.isdisjoint(map(plain_name, item))
    return False
