"""The container: delimited text, Excel, Parquet and DataFrames, as a header and rows."""

import csv
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import chain, islice
from typing import Any

from nersmith.formats.fields import plain_name
from nersmith.records import Place, shorten

Row = tuple[int, Sequence[Any]]  # its line or row number, and its cells
IsHeader = Callable[[list[str]], bool]

_DELIMITERS = ("\t", ",", ";", "|", " ")
_TITLE_LINES = 30  # how far down a header is looked for
_BARE_QUOTE = re.compile(r'"[^\s"]*')


@dataclass
class Table:
    place: Place
    header: list[str]  # as plain names
    rows: Iterable[Row]  # as wide as the header; a blank row has no cells
    tag_names: tuple[str, ...] = ()


def from_text(text: str, file: str, is_header: IsHeader) -> Table | None:
    """The delimiter is the one that makes a header of one of the first lines."""
    csv.field_size_limit(2**31 - 1)
    lines = StringIO(text, newline="")
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            cells = line.split() if delimiter == " " else line.split(delimiter)
            header = [plain_name(cell) for cell in cells]
            if not line.startswith("# ") and is_header(header):
                rows = _delimited_rows(lines, delimiter, len(header), Place(file, number))
                return Table(Place(file, number), header, _fitted(rows, header, Place(file)))
    return None


def _delimited_rows(
    lines: Iterator[str], delimiter: str, width: int, place: Place
) -> Iterator[Row]:
    number = place.number
    for line in lines:
        number += 1
        cells = line.split() if delimiter == " " else line.rstrip("\r\n").split(delimiter)
        if '"' not in line or _quotes_are_words(cells, width):
            yield number, cells
            continue
        first = line.strip(" ") if delimiter == " " else line
        reader = csv.reader(chain([first], lines), delimiter=delimiter, skipinitialspace=True)
        try:
            yield number, next(reader)
        except csv.Error as error:
            raise place.at(number).error(f"the row cannot be read ({error}). Mend it.") from error
        number += reader.line_num - 1


def _quotes_are_words(cells: list[str], width: int) -> bool:
    """Files written without a CSV library leave a quotation mark bare."""
    quoted = [cell.strip() for cell in cells if cell.lstrip().startswith('"')]
    return (
        len(cells) == width
        and len(quoted) <= 2
        and all(_BARE_QUOTE.fullmatch(cell) for cell in quoted)
        and not (len(quoted) == 1 and quoted[0] != '"' and cells[-1].endswith('"'))
    )


def from_excel(data: bytes, file: str, is_header: IsHeader) -> list[Table]:
    """Every sheet that has a header."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # which some programs write wrongly
                sheets[sheet.title] = list(enumerate(sheet.values, 1))
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise Place(file).error(
            f"it is not a readable Excel workbook ({shorten(str(error))}). Save it again as .xlsx."
        ) from error
    tables = []
    for title, rows in sheets.items():
        for number, cells in rows[:_TITLE_LINES]:
            header = [plain_name("" if cell is None else cell) for cell in cells]
            if is_header(header):
                place = Place(f"{file} [{title}]" if len(sheets) > 1 else file, number, "row")
                tables.append(Table(place, header, _fitted(rows[number:], header, place)))
                break
    return tables


def from_parquet(data: bytes, file: str) -> Table:
    from pyarrow import ArrowException, BufferReader, parquet

    try:
        table = parquet.ParquetFile(BufferReader(data)).read(use_threads=False)
        columns = [column.to_pylist() for column in table.columns]
        tag_names = _hugging_face_tag_names(table.schema.metadata or {})
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise Place(file).error(
            f"it is not a readable Parquet file ({shorten(str(error))}). Write it again."
        ) from error
    header = [plain_name(name) for name in table.column_names]
    rows = enumerate(zip(*columns, strict=True), 1)
    return Table(Place(file, 0, "row"), header, rows, tag_names)


def _hugging_face_tag_names(metadata: dict[bytes, bytes]) -> tuple[str, ...]:
    match json.loads(metadata.get(b"huggingface", b"{}")):
        case {"info": {"features": {"ner_tags": {"feature": {"names": list(names)}}}}}:
            return tuple(map(str, names))
    return ()


def from_frame(frame: Any) -> Table:
    """A pandas DataFrame. Missing values become None, and arrays lists."""
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[cell.tolist() if hasattr(cell, "tolist") else cell for cell in row] for row in cells]
    place, header = Place("the DataFrame", 0, "row"), [plain_name(name) for name in frame.columns]
    return Table(place, header, _fitted(enumerate(rows, 1), header, place))


def cell_text(cell: Any) -> str:
    """What a spreadsheet shows: nothing for an empty cell, and 7 for 7.0."""
    if type(cell) is str:
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def _fitted(rows: Iterable[Row], header: list[str], place: Place) -> Iterator[Row]:
    width = len(header)
    for number, cells in rows:
        if not any(cell_text(cell).strip() for cell in cells):
            yield number, ()
        elif len(cells) == width:
            yield number, cells
        elif any(cell_text(cell).strip() for cell in cells[width:]):
            raise place.at(number).error(
                f"the row has {len(cells)} cells and the header {width}. Put quotes around a cell "
                "that holds the separator."
            )
        else:
            yield number, [*cells, *[None] * width][:width]
