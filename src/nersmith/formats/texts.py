"""Texts without annotations, read as a stream so that an input may be of any size."""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any

from nersmith.data.documents import Box
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats import tables
from nersmith.formats.fields import plain_name
from nersmith.formats.json_values import parse_json
from nersmith.formats.options import ReadOptions
from nersmith.formats.pubtator import PASSAGE
from nersmith.formats.reading import check_text, read_records
from nersmith.formats.sources import DAMAGED, decode, find_sources, unreadable

STANDARD_INPUT = Path("-")
_COLUMNS = (
    "text", "transcription", "notetext", "reporttext", "note", "notes", "content", "sentence",
    "narrative", "body", "abstract", "report", "document",
)  # fmt: skip
_ANNOTATED = (".spacy", ".conll", ".conllu", ".iob", ".iob2", ".bio", ".pubtator", ".ann", ".py")
_LOOK_AHEAD = 200  # the JSON records in which the text's key is looked for


@dataclass(slots=True)
class Text:
    text: str
    place: Place
    fields: Mapping[str, Any] = field(default_factory=dict)  # under their names as written
    boxes: Sequence[Box] = ()
    number: int = 0  # among the input's texts, from 1
    problem: NersmithError | None = None  # if so, `text` is the row as far as it was read

    def get(self, name: str) -> Any:
        if name in self.fields:
            return self.fields[name]
        return next(
            (v for key, v in self.fields.items() if plain_name(key) == plain_name(name)), None
        )


@dataclass(frozen=True, kw_only=True)
class TextOptions:
    reading: ReadOptions = field(default_factory=ReadOptions)
    column: str | None = None
    where: Sequence[tuple[str, str]] = ()  # a row is used if it has one of each column's values
    required: Sequence[str] = ()  # other columns that must exist


def read_texts(
    data: Path | Any, options: TextOptions, *, with_boxes: bool = False
) -> Iterator[Text]:
    """From a path, a DataFrame or strings. A row that cannot be read comes with its problem."""
    if with_boxes:
        texts = _from_pages(data, options)
    elif isinstance(data, Path):
        texts = _from_path(data, options)
    elif hasattr(data, "columns"):
        texts = _from_table(tables.from_frame(data), options)
    else:
        texts = (_text(text, Place("the texts", at, "item")) for at, text in enumerate(data, 1))
    return _filtered(_with_columns(_numbered(texts), options), options)


def _numbered(texts: Iterable[Text]) -> Iterator[Text]:
    for number, text in enumerate(texts, 1):
        text.number = number
        yield text


def _from_pages(data: Path | Any, options: TextOptions) -> Iterator[Text]:
    remedy = "This model needs words with boxes: see docs/layout.md for the files that have them."
    try:
        texts = list(_from_annotations(data, options))
    except NoAnnotations as error:
        raise NersmithError(
            f"{data if isinstance(data, Path) else 'The data'}: no boxes. {remedy}"
        ) from error
    if bare := next((text for text in texts if text.text.strip() and not text.boxes), None):
        raise bare.place.error(f"there are no boxes. {remedy}")
    return iter(texts)


def _from_path(path: Path, options: TextOptions) -> Iterator[Text]:
    suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
    if options.reading.format or suffix in _ANNOTATED:
        yield from _from_annotations(path, options)
    elif path.is_dir() or suffix == ".zip":
        yield from _from_folder(path, options)
    else:
        with _opened(path) as stream:
            yield from _from_stream(stream, path, suffix, options)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with ExitStack() as stack:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            yield (
                sys.stdin.buffer
                if path == STANDARD_INPUT
                else stack.enter_context(opener(path, "rb"))
            )
    except (OSError, *DAMAGED) as error:
        raise unreadable(str(path), error) from error


def _from_stream(stream: Any, path: Path, suffix: str, options: TextOptions) -> Iterator[Text]:
    name = "standard input" if path == STANDARD_INPUT else str(path)

    def is_header(names: list[str]) -> bool:
        return not set(names).isdisjoint(_wanted(options))

    if suffix == ".parquet":
        yield from _from_table(tables.from_parquet(stream, name), options)
        return
    if suffix in (".xlsx", ".xlsm", ".xls"):
        sheets = tables.from_excel(stream.read(), name, is_header)
        if not sheets:
            raise _no_column(Place(name), None, options)
        for sheet in sheets:
            yield from _from_table(sheet, options)
        return
    decode(b" " * 4, name, options.reading.encoding.replace("32", "16"))  # is there such a codec?
    reader = TextIOWrapper(stream, options.reading.encoding, "surrogateescape", newline="")
    try:
        top = reader.readline().removeprefix("\ufeff")
        if "\0" in top or top.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise Place(name, 1).error("this is not text. If it is UTF-16, add --encoding utf-16.")
        lines = chain([top] if top else [], reader)
        if suffix == ".json" or top.strip() == "[" or top.lstrip().startswith('[{"'):
            yield from _from_values(parse_json("".join(lines), name), options)
        elif suffix in (".jsonl", ".ndjson") or top.lstrip().startswith('{"'):
            yield from _from_values(_json_lines(lines, name), options)
        elif suffix in (".csv", ".tsv") or options.column:
            table = tables.from_lines(lines, name, is_header, of_words=False)
            if table is None:
                raise _no_column(Place(name), top.strip(), options)
            yield from _from_table(table, options)
        elif PASSAGE.match(top) and path != STANDARD_INPUT:
            yield from _from_annotations(path, options)
        else:
            for number, line in enumerate(lines, 1):
                yield _text(line.rstrip("\r\n"), Place(name, number))
    finally:
        reader.detach()


def _from_annotations(path: Path, options: TextOptions) -> Iterator[Text]:
    for record in read_records(path, replace(options.reading, needs_labels=False)):
        yield Text(record.text, record.place, record.fields, record.boxes)


def _from_folder(folder: Path, options: TextOptions) -> Iterator[Text]:
    """A table or JSON Lines in it gives its rows, and any other file is one text."""
    for source in find_sources(folder):
        name = PurePath(source.name).relative_to(folder).as_posix()
        if source.suffix in (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"):
            try:
                with source.open() as stream:
                    yield from _from_stream(stream, Path(source.name), source.suffix, options)
            except (OSError, *DAMAGED) as error:
                raise unreadable(source.name, error) from error
        elif source.suffix != ".ann":
            try:
                text = decode(source.read(), source.name, options.reading.encoding)
                yield _text(text.removeprefix("\ufeff"), Place(source.name), {"id": name})
            except NersmithError as error:
                yield Text("", Place(source.name), {"id": name}, problem=error)


def _from_table(table: tables.Table, options: TextOptions) -> Iterator[Text]:
    column = table.names.index(_text_key(table.names, table.place, options))
    for number, cells in table.raw_rows:
        place = table.place.at(number)
        if len(table.names) > 1 and all(cell is None for cell in cells):
            continue
        try:
            cells = table.fit(number, cells)
        except NersmithError as error:
            yield Text(",".join(map(tables.cell_text, cells)), place, problem=error)
        else:
            yield _text(cells[column], place, dict(zip(table.names, cells, strict=True)))


def _json_lines(lines: Iterable[str], name: str) -> Iterator[tuple[Any, Place]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = Place(name, number)
            try:
                yield json.loads(line, strict=False), place
            except (ValueError, RecursionError) as error:
                problem = place.error(f"this is not valid JSON ({error}). Mend the line.")
                yield Text(line.rstrip("\r\n"), place, problem=problem), place


def _from_values(values: Iterable[tuple[Any, Place]], options: TextOptions) -> Iterator[Text]:
    values = iter(values)
    head = list(islice(values, _LOOK_AHEAD))
    keys = list({key: None for value, _ in head if isinstance(value, dict) for key in value})
    key = _text_key(keys, head[0][1].at(0), options) if keys else "text"
    for value, place in chain(head, values):
        if isinstance(value, Text):
            yield value
        elif isinstance(value, dict):
            yield _text(Text("", place, value).get(key), place, value)
        else:  # spaCy's tuples begin with their text
            yield _text(value[0] if isinstance(value, list) and value else value, place)


def _text(value: Any, place: Place, fields: Mapping[str, Any] | None = None) -> Text:
    text = Text(tables.cell_text(None if value != value else value), place, fields or {})
    try:
        if isinstance(value, list | dict | bytes):
            raise place.error(f"expected a text, but found {shorten(value)}. Mend the row.")
        check_text(text.text, place)
    except NersmithError as error:
        text.problem = error
    return text


def _wanted(options: TextOptions) -> Sequence[str]:
    return [plain_name(options.column)] if options.column else _COLUMNS


def _text_key(names: list[str], place: Place, options: TextOptions) -> str:
    found = [name for name in names if plain_name(name) in _wanted(options)]
    found = [name for name in found if plain_name(name) == "text"] or found
    if len(found) > 1:
        raise place.error(f"any of {shorten(found, 200)} may be the text. Choose with --column.")
    if not found:
        raise _no_column(place, names, options)
    return found[0]


def _no_column(place: Place, found: object, options: TextOptions) -> NersmithError:
    called = repr(options.column) if options.column else "text, note or the like"
    there = f", only {shorten(found, 200)}" if found else ""
    return place.error(f"no column is called {called}{there}. Name the text's with --column.")


def _with_columns(texts: Iterator[Text], options: TextOptions) -> Iterator[Text]:
    """Refuse a misspelt column before any work is done."""
    named = [*options.required, *(name for name, _ in options.where)]
    head = list(islice(texts, _LOOK_AHEAD if named else 0))
    present = {plain_name(key): key for text in head for key in text.fields}
    for name in named if head else ():
        if plain_name(name) not in present:
            raise (
                head[0]
                .place.at(0)
                .error(f"there is no column {name!r}, only {shorten(list(present.values()), 200)}.")
            )
    return chain(head, texts)


def _filtered(texts: Iterator[Text], options: TextOptions) -> Iterator[Text]:
    def plain(value: Any) -> str:
        return " ".join(tables.cell_text(value).casefold().split())

    allowed: dict[str, set[str]] = {}
    for name, value in options.where:
        allowed.setdefault(plain_name(name), set()).add(plain(value))
    seen: dict[str, None] = {}
    passed = False
    for text in texts:
        values = [(name, plain(text.get(name))) for name in allowed]
        if (text.problem and not text.fields) or all(v in allowed[name] for name, v in values):
            passed = True
            yield text
        elif len(seen) < 50:
            seen.update((value, None) for _, value in values)
    if seen and not passed:
        raise NersmithError(
            f"No row passes --where. The values there are {shorten(list(seen), 600)}."
        )
