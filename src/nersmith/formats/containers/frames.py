"""Tables whose columns have types: Parquet files and pandas DataFrames."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from nersmith.data.records import Place, shorten
from nersmith.formats.limits import LARGEST_FILE, too_large
from nersmith.formats.tables import Table

_ROWS_AT_ONCE = 1024


def from_parquet(stream: IO[bytes], file: str, *, held_whole: bool) -> Table:
    from pyarrow import ArrowException, parquet

    @contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            raise Place(file).error(
                f"it is not a readable Parquet file ({shorten(str(error))}). Write it again."
            ) from error

    def rows() -> Iterator[Sequence[Any]]:
        bytes_left = LARGEST_FILE if held_whole else math.inf
        with reading():
            for batch in source.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                if (bytes_left := bytes_left - batch.nbytes) < 0:
                    raise too_large(file)
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with reading():
        source = parquet.ParquetFile(stream, pre_buffer=False, buffer_size=2**16)
        schema, groups = source.schema_arrow, range(source.num_row_groups)
        size = sum(source.metadata.row_group(group).total_byte_size for group in groups)
        if held_whole and size > LARGEST_FILE:
            raise too_large(file)
        tag_names = _hugging_face_tag_names(schema.metadata or {})
        return Table(Place(file, 0, "row"), schema.names, enumerate(rows(), 1), tag_names)


def _hugging_face_tag_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    named = {}
    match json.loads(metadata.get(b"huggingface", b"{}")):
        case {"info": {"features": dict(features)}}:
            for column, feature in features.items():
                match feature:
                    case {"feature": {"names": list(names)}} | [{"names": list(names)}]:
                        named[column] = list(map(str, names))
    return named


def from_frame(frame: Any) -> Table:
    """Missing values become None, and arrays lists."""
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[cell.tolist() if hasattr(cell, "tolist") else cell for cell in row] for row in cells]
    names = [str(name) for name in frame.columns]
    return Table(Place("the DataFrame", 0, "row"), names, enumerate(rows, 1))
