"""DataTurks: JSON Lines whose end offsets are inclusive."""

from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Record, Span
from nersmith.formats.fields import as_mappings, expect
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.entries import Entry
from nersmith.formats.schemas.items import read_object


def is_dataturks(fields: dict[str, Any]) -> bool:
    match fields:
        case {"content": _, "annotation": None | [] | [{"points": _}, *_]}:
            return True
    return False


def read_dataturks(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    return [_record(entry) for entry in entries]


def _record(entry: Entry) -> Record:
    fields, place = entry.fields, entry.place
    text = expect(fields.get("content"), str, place, 'the text under "content"')
    record = Record(text, place, fields=entry.written, exported=True)
    record.unopened = fields.get("annotation") is None
    for annotation in as_mappings(fields.get("annotation"), place, "annotations"):
        for point in as_mappings(annotation.get("points"), place, "points"):
            for span in read_object(point | {"label": annotation.get("label") or []}, text, place):
                record.spans.append(expect(span, Span, place, "a point with a start and an end"))
                record.spans[-1].end += 1
    return record
