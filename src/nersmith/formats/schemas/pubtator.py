"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line a span."""

import re

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, Span, shorten
from nersmith.formats.fields import as_label, as_offset
from nersmith.formats.options import ReadOptions

PASSAGE = re.compile(r"\s*([^|\s]+)\|([taTA])\|(.*)", re.DOTALL)


def read_pubtator(lines: list[str], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    records: list[Record] = []
    current = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = Place(file, number)
        if passage := PASSAGE.fullmatch(line):
            if passage[2] in "tT" or passage[1] != current:
                current = passage[1]
                records.append(Record(passage[3], place, fields={"id": current}))
            else:
                records[-1].text += f" {passage[3]}"
            continue
        cells = line.split("\t")
        if len(cells) >= 4 and cells[1][:1].isalpha() and not _is_span_with_bad_start(cells):
            notes.left("relations", file)
            continue
        if len(cells) < 5:
            raise place.error(
                f"{shorten(line)} is neither id|t|title, id|a|abstract, nor id, start, end, text "
                "and label separated by tabs. Mend the line."
            )
        if cells[0].strip() != current:
            raise place.error(
                f"the span belongs to {shorten(cells[0])}, but the text above it is "
                f"{shorten(current)}. Put each document's spans right below its text."
            )
        start, end = as_offset(cells[1], place), as_offset(cells[2], place)
        records[-1].spans.append(Span(start, end, as_label(cells[4], place), cells[3], number))
    return records


def _is_span_with_bad_start(cells: list[str]) -> bool:
    """Relations hold concept ids, which may be numbers too, but their type is a word."""
    return len(cells) >= 5 and cells[2].isdecimal() and not cells[1].replace("_", "").isalpha()
