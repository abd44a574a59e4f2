"""What a table's rows are: words, entities or whole texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nersmith.data.fields import plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.errors import NoAnnotations
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys, span_rows, word_rows
from nersmith.formats.schemas.entries import as_entry
from nersmith.formats.schemas.tag_columns import holds_tags
from nersmith.formats.schemas.tags import UNKNOWN, is_tag
from nersmith.formats.schemas.values import read_values
from nersmith.formats.tables import Row, Table, cell_text

_TEXTS = frozenset((*word_rows.WORDS, *keys.TEXT, *keys.WORDS))
_ROWS_TO_JUDGE = 1000


def is_header(names: list[str], options: ReadOptions) -> bool:
    """Whether these are surely the names of a table of annotations."""
    if {"annotationid", "annotator"} <= set(names):  # Label Studio's; the user names the others
        return True
    tags = {*keys.TAGS, *keys.SPANS, *map(plain_name, options.tag_column)}
    if not options.needs_labels:
        tags |= {*word_rows.CORNERS[0], *keys.BOXES}
    has_tags = not tags.isdisjoint(names) or _has_entity_columns(names)
    return has_tags and not _TEXTS.isdisjoint(names)


def _has_entity_columns(names: Sequence[str]) -> bool:
    return span_rows.has_span_columns(names) or bool(span_rows.mention_columns(names))


def without_usual_header(file: Place, rows: list[Row], notes: Notes) -> Table:
    """The first row is the header, unless the table is plainly a word and its tag in each row."""
    filled = [(number, cells) for number, cells in rows if any(map(cell_text, cells))]
    if not filled:
        raise file.error("it has only empty cells. Check the export.", NoAnnotations)
    number, cells = filled[0]
    names = [cell_text(cell).strip() for cell in cells]
    sample = [list(map(cell_text, cells)) for _, cells in filled[:_ROWS_TO_JUDGE]]
    tags = [at for at, column in enumerate(zip(*sample, strict=False)) if holds_tags(column)]
    if len(tags) == 1 and len(names) == 2:
        if has_header := not is_tag(names[tags[0]]):
            notes.add(f"{names[tags[0]]!r} is read as the tags, and the other as words", file.file)
        below = [row for row in rows if row[0] >= number + has_header]
        return Table(file.at(number), ["word", "tag"] if tags[0] else ["tag", "word"], below)
    if tags and _TEXTS.isdisjoint(map(plain_name, names)):
        raise file.at(number).error(
            f"column {tags[0] + 1} of this table holds tags, but the first row, "
            f"{shorten(names, 200)}, does not say which holds the words. Put a header above them "
            "with the names sentence_id, words and labels.",
            NoAnnotations,
        )
    return Table(file.at(number), names, [row for row in rows if row[0] > number])


def read_table(table: Table, options: ReadOptions, notes: Notes) -> list[Record]:
    rows = list(table.rows)
    if table.tag_names and not options.tag_names:
        meanings = [table.tag_names.get(name, ()) for name in table.names]
        rows = [
            (at, cells and list(map(_named, cells, meanings, strict=True))) for at, cells in rows
        ]
    # Columns of one name, or of none, must not hide each other.
    names = [
        n if "#" not in table.header[at] else f"{n} {at + 1}" for at, n in enumerate(table.names)
    ]

    def values(count: int | None) -> list[tuple[dict[str, Any], Place]]:
        return [
            (
                dict(
                    zip(
                        names,
                        cells if set(map(type, cells)) == {str} else map(_value, cells),
                        strict=True,
                    )
                ),
                table.place.at(number),
            )
            for number, cells in rows[:count]
            if cells
        ]

    has_spans = _has_entity_columns(table.header) and not options.tag_column
    sample = [as_entry(*value) for value in values(_ROWS_TO_JUDGE)] if has_spans else []
    is_by_entity = sample and (span_rows.text_column(sample) or span_rows.has_mentions(sample))
    if not is_by_entity and options.select is None:
        records = word_rows.read_word_rows(table, rows, options, notes)
        if records is not None:
            return records
    return read_values(values(None), "table", replace(options, format=None), notes)


def _named(tags: Any, names: Sequence[str]) -> Any:
    if not (names and isinstance(tags, list)):
        return tags
    known = dict(enumerate(names))
    return [
        known.get(tag, UNKNOWN if tag < 0 else tag) if type(tag) is int else tag for tag in tags
    ]


def _value(cell: Any) -> Any:
    return cell if cell is None or isinstance(cell, list | tuple | dict) else cell_text(cell)
