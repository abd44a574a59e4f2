"""Which schema a JSON value or a table's row follows, and the records that it gives."""

import shlex
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Record
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.containers.json_values import Located
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import bioc, dataturks, label_studio, regions, tokens
from nersmith.formats.schemas.entries import Entry, UnknownShape, as_entry
from nersmith.formats.schemas.objects import read_objects
from nersmith.formats.schemas.selection import EXPORTS, select
from nersmith.formats.schemas.suggestions import suggest_select
from nersmith.formats.schemas.wrappers import unwrap

type _Reader = Callable[[list[Entry], ReadOptions, Notes], list[Record]]

# Formats with a shape of their own, by a key that their records have: a closer test, and the
# reader. All other records differ only in their keys' names, which `keys` lists.
_SCHEMAS: dict[str, tuple[Callable[[dict[str, Any]], bool], _Reader]] = {
    "paragraphs": (tokens.is_spacy_v2, tokens.read_spacy_v2),
    "data": (label_studio.is_task, label_studio.read_tasks),
    "annotationid": (regions.is_ocr_row, regions.read_ocr_rows),
    "annotation": (dataturks.is_dataturks, dataturks.read_dataturks),
    "passages": (bioc.is_bioc, bioc.read_bioc),
    "form": (regions.is_funsd, regions.read_funsd),
    "document": (regions.is_funsd, regions.read_funsd),
}
_FORCED: dict[str | None, _Reader] = {
    **dict.fromkeys(("tuples", "offsets", "doccano", "prodigy", "tokens"), read_objects),
    "spacy-v2": tokens.read_spacy_v2,
    "dataturks": dataturks.read_dataturks,
    "funsd": regions.read_funsd,
    "bioc": bioc.read_bioc,
}
USE_WEBANNO = "UIMA's CAS is not read. In INCEpTION, export the project as WebAnno TSV 3."


def read_values(
    values: list[Located], kind: str, options: ReadOptions, notes: Notes
) -> list[Record]:
    """`kind` is how a message names the container."""
    if not values:
        return []
    try:
        return _read(_reshaped(values, options, notes), options, notes)
    except (UnknownShape, NoAnnotations) as error:
        if options.select is not None:
            raise NersmithError(f"{error} That is after --select.") from error
        file = values[0][1].file
        where, _, cause = str(error).removeprefix(file).partition(": ")
        message = f"{file}{where}: in this {kind}, {cause}"
        if expression := suggest_select([value for value, _ in values[:20]]):
            remedy = f"Check that this names the right label: --select {shlex.quote(expression)}"
            raise NersmithError(f"{message} {remedy}") from error
        if "JSON" in kind:
            message += " --select can reshape the records: see docs/formats.md."
        raise type(error)(message) from error


def _reshaped(values: list[Located], options: ReadOptions, notes: Notes) -> list[Located]:
    if options.select is not None:
        return select(options.select, values)
    head, place = values[0]
    if isinstance(head, dict) and len(values) == 1:
        if "%FEATURE_STRUCTURES" in head or "_referenced_fss" in head:
            raise place.at(0).error(USE_WEBANNO)
        for tool, (key, expression) in EXPORTS.items():
            if isinstance(head.get(key), list | dict):
                try:
                    selected = select(expression, values)
                except NersmithError:  # another file that happens to have the key
                    continue
                notes.add(
                    f"read as an export of {tool}: --select {shlex.quote(expression)}", place.file
                )
                return selected
    return unwrap(values)


def _read(values: list[Located], options: ReadOptions, notes: Notes) -> list[Record]:
    by_reader: dict[_Reader, list[Entry]] = defaultdict(list)
    forced = _FORCED.get(options.format)
    for value, place in values:
        if value is None or value == []:
            notes.left(
                "records that are null, as for a text that the annotator skipped", place.file
            )
        else:
            entry = as_entry(value, place)
            by_reader[forced or _reader_for(entry.fields)].append(entry)
    if regions.read_ocr_rows in by_reader:  # a page without regions shows no sign of being one
        by_reader[regions.read_ocr_rows] += by_reader.pop(read_objects, [])
    records = [one for read, entries in by_reader.items() for one in read(entries, options, notes)]
    if options.needs_labels and records and all(record.unopened for record in records):
        raise (
            records[0]
            .place.at(0)
            .error(
                "no text has been annotated. Export it again once the annotations are submitted.",
                NoAnnotations,
            )
        )
    return sorted(records, key=lambda record: record.place.number)


def _reader_for(fields: dict[str, Any]) -> _Reader:
    for key, (is_so, read) in _SCHEMAS.items():
        if key in fields and is_so(fields):
            return read
    return read_objects
