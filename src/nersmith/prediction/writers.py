"""The files that `predict` writes. Each writer takes a stream of batches."""

import heapq
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain
from pathlib import Path
from typing import IO, Any

from nersmith.errors import NersmithError
from nersmith.files import replacing
from nersmith.formats.tables import cell_text
from nersmith.formats.texts import Text
from nersmith.prediction.columns import CORNER_COLUMNS, ENTITY_COLUMNS, kept_fields
from nersmith.prediction.workers import Tagged
from nersmith.report.tables import write_csv

type Batches = Iterable[tuple[list[Text], Tagged]]
PAGE_TEXTS = 2_000
_ROWS_AT_ONCE = 20_000


def write_lines(batches: Batches, file: IO[str], keep: Sequence[str]) -> None:
    for texts, tagged in batches:
        for text, entities in zip(texts, tagged.entities, strict=True):
            row = kept_fields(text, keep) | {"text": text.text, "entities": entities}
            file.write(json.dumps(row, default=str) + "\n")


def write_least_sure(batches: Batches, file: IO[str], keep: Sequence[str], count: int) -> None:
    """As doccano imports them."""
    rows = (
        row
        for texts, tagged in batches
        for row in zip(tagged.doubts, texts, tagged.entities, strict=True)
    )
    filled = (row for row in rows if row[1].text.strip())
    for doubt, text, entities in heapq.nlargest(count, filled, key=lambda row: row[0]):
        spans = [[entity["start"], entity["end"], entity["label"]] for entity in entities]
        kept = kept_fields(text, keep)
        kept["input_id"] = kept.pop("id")  # doccano has an id of its own
        row = {"text": text.text, "label": spans, **kept, "doubt": round(doubt, 4)}
        file.write(json.dumps(row, default=str) + "\n")


def entity_rows(batches: Batches, keep: Sequence[str]) -> Iterator[dict[str, Any]]:
    """A row for each entity, and one without any for a text that has none."""
    for texts, tagged in batches:
        for text, entities in zip(texts, tagged.entities, strict=True):
            kept = kept_fields(text, keep) | dict.fromkeys(
                ENTITY_COLUMNS | (CORNER_COLUMNS if text.boxes else {})
            )
            for entity in entities or [{}]:
                yield (
                    kept
                    | entity
                    | dict(zip(CORNER_COLUMNS, entity.pop("box", None) or (), strict=False))
                )


def _in_chunks(batches: Batches, keep: Sequence[str]) -> tuple[list[str], Iterator[list[dict]]]:
    chunks = map(list, batched(entity_rows(batches, keep), _ROWS_AT_ONCE, strict=False))
    first: list[dict] = next(chunks, [])
    names = list({name: None for row in first for name in row if name != "box"}) or [
        "id",
        *ENTITY_COLUMNS,
    ]
    return names, chain([first], chunks)


def write_table(batches: Batches, path: Path, keep: Sequence[str]) -> None:
    names, chunks = _in_chunks(batches, keep)
    write_csv(
        chain([names], ([row.get(name) for name in names] for rows in chunks for row in rows)), path
    )


def write_parquet(batches: Batches, path: Path, keep: Sequence[str], *, typed: bool) -> None:
    """Kept columns are text unless the input was `typed`, as only then can no later row differ."""
    import pyarrow
    from pyarrow import parquet

    names, chunks = _in_chunks(batches, keep)
    first = next(chunks)

    def type_of(name: str) -> Any:
        if name in ENTITY_COLUMNS | CORNER_COLUMNS:
            return pyarrow.type_for_alias((ENTITY_COLUMNS | CORNER_COLUMNS)[name])
        found = pyarrow.array([row.get(name) for row in first if typed]).type
        return pyarrow.string() if found == pyarrow.null() else found

    def column(rows: list[dict], field: Any) -> list[Any]:
        values = [row.get(field.name) for row in rows]
        is_text = field.type == pyarrow.string()
        return [cell_text(value) if is_text and value is not None else value for value in values]

    schema = pyarrow.schema([(name, type_of(name)) for name in names])
    with replacing(path) as draft, parquet.ParquetWriter(draft, schema) as writer:
        for rows in chain([first], chunks):
            writer.write_table(
                pyarrow.table([column(rows, field) for field in schema], schema=schema)
            )


def write_docs(batches: Batches, path: Path) -> None:
    from spacy.tokens import DocBin

    docs = DocBin()
    for _, tagged in batches:
        docs.merge(DocBin().from_bytes(tagged.docbin))
    with replacing(path) as draft:
        docs.to_disk(draft)


def write_html(batches: Batches, path: Path, chosen: Mapping[str, str], labels: set[str]) -> None:
    from nersmith.report.drawing import draw, palette
    from nersmith.report.templating import write_page

    shown: list[tuple[Text, list[tuple]]] = []
    for texts, tagged in batches:
        spans = ([(e["start"], e["end"], e["label"]) for e in listed] for listed in tagged.entities)
        shown += zip(texts, spans, strict=True)
        if len(shown) > PAGE_TEXTS:
            raise NersmithError(f"A page holds at most {PAGE_TEXTS:,} texts. Write .jsonl or .csv.")
    found = {span[2] for _, listed in shown for span in listed}
    colours = palette(found | labels & chosen.keys(), chosen)
    documents = [
        (kept_fields(text, ())["id"], draw(text.text, listed, text.boxes, colours, len(text.text)))
        for text, listed in shown
    ]
    write_page("entities.html", path, documents=documents, colours=colours, quotes=True)
