"""Tables with a word a row."""

from collections.abc import Iterator, Sequence
from typing import Any

from nersmith.data.fields import plain_name, plain_names
from nersmith.data.notes import Notes
from nersmith.data.records import Record, shorten
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.conll import DOCSTART
from nersmith.formats.schemas.sentences import Sentence, to_records
from nersmith.formats.schemas.tag_columns import choose_column, holds_tags
from nersmith.formats.schemas.tags import OUTSIDE, is_tag, split_tags
from nersmith.formats.tables import Row, Table, cell_text

WORDS = ("words", "word", "tokens", "token", "form", "text")
_SENTENCES = (
    "sentenceid", "sentence", "sentid", "sentenceidx", "sentenceno", "sentencenumber", "sent",
    "pageid",
)  # fmt: skip
_DOCUMENTS = ("documentid", "docid", "document", "doc")
CORNERS = (("x0", "xo"), ("y0", "yo"), ("x1",), ("y1",))
_PAGE = (("pagewidth", "imagewidth"), ("pageheight", "imageheight"))
_FULL_STOPS = frozenset(".!?。！？")
_ROWS_TO_JUDGE = 1000


def read_word_rows(
    table: Table, rows: list[Row], options: ReadOptions, notes: Notes
) -> list[Record] | None:
    """None if the rows are not single words."""
    word = _column(table, WORDS)
    if word is None:
        return None
    if not options.needs_labels and _column(table, CORNERS[0]) is not None:
        tags = [len(table.names)]
        table = Table(table.place, [*table.names, "(no tags)"], ())
        rows = [(number, cells and [*cells, "O"]) for number, cells in rows]
    else:
        filled = [cells for _, cells in rows[:_ROWS_TO_JUDGE] if cells]
        sample = [
            [cell_text(cell).strip() for cell in cells] for cells in zip(*filled, strict=True)
        ]
        tags = _tag_columns(table, sample, word, options) if sample else []
        if not tags or not _are_words(sample[word], [sample[tag] for tag in tags]):
            return None
        if len(tags) > 1 and not options.tag_column:
            whole = {
                table.names[tag]: [
                    cell_text(cells[tag]).strip()
                    for _, cells in rows
                    if cells and not _is_furniture(cells, table.header, word)
                ]
                for tag in tags
            }
            tags = [table.names.index(choose_column(whole, table.place.at(0), notes))]
        for index, key in enumerate(table.header):
            if index not in tags and (what := keys.other_annotation(key)):
                notes.left(f"{table.names[index]!r}: {what}", table.place.file)
    return to_records(list(_read_words(table, rows, word, tags)), options, notes)


def _tag_columns(
    table: Table, sample: list[list[str]], word: int, options: ReadOptions
) -> list[int]:
    """Those that the user names; or else the one with a usual name, and all that look like tags."""
    if options.tag_column:
        for name in options.tag_column:
            if plain_name(name) not in table.header:
                raise table.place.error(
                    f"--tag-column names {name!r}, but the columns are {shorten(table.names, 200)}."
                )
        return [table.header.index(plain_name(name)) for name in options.tag_column]
    named = _column(table, keys.TAGS)
    alike = [
        index
        for index, key in enumerate(table.header)
        if index not in (word, named)
        and not keys.other_annotation(key)
        and (holds_tags(sample[index]) or (key in keys.TAGS and "".join(sample[index]).isdecimal()))
    ]
    return alike if named is None else [named, *alike]


def _are_words(words: list[str], layers: list[list[str]]) -> bool:
    """And not whole texts, with a list, a row of tags or a class each."""
    for tags in map(set, layers):
        if any(tag.startswith(("[", "{", "```")) for tag in tags):
            return False
        if any(
            len(row := split_tags(tag)) > 1 and all(is_tag(t) or t.isdecimal() for t in row)
            for tag in tags
        ):
            return False
    has_tags = any(tag in OUTSIDE or is_tag(tag) for tags in layers for tag in set(tags))
    return 2 * sum(word.count(" ") > 2 * has_tags for word in words) <= len(words)


def _column(table: Table, names: Sequence[str]) -> int | None:
    name = next((name for name in names if name in table.header), None)
    if name is not None and any(other.startswith(f"{name}#") for other in table.header):
        raise table.place.error(f"two columns are called {name!r}. Rename or remove one.")
    return None if name is None else table.header.index(name)


def _read_words(table: Table, rows: list[Row], word: int, tags: list[int]) -> Iterator[Sentence]:
    corners = [column for names in CORNERS if (column := _column(table, names)) is not None]
    if 0 < len(corners) < 4:
        raise table.place.error("a box needs all four columns x0, y0, x1 and y1. Add the others.")
    page = [column for names in _PAGE if (column := _column(table, names)) is not None]
    document, group = _column(table, _DOCUMENTS), None
    for sentence in _sentences(table, rows, word, tags[0]):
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
            [[cell_text(cell).strip() for cell in columns[tag]] for tag in tags],
            table.place.at(numbers[0]),
            lines=numbers,
            boxes=list(zip(*(columns[corner] for corner in corners), strict=True)),
            page_size=(cells[0][page[0]], cells[0][page[1]]) if len(page) == 2 else None,
            fields=dict(zip(table.names, cells[0], strict=True)),
            group=group,
        )


def _sentences(table: Table, rows: list[Row], word: int, tag: int) -> Iterator[list[Row]]:
    """By the sentence column; without one, at blank rows; without those, at full stops."""
    rows = [row for row in rows if not _is_furniture(row[1], table.header, word)]
    filled = [index for index, (_, cells) in enumerate(rows) if cells]
    if not filled:
        return
    if (sentence := _column(table, _SENTENCES)) is not None:
        yield from _by_id(table, [rows[index] for index in filled], sentence)
        return
    is_page = _column(table, CORNERS[0]) is not None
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


def _is_furniture(cells: Sequence[Any], header: list[str], word: int) -> bool:
    """A header repeated where files were joined, or a marker carried over from CoNLL."""
    if not cells or not isinstance(cells[word], str):
        return False
    if cells[word].startswith("-"):
        return bool(DOCSTART.match(cells[word]))
    return (
        cells[word].lower().strip() in WORDS
        and list(plain_names(tuple(map(cell_text, cells)))) == header
    )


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
