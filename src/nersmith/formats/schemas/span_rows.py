"""Tables and JSON with an entity a row: its whole text, its offsets and its label."""

from collections.abc import Collection
from typing import Any

from nersmith.data.fields import cell_text
from nersmith.data.notes import Notes
from nersmith.data.records import Record, Span
from nersmith.formats.fields import as_offset, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.counting import Draft, settle_offsets
from nersmith.formats.schemas.entries import Entry
from nersmith.formats.schemas.items import read_object

_IDS = ("id", "documentid", "docid", "textid", "sentenceid", "noteid")
_NOTHING = (None, "NA")  # as R writes it
_ROWS_TO_JUDGE = 1000


def has_span_columns(names: Collection[str]) -> bool:
    kinds = (keys.START, keys.END, keys.TEXT, keys.LABEL)
    return all(any(key in names for key in known) for known in kinds)


def text_column(entries: list[Entry]) -> str | None:
    """The column that the offsets point into. A table of words has none, though it has offsets."""
    if not has_span_columns(entries[0].fields):
        return None
    sample = [_filled(entry) for entry in entries[:_ROWS_TO_JUDGE]]
    ends = [(fields, cell_text(first(fields, keys.END)).split(".")[0].strip()) for fields in sample]

    def lead(name: str) -> int:
        """In how many more rows the column is long enough than too short."""
        return sum(
            1 if float(end) <= len(fields[name]) else -1
            for fields, end in ends
            if end.isdecimal() and isinstance(fields.get(name), str)
        )

    name = max(keys.TEXT, key=lead)
    return name if lead(name) > 0 and not _has_tags(sample) else None


def read_span_rows(
    entries: list[Entry], column: str, options: ReadOptions, notes: Notes
) -> list[Record]:
    """An empty text repeats the one above. A row with only a text says that it has no entities."""
    records: dict[tuple[str, str], Record] = {}
    record = None
    for entry in entries:
        fields, place = _filled(entry), entry.place
        if text := cell_text(fields.pop(column, None)):
            key = (text, str(first(fields, _IDS)))
            if key not in records:
                records[key] = Record(text, place, fields=entry.written, exported=True)
            record = records[key]
        elif record is None:
            raise place.error("the first row has no text. Add it.")
        start, end, label = (first(fields, names) for names in (keys.START, keys.END, keys.LABEL))
        if start not in _NOTHING or end not in _NOTHING or label not in _NOTHING:
            offsets = {"start": as_offset(start, place), "end": as_offset(end, place)}
            for span in read_object(fields | offsets, record.text, place):
                assert isinstance(span, Span)
                span.line = place.number
                record.spans.append(span)
    drafts = [Draft(record, None) for record in records.values()]
    settle_offsets(drafts, options.offsets, None, notes)
    return list(records.values())


def _filled(entry: Entry) -> dict[str, Any]:
    """The row's values, with None for a blank one."""
    cells = [cell for cell in entry.fields.values() if cell not in (None, "")][1:]
    is_spaced = all(type(cell) is str and cell.startswith(" ") for cell in cells)  # as in `a, b`
    return {
        name: (cell.removeprefix(" " * (is_spaced and at > 0)) if cell.strip() else None)
        if type(cell) is str
        else cell
        for at, (name, cell) in enumerate(entry.fields.items())
    }


def _has_tags(sample: list[dict[str, Any]]) -> bool:
    """A table of words may also give each word's whole sentence."""
    labels = {first(fields, keys.LABEL, str) for fields in sample} - {None}
    return "O" in labels or (
        bool(labels) and all(label.startswith(("B-", "I-")) for label in labels)
    )
