"""A header and rows, whichever kind of file they come from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nersmith.data.fields import cell_text, plain_name, plain_names
from nersmith.data.notes import Notes
from nersmith.data.records import Place, shorten

type Row = tuple[int, Sequence[Any]]  # its line or row number, and its cells
type IsHeader = Callable[[list[str]], bool]  # given plain names

TITLE_ROWS = 30  # how far down a header is looked for


@dataclass
class Table:
    place: Place
    names: list[str]  # the header as written
    raw_rows: Iterable[Row]  # to be read once
    # What the integers stand for, in the columns for which the file says so.
    tag_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def header(self) -> list[str]:
        return list(plain_names(tuple(self.names)))

    @property
    def rows(self) -> Iterator[Row]:
        """As wide as the header; a blank row has no cells."""
        for number, cells in self.raw_rows:
            is_blank = not any(map(str.strip, map(cell_text, cells)))
            yield number, () if is_blank else self.fit(number, cells)

    def fit(self, number: int, cells: Sequence[Any]) -> Sequence[Any]:
        width = len(self.names)
        if len(cells) == width:
            return cells
        if any(cell_text(cell).strip() for cell in cells[width:]):
            raise self.place.at(number).error(
                f"the row has {len(cells)} cells and the header {width}. Put quotes around a cell "
                "that holds the separator."
            )
        return [*cells, *[None] * width][:width]


def find_header(rows: list[list[str]], is_header: IsHeader) -> int | None:
    """Among a table's first rows. A cell such as "report" does not make a header of its row."""
    widths = [sum(map(bool, row)) for row in rows]
    named = [at for at, row in enumerate(rows) if is_header([plain_name(cell) for cell in row])]
    for at in named:
        if widths[at] == 1 and _is_title(at, named, widths):
            continue
        # Several names that belong together, or the name "text", are no accident.
        names = [plain_name(cell) for cell in rows[at]]
        is_certain = "text" in names or not any(is_header([name]) for name in names)
        if is_certain or not (
            max(widths[:at], default=0) >= widths[at] or _recurs(rows, at, named)
        ):
            return at
    return None


def _recurs(rows: list[list[str]], at: int, named: list[int]) -> bool:
    """Whether one of the row's cells is a value of its column further down, as "report" may be."""
    below = (rows[other] for other in named if other > at and rows[other] != rows[at])
    return any(a and a == b for row in below for a, b in zip(row, rows[at], strict=False))


def _is_title(at: int, named: list[int], widths: list[int]) -> bool:
    """Whether a lone name, such as "Notes", stands above a wider table with its own header."""
    below = next((other for other in named if other > at and widths[other] > 1), None)
    if below is None:
        return False
    rows = [width for width in widths[below + 1 :] if width]
    return below - at <= 3 and 2 * sum(width > 1 for width in rows) > len(rows)


def header_place(rows: list[list[str]], header: int, file: Place, notes: Notes) -> Place:
    """Where the header is, once it is clear that only titles stand above it."""
    widths = [sum(map(bool, row)) for row in rows[: header + 1]]
    if any(widths[:header]):
        full = [at for at in range(header) if widths[at] >= widths[header]]
        if full and all(widths[full[-1] : header]):
            raise file.at(full[-1] + 1).error(
                f"this looks like a row of the table, but the header is in {file.unit} "
                f"{header + 1}. Move the header to the top, or put an empty row below a title."
            )
        notes.left(f"the title above the header in {file.unit} {header + 1}", file.file)
    return file.at(header + 1)


def describe_first_row(cells: Sequence[Any]) -> str:
    """For a message. A row that may be data, which can be private, is not quoted."""
    names = [name for name in map(str.strip, map(cell_text, cells)) if name]
    is_data = any(name.count(" ") > 2 or name[-1] in ".!?" or name.isdecimal() for name in names)
    if is_data or not names:
        return "its first row is no header"
    return f"its columns are {shorten(names, 200)}"
