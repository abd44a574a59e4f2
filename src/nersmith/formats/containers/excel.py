"""Excel workbooks, a sheet at a time."""

import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError
from nersmith.formats.limits import LARGEST_FILE, MOST_CELLS, too_large
from nersmith.formats.tables import (
    TITLE_ROWS,
    IsHeader,
    Row,
    Table,
    cell_text,
    find_header,
    header_place,
)

_MOST_ROWS = 2**20  # that Excel itself allows in a sheet


def read_sheets(data: bytes, file: str) -> list[tuple[Place, list[Row]]]:
    """Every sheet that has anything in it, hidden ones too."""
    from openpyxl import load_workbook

    sheets, cells_left = [], MOST_CELLS
    try:
        if sum(part.file_size for part in zipfile.ZipFile(BytesIO(data)).infolist()) > LARGEST_FILE:
            raise too_large(file)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # which some programs write wrongly
                name = f"{file} [{sheet.title}]" if len(book.worksheets) > 1 else file
                rows = list(_rows(sheet.values, name, cells_left))
                cells_left -= sum(len(cells) for _, cells in rows)
                if any(cells for _, cells in rows):
                    sheets.append((Place(name, 0, "row"), rows))
    except NersmithError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise Place(file).error(
            f"it is not a readable Excel workbook ({shorten(str(error))}). Save it again as .xlsx."
        ) from error
    return sheets


def _rows(rows: Iterable[Sequence[Any]], name: str, cells_left: int) -> Iterator[Row]:
    """Without the empty cells at their ends, of which formatting alone can make thousands."""
    for number, row in enumerate(rows, 1):
        filled = (column for column, cell in enumerate(row, 1) if cell is not None)
        width = max(islice(filled, len(row) - row.count(None)), default=0)
        cells_left -= width
        if cells_left < 0 or number > _MOST_ROWS:
            raise _too_many_cells(Place(name, number, "row"))
        yield number, row[:width]


def from_sheet(place: Place, rows: list[Row], is_header: IsHeader, notes: Notes) -> Table | None:
    top = [[cell_text(cell).strip() for cell in cells] for _, cells in rows[:TITLE_ROWS]]
    if (index := find_header(top, is_header)) is None:
        return None
    # A column may have no name: a cell cannot slip past the header, as it can in a CSV file.
    width = max(len(cells) for _, cells in rows)
    if width * len(rows) > MOST_CELLS:
        raise _too_many_cells(place)
    top[index] += [""] * (width - len(top[index]))
    return Table(header_place(top, index, place, notes), top[index], rows[index + 1 :])


def _too_many_cells(place: Place) -> NersmithError:
    return place.error(
        f"the workbook is past the limit of {MOST_CELLS:,} cells, or {_MOST_ROWS:,} rows a sheet. "
        "Delete what stands far from the table, or save it as CSV."
    )
