"""Tesseract's TSV: a row for each page, block, line and word, with boxes in pixels."""

import re

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record
from nersmith.formats.fields import as_offset
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.sentences import Sentence, to_records

HEADER = re.compile("level\tpage_num\t.*\ttext\r?$", re.MULTILINE)
_PAGE, _WORD = "1", "5"


def read_tesseract(lines: list[str], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    """A record for each page."""
    pages: list[tuple[Sentence, list[tuple[str, int, list[int]]]]] = []
    for number, line in enumerate(lines, 1):
        cells, place = line.split("\t", 11), Place(file, number)
        if cells[0] not in (_PAGE, _WORD):
            continue
        if len(cells) < 11 or not (pages or cells[0] == _PAGE):
            raise place.error("this is not a row as Tesseract writes it. Run Tesseract again.")
        left, top, width, height = (as_offset(cell, place) for cell in cells[6:10])
        if cells[0] == _PAGE:
            fields = {"page_num": cells[1]}
            pages.append((Sentence([], [[]], place, page_size=(width, height), fields=fields), []))
        elif word := "".join(cells[11:]).strip():
            pages[-1][1].append((word, number, [left, top, left + width, top + height]))
    for sentence, rows in pages:
        if rows:
            sentence.words, sentence.lines, sentence.boxes = zip(*rows, strict=True)
            sentence.layers = [["O"] * len(rows)]
    return to_records([sentence for sentence, _ in pages], options, notes)
