"""Tables with a span a row: its whole text, its offsets and its label."""

from dataclasses import replace
from typing import Any

from nersmith.data.records import Record
from nersmith.formats.fields import first
from nersmith.formats.offsets import END_KEYS, LABEL_KEYS, START_KEYS, TEXT_KEYS, read_span
from nersmith.formats.tables import Row, Table, cell_text

_IDS = ("id", "documentid", "docid", "textid", "sentenceid", "noteid")
_NOTHING = {None, "NA"}  # as R writes it
_ROWS_TO_JUDGE = 1000


def has_span_columns(names: list[str]) -> bool:
    kinds = (TEXT_KEYS, START_KEYS, END_KEYS, LABEL_KEYS)
    return all(not set(keys).isdisjoint(names) for keys in kinds)


def text_column(table: Table, rows: list[Row]) -> str | None:
    """The column that the offsets point into. A table of words has none, though it has offsets."""
    if not has_span_columns(table.header):
        return None
    sample = [_fields(table, row) for row in rows[:_ROWS_TO_JUDGE] if row[1]]
    ends = [(fields, first(fields, END_KEYS, str)) for fields in sample]
    ends = [(fields, int(end.split(".")[0])) for fields, end in ends if end and _is_number(end)]

    def holding(name: str) -> int:
        return sum(end <= len(fields[name]) for fields, end in ends if fields.get(name))

    def lacking(name: str) -> int:
        return sum(end > len(fields[name]) for fields, end in ends if fields.get(name))

    name = max(TEXT_KEYS, key=holding)
    return name if holding(name) > lacking(name) and not _has_tags(sample) else None


def read_span_rows(table: Table, rows: list[Row], column: str) -> list[Record]:
    """An empty text repeats the one above. A row with only a text says that it has no entities."""
    records: dict[tuple[str, Any], Record] = {}
    record = None
    for row in rows:
        if not row[1]:
            continue
        fields, place = _fields(table, row), table.place.at(row[0])
        if text := fields.pop(column):
            new = Record(text, place, fields=fields, exported=True)
            record = records.setdefault((text, first(fields, _IDS)), new)
        elif record is None:
            raise place.error("the first row has no text. Add it.")
        if {first(fields, keys) for keys in (START_KEYS, END_KEYS, LABEL_KEYS)} - _NOTHING:
            record.spans += [replace(span, line=row[0]) for span in read_span(fields, place)]
    return list(records.values())


def _fields(table: Table, row: Row) -> dict[str, Any]:
    cells = list(map(cell_text, row[1]))
    if all(cell.startswith(" ") for cell in cells[1:] if cell):  # typed as `a, b`
        cells[1:] = [cell[1:] for cell in cells[1:]]
    return {name: c if c.strip() else None for name, c in zip(table.header, cells, strict=True)}


def _is_number(cell: str) -> bool:
    return cell.split(".")[0].strip().isdecimal()


def _has_tags(sample: list[dict[str, Any]]) -> bool:
    """A table of words may also give each word's whole sentence."""
    labels = {first(fields, LABEL_KEYS, str) for fields in sample} - {None}
    return "O" in labels or all(label.startswith(("B-", "I-")) for label in labels)
