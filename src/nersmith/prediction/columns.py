"""The columns of an output: the entity's, and those copied from the input."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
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
_OURS = {*ENTITY_COLUMNS, *CORNER_COLUMNS, "entities"}
# Where nothing sets "id" apart, only what stands before it tells noteid from opioid.
_OWNERS = (
    "patient|pat|pt|person|subject|participant|member|client|customer|user|author|provider|"
    "visit|encounter|enc|admission|adm|hadm|icustay|stay|episode|case|claim|order|study|trial|"
    "site|sample|specimen|exam|event|note|report|record|rec|document|doc|text|sentence|sent|row|"
    "line|page|file|item|entry|task|message|msg|post|tweet|comment|review|article|paper|ticket|"
    "source|unique|external|u|uu|gu|pm|pmc"
)
_ID = re.compile(rf"(.*[\W_])?(?i:({_OWNERS}){{0,3}}id)|.*[a-z0-9](Id|ID)")


@lru_cache(maxsize=1024)
def _is_id(name: object) -> bool:
    return bool(_ID.fullmatch(str(name).strip()))


def kept_fields(text: Text, keep: Sequence[str]) -> dict[str, Any]:
    """`id`, other columns that are ids, a DataFrame's index, and the columns in `keep`.

    Without a column of that name, `id` is the index, or else the text's number.
    """
    ids = [name for name in text.fields if _is_id(name)]
    own = next((name for name in ids if name.strip().lower() == "id"), None)
    index = [text.fields[name] for name in text.index]
    if own is not None:
        kept = {"id": text.fields[own]}
    else:
        kept = {"id": tuple(index) if len(index) > 1 else index[0] if index else text.number}
    # An index without a name needs no column of its own where it is the id.
    named = [name for name in text.index if name != "index" or own is not None]
    for name in (*named, *ids, *keep):
        if name != own or name in keep:
            kept[f"input_{name}" if name in _OURS else name] = text.get(name)
    return {
        name: None if isinstance(v, float) and not math.isfinite(v) else v
        for name, v in kept.items()
    }
