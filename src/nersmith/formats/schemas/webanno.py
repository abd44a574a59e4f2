"""WebAnno TSV 3, as INCEpTION exports it: a token a line, and a column for each layer's feature."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from nersmith.data.fields import plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Fault, Place, Record, Span, listed, shorten
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.sentences import lay_out
from nersmith.formats.schemas.tag_columns import choose_between

HEADER = re.compile(r'"?#FORMAT=WebAnno TSV 3')
_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|]*)\|?(.*)")
_TOKEN = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,15})-(\d{1,15})\t")
_FIRST_TOKEN = re.compile(r"\d+-1\t")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnr]|->)")
_STACKED = re.compile(r"(?:[^\\|]|\\.?)+")
_NUMBERED = re.compile(r"(?<!\\)\[(\d+)\]$")
_BUILT_IN = "de.tudarmstadt.ukp.dkpro.core.api."  # of whose layers only one holds entities
_LABEL_FEATURES = ("value", "label", "type", "entity", "entitytype", "tag", "category")
_NO_LABELS = {"_", "*", "true", "false", ""}


class _Column(NamedTuple):
    position: int
    layer: str
    feature: str


@dataclass
class _Sentence:
    line: int
    texts: list[str] = field(default_factory=list)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


def read_webanno(lines: list[str], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    """A sentence is a record, together with the next if a span runs on into that."""
    columns, width = _span_columns(lines, file, notes)
    sentences = list(_sentences(lines, file, width))
    chosen = (
        _choose(columns, sentences, Place(file), options, notes) if options.needs_labels else []
    )
    last_seen = {
        (column, number): index
        for index, sentence in enumerate(sentences)
        for _, cells in sentence.rows
        for column, _ in chosen
        for _, number in _values(cells[column.position])
        if number
    }
    records: list[Record] = []
    spans: dict[tuple[_Column, str], Span] = {}
    pieces: list[str] = []
    joined_until, length = -1, 0
    for index, sentence in enumerate(sentences):
        if index > joined_until:
            records.append(Record("", Place(file, sentence.line), tokenized=True))
            pieces, length = [], 0
        text, extents = _lay_out(sentence)
        # A span that ends in a part of a token is listed on the whole token too.
        in_parts = {
            (cells[0].partition(".")[0], column, number)
            for _, cells in sentence.rows
            if "." in cells[0]
            for column, _ in chosen
            for _, number in _values(cells[column.position])
            if number
        }
        for (line, cells), (start, end) in zip(sentence.rows, extents, strict=True):
            for column, layer_label in chosen:
                for value, number in _values(cells[column.position]):
                    if (cells[0], column, number) in in_parts:
                        continue
                    if (column, number) in spans:
                        spans[column, number].end = max(spans[column, number].end, length + end)
                        continue
                    span = _span(length + start, length + end, layer_label or value, line)
                    records[-1].spans.append(span)
                    if number:
                        spans[column, number] = span
                        joined_until = max(joined_until, last_seen[column, number])
        pieces.append(text)
        length += len(text) + 1
        if index >= joined_until:
            records[-1].text = " ".join(pieces)
    return records


def _span(start: int, end: int, value: str, line: int) -> Span:
    if value.strip() in ("*", ""):
        return Span(start, end, "(none)", line=line, fault=Fault.UNLABELLED)
    return Span(start, end, _unescaped(value), line=line)


def _span_columns(lines: list[str], file: str, notes: Notes) -> tuple[list[_Column], int]:
    """The columns that may hold entities, and how many columns a row has."""
    columns, index = [], 3
    for line in lines:
        if not (layer := _LAYER.match(line.rstrip())):
            continue
        kind, name, features = layer[1], layer[2].rpartition(".")[2], layer[3].split("|")
        is_entities = kind == "SP" and (name == "NamedEntity" or not layer[2].startswith(_BUILT_IN))
        if not is_entities:
            notes.left(f"the layer {name}, which is not entities", file)
        for feature in features:
            # The two columns of a link to other spans are named by their types, which have dots.
            if is_entities and "." not in feature:
                columns.append(_Column(index, name, feature))
            index += 1
    return columns, index


def _sentences(lines: list[str], file: str, width: int) -> Iterator[_Sentence]:
    sentence = None
    for number, line in enumerate([*lines, "#Text="], 1):
        is_next = line.startswith("#Text=") or _FIRST_TOKEN.match(line)
        if sentence and sentence.rows and is_next:
            yield sentence
            sentence = None
        if line.startswith("#Text="):
            sentence = sentence or _Sentence(number)
            sentence.texts.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif line.strip() and not line.startswith("#"):
            cells = line.rstrip().split("\t")
            token = _TOKEN.match(line)
            sentence = sentence or _Sentence(number)
            if not token or len(cells) != width or (token[1] and not sentence.rows):
                raise Place(file, number).error(
                    f"{shorten(line)} is not a token's number, offsets and text, followed by the "
                    f"{width - 3} column(s) that the header declares. Export the file again."
                )
            sentence.rows.append((number, cells))


def _lay_out(sentence: _Sentence) -> tuple[str, list[tuple[int, int]]]:
    """Tokens are found in the text, since the file's offsets count UTF-16 units."""
    words = [_unescaped(cells[2]) for _, cells in sentence.rows if "." not in cells[0]]
    text, starts = lay_out(words, "\n".join(sentence.texts))
    tokens = iter(zip(words, starts, strict=False))
    extents = []
    for _, cells in sentence.rows:
        given = [int(edge) for edge in cells[1].split("-")]
        if "." not in cells[0]:
            (word, start), given_start = next(tokens), given[0]
            extents.append((start, start + len(word)))
        else:  # a part of the token above
            units = word.encode("utf-16-le", "replace")
            first, last = (
                len(units[: 2 * max(0, edge - given_start)].decode("utf-16-le", "ignore"))
                for edge in given
            )
            extents.append((start + first, start + last))
    return text, extents


def _choose(
    columns: list[_Column],
    sentences: list[_Sentence],
    file: Place,
    options: ReadOptions,
    notes: Notes,
) -> list[tuple[_Column, str]]:
    """Each with its layer's name, if that is the label because no feature has one."""
    cells = {c: {row[c.position] for one in sentences for _, row in one.rows} for c in columns}
    values = {c: {value for cell in cells[c] for value, _ in _values(cell)} for c in columns}
    layers = list(dict.fromkeys(column.layer for column in columns if values[column]))
    wanted = options.tag_column or layers
    if len(wanted) > 1 and not options.tag_column:
        raise choose_between(layers, file, "layers")
    chosen = []
    for name in wanted:
        own = [c for c in columns if plain_name(name) in map(plain_name, (c.layer, c.feature))]
        if not own and layers:
            raise file.error(f"--tag-column names {name!r}, but the layers are {listed(layers)}.")
        filled = [c for c in own if values[c] - _NO_LABELS and c.feature != "identifier"]
        usual = [c for c in own if plain_name(c.feature) in _LABEL_FEATURES]
        if len(filled) > 1 and not set(usual) & set(filled):
            raise choose_between([column.feature for column in filled], file, "features")
        if best := [c for c in usual if c in filled] or filled or usual or own:
            chosen.append((best[0], "" if filled or usual else best[0].layer))
    for column in columns:
        if values[column] - {"*"} and all(column != one for one, _ in chosen):
            notes.left(f"the feature {column.feature} of {column.layer}", file.file)
    return chosen


def _values(cell: str) -> list[tuple[str, str]]:
    """Each annotation on a token, with the number that joins it to other tokens, if any."""
    if cell == "_":
        return []
    parts = [(part, _NUMBERED.search(part)) for part in _STACKED.findall(cell)]
    return [(part[: found.start()], found[1]) if found else (part, "") for part, found in parts]


def _unescaped(text: str) -> str:
    controls = {"t": "\t", "n": "\n", "r": "\r"}
    return _ESCAPE.sub(lambda escape: controls.get(escape[1], escape[1]), text)
