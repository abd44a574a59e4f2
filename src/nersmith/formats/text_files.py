"""The texts in a file or a folder, read as a stream where the kind of file allows it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BufferedReader, BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Place
from nersmith.errors import NersmithError
from nersmith.formats.containers import delimited, excel
from nersmith.formats.containers.files import Source, decode, stream_lines
from nersmith.formats.containers.frames import from_parquet
from nersmith.formats.containers.json_values import json_lines, parse_json
from nersmith.formats.detect import Kind, detect
from nersmith.formats.limits import LONGEST_TEXT
from nersmith.formats.schemas.wrappers import unwrap
from nersmith.formats.sources import is_collection, open_sources
from nersmith.formats.tables import TITLE_ROWS
from nersmith.formats.text_rows import (
    Text,
    TextOptions,
    from_table,
    from_values,
    make_text,
    no_column,
)

_ANNOTATED = (
    Kind.DOCBIN, Kind.PYTHON, Kind.BIOC, Kind.I2B2, Kind.UIMA, Kind.BRAT, Kind.PUBTATOR,
    Kind.WEBANNO, Kind.TESSERACT, Kind.CONLL,
)  # fmt: skip
_LARGEST_TEXT = 4 * LONGEST_TEXT  # bytes


def from_path(path: Path, options: TextOptions, notes: Notes) -> Iterator[Text]:
    """In a folder, a file that cannot be read is a text with a problem, and the others go on."""
    is_brat = path.suffix == ".ann"
    if options.reading.format or options.reading.select or is_brat:
        yield from from_annotations(path, options, notes)
        return
    with open_sources(path, notes, held_whole=False) as sources:
        if not is_collection(path):
            yield from _from_file(sources[0], options, notes)
            return
        texts = {source.stem for source in sources if source.suffix == ".txt"}
        for source in sources:
            if source.suffix == ".ann" and source.stem in texts:
                notes.add("not read, since it holds the annotations of a text", source.name)
                continue
            try:
                yield from _from_file(source, options, notes)
            except NersmithError as error:
                yield Text("", Place(source.name), {"id": source.member}, problem=error)


def from_annotations(
    data: Path | Any, options: TextOptions, notes: Notes, content: bytes | None = None
) -> Iterator[Text]:
    """With `content`, the data is a source that has been opened already."""
    from nersmith.formats import reading  # which plain texts do not wait for

    wanted = replace(options.reading, needs_labels=False)
    if isinstance(data, Source) and content is not None:
        records = reading.read_source(data, content, wanted, notes)
    else:
        records = reading.read_records(data, wanted, notes)
    return (Text(one.text, one.place, one.fields, one.boxes) for one in records)


def _from_file(source: Source, options: TextOptions, notes: Notes) -> Iterator[Text]:
    """Plain text is a text a line, but in a folder it is one text."""
    name, encoding = source.name, options.reading.encoding
    with source.open() as stream:
        kind = detect(source, stream.peek(), encoding)
        if kind in _ANNOTATED:
            yield from from_annotations(source, options, notes, source.read_whole(stream))
        elif kind is Kind.PARQUET:
            yield from _from_parquet(source, stream, options)
        elif kind is Kind.EXCEL:
            yield from _from_workbook(source.read_whole(stream), name, options, notes)
        elif kind is Kind.JSON:
            text = decode(source.read_whole(stream), name, encoding, "surrogateescape")
            yield from from_values(unwrap(parse_json(text, name)), options)
        elif kind is Kind.JSON_LINES:
            yield from from_values(_json_lines(stream_lines(stream, name, encoding), name), options)
        elif kind is Kind.TABLE or (options.column and not source.member):
            yield from _from_delimited(stream_lines(stream, name, encoding), name, options, notes)
        elif source.member:
            text = decode(source.read_whole(stream, _LARGEST_TEXT), name, encoding)
            yield make_text(text, Place(name), {"id": source.member})
        else:
            for number, line in enumerate(stream_lines(stream, name, encoding), 1):
                yield make_text(line.rstrip("\r\n"), Place(name, number))


def _from_parquet(
    source: Source, stream: BufferedReader[Any], options: TextOptions
) -> Iterator[Text]:
    """Its index is at its end, so one that is packed or piped is held whole."""
    is_seekable = source.path and source.size and source.name.lower().endswith(".parquet")
    with source.open_raw() if is_seekable else BytesIO(source.read_whole(stream)) as file:
        yield from from_table(from_parquet(file, source.name, held_whole=False), options)


def _from_workbook(data: bytes, name: str, options: TextOptions, notes: Notes) -> Iterator[Text]:
    """Among several sheets, one that cannot be read is a text with a problem."""
    sheets = excel.read_sheets(data, name)
    for place, rows in sheets:
        try:
            if (table := excel.from_sheet(place, rows, options.is_header, notes)) is None:
                raise no_column(place, next(cells for _, cells in rows if cells), options)
            yield from from_table(table, options)
        except NersmithError as error:
            if len(sheets) == 1:
                raise
            yield Text("", place, {"id": place.file}, problem=error)


def _from_delimited(
    lines: Iterator[str], name: str, options: TextOptions, notes: Notes
) -> Iterator[Text]:
    top = list(islice(lines, TITLE_ROWS))
    table = delimited.from_lines(chain(top, lines), name, options.is_header, notes, of_words=False)
    if table is None:
        line = next(filter(str.strip, top), "")
        names = delimited.names_in(line, delimited.likeliest_delimiter([line]))
        raise no_column(Place(name), names, options)
    return from_table(table, options)


def _json_lines(lines: Iterable[str], name: str) -> Iterator[tuple[Any, Place]]:
    for value, place, line in json_lines(lines, name):
        is_broken = isinstance(value, NersmithError)
        yield Text(line.rstrip("\r\n"), place, problem=value) if is_broken else value, place
