"""A text to tag, and how a table's rows and JSON's records become such texts.

No problem quotes the text or its row, which may be private.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from nersmith.data.documents import Box
from nersmith.data.fields import plain_name
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError
from nersmith.formats.containers.frames import from_frame
from nersmith.formats.limits import check_text
from nersmith.formats.options import ReadOptions
from nersmith.formats.tables import Table, cell_text, describe_first_row

_COLUMNS = (
    "text", "transcription", "notetext", "reporttext", "note", "notes", "content", "sentence",
    "narrative", "body", "abstract", "report", "document",
)  # fmt: skip
LOOK_AHEAD = 200  # the records in which a key is looked for


@dataclass(slots=True)
class Text:
    text: str
    place: Place
    fields: Mapping[str, Any] = field(default_factory=dict)  # under their names as written
    boxes: Sequence[Box] = ()
    number: int = 0  # among the input's texts, from 1
    problem: NersmithError | None = None  # if so, `text` is the row as far as it was read
    index: Sequence[str] = ()  # the fields that are a DataFrame's index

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

    def is_header(self, names: list[str]) -> bool:
        return any(map(self.may_be_text, names))

    def may_be_text(self, name: str) -> bool:
        return plain_name(name) in ([plain_name(self.column)] if self.column else _COLUMNS)


def make_text(value: Any, place: Place, fields: Mapping[str, Any] | None = None) -> Text:
    if isinstance(value, list | tuple | dict | bytes):
        problem = place.error(f"expected a text, but found a {type(value).__name__}. Mend the row.")
        return Text(str(value), place, fields or {}, problem=problem)
    text = Text(cell_text(None if value != value else value), place, fields or {})
    try:
        check_text(text.text, place)
    except NersmithError as error:
        text.problem = error
    return text


def from_table(table: Table, options: TextOptions) -> Iterator[Text]:
    column = table.names.index(_text_key(table.names, table.place, options))
    for number, cells in table.raw_rows:
        place = table.place.at(number)
        if not cells and len(table.names) > 1:
            continue
        try:
            cells = table.fit(number, cells)
        except NersmithError as error:
            yield Text(",".join(map(cell_text, cells)), place, problem=error)
        else:
            yield make_text(cells[column], place, dict(zip(table.names, cells, strict=True)))


def from_pandas(data: Any, options: TextOptions) -> Iterator[Text]:
    """A DataFrame or a Series. Its index becomes fields, so that results can be joined to it."""
    frame = data if hasattr(data, "columns") else data.to_frame(options.column or "text")
    table, levels = from_frame(frame), frame.index.nlevels
    names = [
        str(name) if name is not None else f"level_{level}" if levels > 1 else "index"
        for level, name in enumerate(frame.index.names)
    ]
    names = [f"index_{name}" if name in table.names else name for name in names]
    for text, key in zip(from_table(table, options), frame.index.tolist(), strict=True):
        text.fields = {**dict(zip(names, key if levels > 1 else [key], strict=True)), **text.fields}
        text.index = names
        yield text


def from_values(values: Iterable[tuple[Any, Place]], options: TextOptions) -> Iterator[Text]:
    """Objects, strings or spaCy's tuples. A `Text` among them is passed on."""
    values = iter(values)
    head = list(islice(values, LOOK_AHEAD))
    keys = list({key: None for value, _ in head if isinstance(value, dict) for key in value})
    key = _text_key(keys, head[0][1].at(0), options) if keys else options.column or "text"
    for value, place in chain(head, values):
        match value:
            case Text():
                yield value
            case dict() if key in value:
                yield make_text(value[key], place, value)
            case dict():
                text = make_text(Text("", place, value).get(key), place, value)
                if plain_name(key) not in map(plain_name, value):
                    text.problem = place.error(f"the record has no {key!r}. Add it.")
                yield text
            case [str(first), dict() | list()] | [str(first)]:
                yield make_text(first, place)
            case _:
                yield make_text(value, place)


def _text_key(names: list[str], place: Place, options: TextOptions) -> str:
    found = list(filter(options.may_be_text, names))
    found = [name for name in found if plain_name(name) == "text"] or found
    if len(found) > 1:
        raise place.error(f"any of {shorten(found, 200)} may be the text. Choose with --column.")
    if not found:
        raise no_column(place, names, options)
    return found[0]


def no_column(place: Place, first_row: Sequence[Any], options: TextOptions) -> NersmithError:
    called = repr(options.column) if options.column else "text, note or the like"
    return place.error(
        f"no column is called {called}; {describe_first_row(first_row)}. Name the text's with "
        "--column, or put a header above the rows."
    )
