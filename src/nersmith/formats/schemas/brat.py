"""brat's standoff format: a text file, and beside it an .ann file whose T lines are spans."""

import re

from nersmith.data.notes import Notes
from nersmith.data.records import Fault, Place, Record, Span, shorten
from nersmith.formats.schemas.items import has_gaps

_SPAN = re.compile(r"T\S*\s+(\S+)\s+(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)(?:\s(.*))?")
_OTHER = re.compile(r"[REAMN#*]\S*\s")
_BYTE_ORDER_MARK = "\ufeff"


def read_brat(lines: list[str], text: str, file: str, notes: Notes) -> Record:
    parsed = []
    for number, line in enumerate(lines, 1):
        if match := _SPAN.fullmatch(line):
            edges = [int(edge) for edge in re.split("[ ;]+", match[2])]
            pieces = sorted(zip(edges[::2], edges[1::2], strict=True))
            parsed.append((Span(pieces[0][0], pieces[-1][1], match[1], match[3], number), pieces))
        elif _OTHER.match(line):
            notes.left("relations, events, attributes and comments", file)
        elif line.strip():
            raise Place(file, number).error(
                f"{shorten(line)} is not a line of brat's, such as 'T1<tab>DRUG 0 7<tab>aspirin'. "
                "Mend it."
            )
    # brat counts a byte-order mark, but an editor may have added one afterwards.
    if not any(text[span.start : span.end] == span.quote for span, _ in parsed):
        text = text.removeprefix(_BYTE_ORDER_MARK)
    for span, pieces in parsed:
        if has_gaps(text, pieces):
            span.fault = Fault.DISCONTINUOUS
    return Record(text, Place(file), [span for span, _ in parsed], exported=True)
