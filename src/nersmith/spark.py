"""Entities as a column of a Spark DataFrame."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nersmith.errors import NersmithError

_TYPE = "array<struct<start:int,end:int,label:string,text:string,score:double,source:string>>"
_TEXTS_AT_ONCE = 256


def with_entities(
    frame: Any, model: str | Path, column: str = "text", output: str = "entities"
) -> Any:
    """Add the column `output`, as `predict` would fill it. Each worker loads the model once.

    `model` is the name of a model wheel that the workers have, and they then need no nersmith;
    or else a folder that they can read.
    """
    try:
        from pandas import Series
        from pyspark.sql.functions import pandas_udf
    except ImportError as error:
        raise NersmithError(
            'Spark needs its extra. In the checkout: pip install ".[spark]"'
        ) from error
    name = str(Path(model).resolve()) if Path(model).is_dir() else str(model)
    at_once = _TEXTS_AT_ONCE

    # Spark sends this function by value, so it must refer to nothing in this package.
    def tag(batches: Iterator[Series]) -> Iterator[Series]:
        import os
        from importlib import import_module
        from importlib.util import find_spec

        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # a wheel of an earlier release does not set it
        has_own_code = name.isidentifier() and find_spec(name) and find_spec(f"{name}.runtime")
        streaming = import_module(f"{name if has_own_code else 'nersmith'}.runtime.streaming")
        tagger = streaming.load_tagger(name)
        for batch in batches:
            texts = batch.fillna("").tolist()
            found = []
            for start in range(0, len(texts), at_once):
                found += tagger.entities(texts[start : start + at_once])
            yield Series(found, dtype=object)

    function = pandas_udf(tag, _TYPE)  # type: ignore[call-overload]
    return frame.withColumn(output, function(frame[column].cast("string")))
