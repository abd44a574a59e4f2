"""Take values out of a record, with an error that names the place if one is of the wrong kind."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from nersmith.data.fields import plain_keys
from nersmith.data.records import Place, shorten

_WHOLE = re.compile(r"\s*-?[0-9]{1,15}(\.0*)?\s*")


def first(mapping: Mapping[Any, Any], keys: Iterable[Any], kind: Any = object) -> Any:
    """The first of the keys' values that is of the kind and not None."""
    for key in keys:
        if key in mapping and (value := mapping[key]) is not None and isinstance(value, kind):
            return value
    return None


def expect(value: Any, kind: Any, place: Place, what: str) -> Any:
    if not isinstance(value, kind):
        raise place.error(f"expected {what}, but found {shorten(value)}. Mend the record.")
    return value


def as_list(value: Any, place: Place, what: str) -> list[Any]:
    return [] if value is None else list(expect(value, list | tuple, place, f"a list of {what}"))


def as_mappings(value: Any, place: Place, what: str) -> list[dict[str, Any]]:
    items = value if type(value) is list else as_list(value, place, what)
    for item in items:
        if not isinstance(item, dict):
            expect(item, dict, place, f"an object for each of the {what}")
    return list(map(plain_keys, items))


def is_offset(value: Any) -> bool:
    """Spreadsheets and pandas turn 12 into 12.0 or "12"."""
    if type(value) is int:
        return abs(value) < 10**15
    return isinstance(value, float | str) and bool(_WHOLE.fullmatch(str(value)))


def as_offset(value: Any, place: Place) -> int:
    if type(value) is int:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 16:
        return int(value)
    if isinstance(value, Integral) and not isinstance(value, bool):  # numpy's
        return int(value)
    if is_offset(value):
        return int(float(value))
    raise place.error(f"the offset {shorten(value)} is not a whole number. Mend it.")


def as_label(value: Any, place: Place) -> str:
    if type(value) not in (str, int) or not str(value).strip():
        raise place.error(f"a span has {shorten(value)} for its label. Give it a name.")
    return str(value)
