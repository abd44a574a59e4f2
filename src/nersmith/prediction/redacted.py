"""The files that `redact` writes. They hold only the redacted text, its number and what is kept."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from pathlib import Path, PurePosixPath
from typing import Any

from nersmith.errors import NersmithError
from nersmith.files import replacing
from nersmith.formats.tables import cell_text
from nersmith.formats.texts import Text
from nersmith.report.tables import write_csv

SUFFIXES = (".jsonl", ".csv", ".parquet")
_OWN = ("number", "text")
_ROWS_AT_ONCE = 2_000

type Redacted = Iterable[tuple[Text, str]]


def redacted_rows(redacted: Redacted, keep: Sequence[str]) -> Iterator[dict[str, Any]]:
    for text, result in redacted:
        kept = {f"input_{name}" if name in _OWN else name: text.get(name) for name in keep}
        if text.text.strip() and text.text in (
            one for one in kept.values() if isinstance(one, str)
        ):
            raise NersmithError("--keep names the column of the text, which it would copy whole.")
        yield {"number": text.number, **kept, "text": result}


def write_redacted(
    redacted: Redacted, path: Path, keep: Sequence[str], *, keep_names: bool
) -> None:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        _write_folder(redacted, path, keep_names)
        return
    rows = redacted_rows(redacted, keep)
    names = ["number", *(f"input_{name}" if name in _OWN else name for name in keep), "text"]
    if suffix == ".csv":
        write_csv(chain([names], (row.values() for row in rows)), path)
    elif suffix == ".jsonl":
        with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, default=str, ensure_ascii=False) + "\n" for row in rows)
    else:
        _write_parquet(rows, path, names)


def _write_parquet(rows: Iterable[dict[str, Any]], path: Path, names: list[str]) -> None:
    import pyarrow
    from pyarrow import parquet

    schema = pyarrow.schema([("number", "int64"), *((name, "string") for name in names[1:])])
    with replacing(path) as draft, parquet.ParquetWriter(draft, schema) as writer:
        for some in batched(rows, _ROWS_AT_ONCE, strict=False):
            cells = [
                {n: v if n == "number" else cell_text(v) for n, v in row.items()} for row in some
            ]
            writer.write_table(pyarrow.Table.from_pylist(cells, schema))


def _write_folder(redacted: Redacted, folder: Path, keep_names: bool) -> None:
    with replacing(folder) as draft:
        draft.mkdir()
        for text, result in redacted:
            name = PurePosixPath(str(text.get("id")) if keep_names else f"{text.number:06}.txt")
            if keep_names and not text.place.file.replace("\\", "/").endswith(f"/{name}"):
                raise NersmithError("--keep-names is for a folder or zip that has a file a text.")
            if name.is_absolute() or ".." in name.parts:
                raise NersmithError(f"The name of text {text.number} leads out of the folder.")
            file = draft / str(name).removesuffix(".gz")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(result, encoding="utf-8", newline="")
