"""Tables and JSON with an entity a row: its whole text, its offsets or its words, and its label."""

from collections.abc import Collection, Iterator
from typing import Any

from nersmith.data.fields import cell_text
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, Span
from nersmith.formats.fields import as_offset, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.counting import Draft, settle_offsets
from nersmith.formats.schemas.entries import Entry
from nersmith.formats.schemas.items import read_object
from nersmith.formats.schemas.surfaces import Mention, place_mentions
from nersmith.formats.schemas.tag_columns import holds_tags

_IDS = ("id", "documentid", "docid", "textid", "sentenceid", "noteid")
_MENTIONS = ("mention", "entitytext", "entityvalue", "entityname", "surface", "phrase", "entity")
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
    """A row with only a text says that it has no entities."""
    records: dict[tuple[str, str], Record] = {}
    for record, fields, place in _rows(entries, column, records):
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


def mention_columns(names: Collection[str]) -> tuple[str, str, str] | None:
    """Those of the text, the entity's words and its label, in a table without offsets."""
    text, mention = (
        next((name for name in known if name in names), None) for known in (keys.TEXT, _MENTIONS)
    )
    label = next((name for name in keys.LABEL if name in names and name != mention), None)
    has_offsets = any(name in names for name in (*keys.START, *keys.END, *keys.EXTENT))
    return (text, mention, label) if text and mention and label and not has_offsets else None


def has_mentions(entries: list[Entry]) -> bool:
    """Whether half the rows or more quote their own text, and the columns do not hold tags."""
    if not (columns := mention_columns(entries[0].fields)):
        return False
    text, mention, _ = columns
    sample = [_filled(entry) for entry in entries[:_ROWS_TO_JUDGE]]
    pairs = [
        (cell_text(fields[mention]).strip(), fields[text])
        for fields in sample
        if fields.get(mention) not in _NOTHING and isinstance(fields.get(text), str)
    ]
    quoted = sum(words.casefold() in whole.casefold() for words, whole in pairs)
    is_tagged = _has_tags(sample) or holds_tags([words for words, _ in pairs])
    return 2 * quoted >= len(pairs) > 0 and not is_tagged


def read_mention_rows(entries: list[Entry]) -> list[Record]:
    columns = mention_columns(entries[0].fields)
    assert columns
    text, mention, label = columns
    records: dict[tuple[str, str], Record] = {}
    mentions: dict[int, tuple[Record, list[Mention]]] = {}
    for record, fields, place in _rows(entries, text, records):
        _, listed = mentions.setdefault(id(record), (record, []))
        cells = [fields.get(name) for name in (label, mention)]
        if all(cell in _NOTHING for cell in cells):
            continue
        if not all(isinstance(cell, str | int | float) for cell in cells):
            raise place.error("a row needs one entity and its label, or neither. Complete it.")
        listed.append(Mention(cell_text(cells[0]), cell_text(cells[1]).strip(), True))
    # A mention that is listed twice counts once, since every occurrence is marked anyway.
    place_mentions([(record, list(dict.fromkeys(listed))) for record, listed in mentions.values()])
    return list(records.values())


def _rows(
    entries: list[Entry], column: str, records: dict[tuple[str, str], Record]
) -> Iterator[tuple[Record, dict[str, Any], Place]]:
    """Each row with its text's record, kept in `records`. An empty text repeats the one above."""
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
        yield record, fields, place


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
