"""The container: delimited text, Excel, Parquet and DataFrames, as a header and rows."""

import csv
import json
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import islice
from typing import IO, Any

from nersmith.data.records import Place, shorten
from nersmith.formats.fields import plain_name

type Row = tuple[int, Sequence[Any]]  # its line or row number, and its cells
type IsHeader = Callable[[list[str]], bool]

EXCEL, PARQUET = b"PK\x03\x04", b"PAR1"  # how such files begin
_DELIMITERS = ("\t", ",", ";", "|", " ")
_TITLE_LINES = 30  # how far down a header is looked for
_BARE_QUOTE = re.compile(r'"[^\s"]*')
_LONGEST_CELL = 2**26
_PARQUET_ROWS = 1024


@dataclass
class Table:
    place: Place
    names: list[str]  # the header as written
    raw_rows: Iterable[Row]  # to be read once
    tag_names: tuple[str, ...] = ()

    @cached_property
    def header(self) -> list[str]:
        return [plain_name(name) for name in self.names]

    @property
    def rows(self) -> Iterator[Row]:
        """As wide as the header; a blank row has no cells."""
        for number, cells in self.raw_rows:
            is_blank = not any(cell_text(cell).strip() for cell in cells)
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


def from_lines(
    lines: Iterator[str], file: str, is_header: IsHeader, *, of_words: bool
) -> Table | None:
    """The delimiter is the one that makes a header of one of the first lines."""
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in _DELIMITERS if of_words else _DELIMITERS[:-1]:
            names = [cell.strip().strip('"') for cell in _split(line, delimiter)]
            if not line.startswith("# ") and is_header([plain_name(name) for name in names]):
                place = Place(file, number)
                rows = delimited_rows(lines, delimiter, place, len(names) if of_words else None)
                return Table(place, names, rows)
    return None


def _split(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    return line.split() if delimiter == " " or not line else line.split(delimiter)


def delimited_rows(
    lines: Iterator[str], delimiter: str, place: Place, words_wide: int | None = None
) -> Iterator[Row]:
    """The rows below `place`. A line whose quotes do not follow CSV's rules is split as it stands.

    `words_wide` is the width of a table with a word a row, in which a quote may be a word.
    """
    csv.field_size_limit(_LONGEST_CELL)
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


def read_sheets(data: bytes, file: str) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets: dict[str, list[Row]] = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # which some programs write wrongly
                sheets[sheet.title] = list(enumerate(sheet.values, 1))
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise Place(file).error(
            f"it is not a readable Excel workbook ({shorten(str(error))}). Save it again as .xlsx."
        ) from error
    return sheets


def from_excel(data: bytes, file: str, is_header: IsHeader) -> list[Table]:
    """Every sheet that has a header."""
    tables, sheets = [], read_sheets(data, file)
    for title, rows in sheets.items():
        for number, cells in rows[:_TITLE_LINES]:
            names = [cell_text(cell).strip() for cell in cells]
            if is_header([plain_name(name) for name in names]):
                place = Place(f"{file} [{title}]" if len(sheets) > 1 else file, number, "row")
                tables.append(Table(place, names, rows[number:]))
                break
    return tables


def from_parquet(stream: IO[bytes], file: str) -> Table:
    from pyarrow import ArrowException, parquet

    @contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            raise Place(file).error(
                f"it is not a readable Parquet file ({shorten(str(error))}). Write it again."
            ) from error

    def rows() -> Iterator[Sequence[Any]]:
        with reading():
            for batch in source.iter_batches(_PARQUET_ROWS, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with reading():
        source = parquet.ParquetFile(stream, pre_buffer=False, buffer_size=2**16)
        schema = source.schema_arrow
        tag_names = _hugging_face_tag_names(schema.metadata or {})
        return Table(Place(file, 0, "row"), schema.names, enumerate(rows(), 1), tag_names)


def _hugging_face_tag_names(metadata: dict[bytes, bytes]) -> tuple[str, ...]:
    match json.loads(metadata.get(b"huggingface", b"{}")):
        case {"info": {"features": {"ner_tags": {"feature": {"names": list(names)}}}}}:
            return tuple(map(str, names))
    return ()


def from_frame(frame: Any) -> Table:
    """A pandas DataFrame. Missing values become None, and arrays lists."""
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[cell.tolist() if hasattr(cell, "tolist") else cell for cell in row] for row in cells]
    names = [str(name) for name in frame.columns]
    return Table(Place("the DataFrame", 0, "row"), names, enumerate(rows, 1))


def cell_text(cell: Any) -> str:
    """What a spreadsheet shows: nothing for an empty cell, and 7 for 7.0."""
    if type(cell) is str:
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
