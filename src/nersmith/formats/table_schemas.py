"""Tables with a word a row, and tables with a text a row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from nersmith.data.records import Record, shorten
from nersmith.errors import NoAnnotations
from nersmith.formats import offsets, span_rows, tokens
from nersmith.formats.conll import DOCSTART
from nersmith.formats.fields import plain_name
from nersmith.formats.json_values import parse_cell
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import read_values
from nersmith.formats.sentences import Sentence, to_records
from nersmith.formats.tables import Row, Table, cell_text

_WORDS = ("words", "word", "tokens", "token", "form", "text")
_TAGS = ("nertags", "nertag", "ner", "labels", "label", "tags", "tag", "bio", "iob", "entity")
_SENTENCES = (
    "sentenceid", "sentence", "sentid", "sentenceidx", "sentenceno", "sentencenumber", "sent",
    "pageid",
)  # fmt: skip
_DOCUMENTS = ("documentid", "docid", "document", "doc")
_CORNERS = (("x0", "xo"), ("y0", "yo"), ("x1",), ("y1",))
_PAGE = (("pagewidth", "imagewidth"), ("pageheight", "imageheight"))
_LISTS = {*offsets.SPAN_KEYS, *tokens.WORD_KEYS, *tokens.TAG_KEYS, *tokens.BOX_KEYS}
_NO_TAGS = "nersmithoutside"  # the column added where tags are not wanted
_FULL_STOPS = frozenset(".!?。！？")


def is_header(names: list[str], options: ReadOptions) -> bool:
    tags: tuple[str, ...] = (*_TAGS, *offsets.SPAN_KEYS, plain_name(options.tag_column or "tag"))
    if span_rows.has_span_columns(names):
        tags += offsets.LABEL_KEYS
    if not options.needs_labels:
        tags += (*_CORNERS[0], *tokens.BOX_KEYS)
    return any(name in (*_WORDS, *offsets.TEXT_KEYS) for name in names) and any(
        name in tags for name in names
    )


def read_table(table: Table, options: ReadOptions) -> list[Record]:
    if not is_header(table.header, options):
        raise table.place.error(
            f"the columns are {shorten(table.header, 200)}. Name them sentence_id, words and "
            "labels, or text and entities.",
            NoAnnotations,
        )
    options = replace(options, tag_names=options.tag_names or table.tag_names)
    rows = list(table.rows)
    if options.tag_column is None and (column := span_rows.text_column(table, rows)):
        return span_rows.read_span_rows(table, rows, column)
    if not options.needs_labels and _column(table, _CORNERS[0]) is not None:
        table = Table(table.place, [*table.names, _NO_TAGS], ())
        rows = [(number, cells and [*cells, "O"]) for number, cells in rows]
        options = replace(options, tag_column=_NO_TAGS)
    chosen = () if options.tag_column is None else (plain_name(options.tag_column),)
    if chosen and chosen[0] not in table.header:
        raise table.place.error(f"there is no column {options.tag_column!r}. Check --tag-column.")
    word, tag = _column(table, _WORDS), _column(table, chosen or _TAGS)
    if word is None or tag is None or any(_is_list(cells[tag]) for _, cells in rows if cells):
        return _read_texts(table, rows, options, tag if chosen else None)
    filled = [cell_text(cells[word]) for _, cells in rows[:1000] if cells]
    if 2 * sum(cell.count(" ") > 2 for cell in filled) > len(filled):
        raise table.place.error(
            f"the column {table.names[word]!r} holds whole texts, so {table.names[tag]!r} must "
            "list their entities, as [[start, end, label], ...]. Or give a row to each entity, "
            "with columns start and end.",
            NoAnnotations,
        )
    return to_records(list(_read_words(table, rows, word, tag)), options)


def _column(table: Table, names: Sequence[str]) -> int | None:
    name = next((name for name in names if name in table.header), None)
    if name is not None and table.header.count(name) > 1:
        raise table.place.error(f"two columns are called {name!r}. Rename or remove one.")
    return None if name is None else table.header.index(name)


def _is_list(cell: Any) -> bool:
    return cell.startswith(("[", "{")) if isinstance(cell, str) else isinstance(cell, list | dict)


def _read_texts(
    table: Table, rows: list[Row], options: ReadOptions, tag: int | None
) -> list[Record]:
    header = ["labels" if index == tag else name for index, name in enumerate(table.header)]
    values = []
    for number, cells in rows:
        if cells:
            place = table.place.at(number)
            row = {
                name: parse_cell(cell, place) if name in _LISTS else cell_text(cell)
                for name, cell in zip(header, cells, strict=True)
            }
            values.append((row, place))
    return read_values(values, options)


def _read_words(table: Table, rows: list[Row], word: int, tag: int) -> Iterator[Sentence]:
    corners = [column for names in _CORNERS if (column := _column(table, names)) is not None]
    if 0 < len(corners) < 4:
        raise table.place.error("a box needs all four columns x0, y0, x1 and y1. Add the others.")
    page = [column for names in _PAGE if (column := _column(table, names)) is not None]
    document, group = _column(table, _DOCUMENTS), None
    for sentence in _sentences(table, rows, word, tag):
        numbers, cells = zip(*sentence, strict=True)
        columns = list(zip(*cells, strict=True))
        words = [cell_text(cell) for cell in columns[word]]
        if "" in words:
            raise table.place.at(numbers[words.index("")]).error(
                "the row has no word. If pandas wrote the file, it may have taken a word such as "
                "NA for a missing value: read the original with keep_default_na=False. In Excel, "
                "a word that begins with = must be entered as text."
            )
        if document is not None:
            group = cell_text(cells[0][document]).strip() or group
        yield Sentence(
            [cell.strip(" ") or cell for cell in words],
            [cell_text(cell).strip() for cell in columns[tag]],
            table.place.at(numbers[0]),
            lines=numbers,
            boxes=list(zip(*(columns[corner] for corner in corners), strict=True)),
            page_size=(cells[0][page[0]], cells[0][page[1]]) if len(page) == 2 else None,
            fields=dict(zip(table.header, cells[0], strict=True)),
            group=group,
        )


def _sentences(table: Table, rows: list[Row], word: int, tag: int) -> Iterator[list[Row]]:
    """By the sentence column; without one, at blank rows; without those, at full stops."""
    rows = [row for row in rows if not _is_furniture(row[1], table.header, word, tag)]
    filled = [index for index, (_, cells) in enumerate(rows) if cells]
    if not filled:
        return
    if (sentence := _column(table, _SENTENCES)) is not None:
        yield from _by_id(table, [rows[index] for index in filled], sentence)
        return
    is_page = _column(table, _CORNERS[0]) is not None
    has_blanks = is_page or filled[-1] - filled[0] >= len(filled)
    current: list[Row] = []
    for number, cells in rows:
        if cells:
            current.append((number, cells))
        ends = not cells or (not has_blanks and cells[word] in _FULL_STOPS and cells[tag] == "O")
        if ends and current:
            yield current
            current = []
    if current:
        yield current


def _is_furniture(cells: Sequence[Any], header: list[str], word: int, tag: int) -> bool:
    """A header repeated where files were joined, or a marker carried over from CoNLL."""
    if not cells or not isinstance(cells[word], str):
        return False
    if cells[word].startswith("-"):
        return bool(DOCSTART.match(cells[word]))
    return cells[tag] != "O" and [plain_name(cell_text(cell)) for cell in cells] == header


def _by_id(table: Table, rows: list[Row], sentence: int) -> Iterator[list[Row]]:
    """An empty id repeats the one above, as in Kaggle's files."""
    document = _column(table, _DOCUMENTS)
    seen: set[tuple[str, str]] = set()
    key, start = ("", ""), 0
    for index, (number, cells) in enumerate(rows):
        within = key[0] if document is None else cell_text(cells[document]).strip() or key[0]
        new = (within, cell_text(cells[sentence]).strip() or key[1])
        if new == key:
            continue
        if new in seen:
            raise table.place.at(number).error(
                f"sentence {shorten(new[1])} was already given further up. Sort the rows so that "
                "a sentence's stand together, or give different sentences different ids."
            )
        if index:
            yield rows[start:index]
        seen.add(new)
        key, start = new, index
    yield rows[start:]
