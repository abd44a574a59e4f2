"""A term, and how a table's rows become terms."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from io import StringIO
from typing import Any, NamedTuple

from nersmith.data.fields import plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Place, shorten
from nersmith.formats.containers import delimited
from nersmith.formats.containers.files import split_lines
from nersmith.formats.fields import as_label, expect
from nersmith.formats.tables import TITLE_ROWS, Row, cell_text, header_place

LABELS = ("label", "labels", "type", "category", "entitytype", "class", "tag", "entity", "kind")
TERMS = ("pattern", "term", "terms", "phrase", "text", "name", "word", "words", "keyword", "value")
REGEXES = ("regex", "regexp")


class Term(NamedTuple):
    label: str
    pattern: str | list[dict[str, Any]]  # a phrase, a regular expression, or a token pattern
    place: Place
    id: str | None = None
    is_regex: bool = False


class _Columns(NamedTuple):
    start: int  # the first row of terms
    label: int | None
    term: int | None
    regex: int | None = None


def make_term(label: Any, pattern: Any, place: Place, identifier: Any = None) -> Term:
    if not isinstance(pattern, list):
        expect(pattern, str | int | float | None, place, "a term")
        pattern = " ".join(cell_text(pattern).split())
        pattern = re.sub(r"^'(?=[-=+@])", "", pattern)  # which keeps a spreadsheet cell as text
    return Term(as_label(label, place), pattern, place, str(identifier) if identifier else None)


def delimited_cells(text: str, name: str) -> list[Row]:
    lines = [line for line in split_lines(text[:100_000]) if line.strip()]
    # A header decides the delimiter, since regular expressions are full of bars and commas.
    headers = [
        (mark, names)
        for line in lines[:TITLE_ROWS]
        for mark in delimited.DELIMITERS
        if mark in line and (names := _header(delimited.names_in(line, mark), None))
    ]
    delimiter = headers[0][0] if headers else delimited.likeliest_delimiter(lines)
    if not headers or headers[0][1].regex is None:  # typed as `a, "b, c"`
        text = text.replace(f'{delimiter} "', f'{delimiter}"')
    return list(delimited.delimited_rows(StringIO(text, newline=""), delimiter, Place(name)))


def from_rows(given: list[Row], file: Place, label: str | None, notes: Notes) -> Iterator[Term]:
    """`label` is the file's own, in a folder with a file for each label."""
    rows = [(number, list(map(cell_text, cells))) for number, cells in given]
    rows = [(number, cells) for number, cells in rows if any(map(str.strip, cells))]
    if not rows:
        return
    columns = _named_columns(rows, file, label, notes) or _unnamed_columns(rows, file, label, notes)
    header = rows[max(0, columns.start - 1)][1]
    width = max(len(header), *(at + 1 for at in columns[1:] if at is not None))
    # A table typed as `a, b` has a space before each cell, which is no part of an expression.
    space = " " * (columns.regex is not None and header[columns.regex].startswith(" "))
    alone: dict[str, Place] = {}
    used = set()
    for number, cells in rows[columns.start :]:
        place = file.at(number)
        if any(map(str.strip, cells[width:])):
            raise place.error("the row has too many cells. Put quotes around a term with a comma.")
        name, term, regex = (
            "" if at is None else "".join(cells[at : at + 1]) for at in columns[1:]
        )
        name = label or "" if columns.label is None else name.strip()
        term, regex = term.strip(), regex.removeprefix(space) if regex.strip() else ""
        if term and regex:
            raise place.error("the row has both a term and a regex. Give each a row of its own.")
        if not (term or regex):
            alone.setdefault(name, place)
        elif not name:
            raise place.error(f"the term {shorten(term or regex)} has no label. Give it one.")
        else:
            used.add(name)
            yield Term(name, regex, place, None, True) if regex else make_term(name, term, place)
    for name, place in alone.items():
        if name not in used:
            raise place.error(f"{shorten(name)} stands alone. Give a term and a label.")
        notes.left("rows that have no term", file.file)


def has_header(cells: Sequence[str], own_label: str) -> bool:
    return _header(cells, own_label) is not None


def _header(cells: Sequence[str], own_label: str | None) -> _Columns | None:
    names = [plain_name(cell) for cell in cells]
    terms = TERMS if own_label is None else (*TERMS, plain_name(own_label))
    label, term, regex = (
        next((names.index(name) for name in known if name in names), None)
        for known in (LABELS, terms, REGEXES)
    )
    if (term is None and regex is None) or (label is None and own_label is None):
        return None
    # Beside expressions, a column such as "name" describes them.
    if (
        regex is not None
        and term is not None
        and names[term] not in ("term", "terms", "pattern", "phrase")
    ):
        term = None
    return _Columns(1, None if label == term else label, term, regex)


def _named_columns(
    rows: list[tuple[int, list[str]]], file: Place, label: str | None, notes: Notes
) -> _Columns | None:
    # In a file of one label, any word below the first row is a term.
    for at, (number, cells) in enumerate(rows[:TITLE_ROWS]):
        if columns := _header(cells, None) or (not at and label and _header(cells, label)):
            top: list[list[str]] = [[] for _ in range(number)]
            for above, row in rows[: at + 1]:
                top[above - 1] = [cell.strip() for cell in row]
            header_place(top, number - 1, file, notes)
            if len(cells) == 1:
                notes.left(f"the first {file.unit}, {shorten(cells[0])}, as a header", file.file)
            return columns._replace(start=at + 1)
    return None


def _unnamed_columns(
    given: list[tuple[int, list[str]]], file: Place, own: str | None, notes: Notes
) -> _Columns:
    """Labels repeat, or are in capitals. A single column has its file's label."""
    rows = [(number, [cell.strip() for cell in cells]) for number, cells in given]
    start = next((at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
    if start is None and own:
        return _Columns(0, None, next(at for at, cell in enumerate(rows[0][1]) if cell))
    if start is None:
        raise file.error(
            "the terms have no labels. Add a column of labels, or name a folder that has a file "
            "of terms for each label."
        )
    number, cells = rows[start]
    filled = [column for column, cell in enumerate(cells) if cell]
    unclear = file.at(number).error(
        "it is unclear which column holds what, or whether this row is a header. Put the header "
        + ("`term` above the terms." if own else "`label` and `term` above the two columns.")
    )
    if len(filled) != 2 or own:
        raise unclear
    values = {at: Counter("".join(row[at : at + 1]) for _, row in rows[start:]) for at in filled}
    label, term = sorted(
        filled, key=lambda at: (len(values[at]), not all(map(str.isupper, values[at])))
    )
    repeats = len(values[label]) < 0.7 * len(values[term])
    capitals = all(map(str.isupper, values[label])) and not all(map(str.isupper, values[term]))
    is_unique = values[label][cells[label]] == 1
    is_header = is_unique and bool({plain_name(cell) for cell in cells} & {*LABELS, *TERMS})
    if not (repeats or capitals) or (is_unique and not is_header and len(rows) > 10):
        raise unclear
    if start > 1 + is_header and rows[start - 1][0] == number - 1:
        raise file.at(rows[0][0]).error("the row has one cell. Give a term and a label.")
    if start or is_header:
        notes.left(f"what stands above {file.unit} {number + is_header}, as a heading", file.file)
    return _Columns(start + is_header, label, term)
