"""CSV and other text with a separator between its cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Place
from nersmith.formats.limits import LONGEST_LINE
from nersmith.formats.tables import TITLE_ROWS, IsHeader, Row, Table, find_header, header_place

DELIMITERS = ("\t", ",", ";", "|")
_WIDEST_BY_SPACES = 20
_BARE_QUOTE = re.compile(r'"[^\s"]*')


def from_lines(
    lines: Iterator[str], file: str, is_header: IsHeader, notes: Notes, *, of_words: bool
) -> Table | None:
    """The delimiter is the one that first makes a header, where possible of several names."""
    top = list(islice(lines, TITLE_ROWS))
    found = []
    for delimiter in (*DELIMITERS, " ") if of_words else DELIMITERS:
        rows = [[] if line.startswith("# ") else names_in(line, delimiter) for line in top]
        index = find_header(rows, is_header)
        if index is not None and (delimiter != " " or _heads_columns(rows, index)):
            width = sum(map(bool, rows[index]))
            found.append(((width == 1, index, -width), rows, delimiter))
    if not found:
        return None
    (_, index, _), rows, delimiter = min(found, key=lambda one: one[0])
    names = rows[index]
    if delimiter == " " and len(rows[0]) != len(names):  # the words of a title are not cells
        rows = [row[:1] for row in rows[:index]] + rows[index:]
    place = header_place(rows, index, Place(file), notes)
    below = chain(top[index + 1 :], lines)
    return Table(place, names, delimited_rows(below, delimiter, place, len(names) * of_words))


def _heads_columns(rows: list[list[str]], index: int) -> bool:
    """Prose may have words such as "sequence" and "tag", but its lines differ in length."""
    width, below = len(rows[index]), list(filter(None, rows[index + 1 :]))
    return width <= _WIDEST_BY_SPACES and 2 * sum(len(row) == width for row in below) > len(below)


def names_in(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip('"') for cell in _split(line, delimiter)]


def likeliest_delimiter(lines: list[str]) -> str:
    return max("\t;|,", key=lambda mark: sum(mark in line for line in lines))


def _split(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    return line.split() if delimiter == " " or not line else line.split(delimiter)


def delimited_rows(
    lines: Iterator[str], delimiter: str, place: Place, words_wide: int = 0
) -> Iterator[Row]:
    """The rows below `place`. A line whose quotes do not follow CSV's rules is split as it stands.

    `words_wide` is the width of a table with a word a row, in which a quote may be a word.
    """
    csv.field_size_limit(LONGEST_LINE)
    number, unread = place.number, deque[str]()

    def next_line() -> str:
        return unread.popleft() if unread else next(lines, "")

    def noted(taken: list[str]) -> Iterator[str]:
        yield taken[0].strip(" ") if delimiter == " " else taken[0]
        while line := next_line():
            taken.append(line)
            yield line

    while line := next_line():
        cells, taken = _split(line, delimiter), [line]
        if '"' in line and not (words_wide and _quotes_are_words(cells, words_wide)):
            rules: Any = {"skipinitialspace": bool(words_wide), "strict": not words_wide}
            try:
                cells = next(csv.reader(noted(taken), delimiter=delimiter, **rules))
            except csv.Error:
                unread.extendleft(reversed(taken[1:]))
                del taken[1:]
        yield number + 1, cells
        number += len(taken)


def _quotes_are_words(cells: list[str], width: int) -> bool:
    """Files written without a CSV library leave a quotation mark bare."""
    quoted = [cell.strip() for cell in cells if cell.lstrip().startswith('"')]
    return (
        len(cells) == width
        and len(quoted) <= 2
        and all(_BARE_QUOTE.fullmatch(cell) for cell in quoted)
        and not (len(quoted) == 1 and quoted[0] != '"' and cells[-1].endswith('"'))
    )
