"""The columns of an output: the entity's, and those copied from the input."""

import math
import re
from collections.abc import Sequence
from typing import Any

from nersmith.formats.texts import Text

ENTITY_COLUMNS = {
    "start": "int64",
    "end": "int64",
    "label": "string",
    "text": "string",
    "score": "float64",
    "source": "string",
}
CORNER_COLUMNS = dict.fromkeys(("x0", "y0", "x1", "y1"), "int64")
_ID = re.compile(r"(.*[_ -])?(id|ID|Id)|.*[a-z](Id|ID)")


def kept_fields(text: Text, keep: Sequence[str]) -> dict[str, Any]:
    """`id`, other columns that are ids, and those in `keep`. Without an id, the text's number."""
    kept = {"id": text.number}
    for name, value in text.fields.items():
        if _ID.fullmatch(name):
            kept["id" if name.lower() == "id" else name] = value
    for name in keep:
        kept[
            f"input_{name}" if name in (*ENTITY_COLUMNS, *CORNER_COLUMNS, "entities") else name
        ] = text.get(name)
    return {
        name: None if isinstance(v, float) and not math.isfinite(v) else v
        for name, v in kept.items()
    }
