"""Term lists in a table, JSON, YAML, a folder with a file a label, or spaCy's patterns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO, StringIO
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from nersmith.data.records import Place, shorten
from nersmith.formats import tables
from nersmith.formats.fields import as_label, expect, first, plain_keys, plain_name
from nersmith.formats.json_values import parse_json
from nersmith.formats.sources import Source, decode, find_sources, split_lines

_LABELS = ("label", "labels", "type", "category", "entitytype", "class", "tag", "entity", "kind")
_TERMS = ("pattern", "term", "terms", "phrase", "text", "name", "word", "words", "keyword", "value")
type _Row = tuple[Place, Sequence[Any]]


class Term(NamedTuple):
    label: str
    pattern: str | list[dict[str, Any]]  # a phrase, or one of spaCy's token patterns
    place: Place
    id: str | None = None
    is_regex: bool = False


def read_terms(data: Path | Mapping[str, Any], encoding: str) -> list[Term]:
    if not isinstance(data, Path):
        place = Place("the terms")
        terms = list(_from_mapping(data, place))
    else:
        place, sources = Place(str(data)), find_sources(data)
        many = data.is_dir() or data.suffix.lower() == ".zip"
        terms = [term for source in sources for term in _from_file(source, encoding, many=many)]
    terms = [term for term in terms if term.pattern]
    if not terms:
        raise place.error("there are no terms in it. Check the path.")
    # Drug and DRUG are one label, under the spelling that the list uses most.
    counts = Counter(term.label for term in terms)
    usual = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    return [term._replace(label=usual[term.label.casefold()]) for term in terms]


def _from_file(source: Source, encoding: str, *, many: bool) -> Iterator[Term]:
    data, name = source.read(), source.name
    if data.startswith(tables.PARQUET):
        table = tables.from_parquet(BytesIO(data), name)
        rows = [(table.place, table.header), *((table.place.at(n), row) for n, row in table.rows)]
        return _from_rows(rows, table.place)
    if data.startswith(tables.EXCEL):
        sheets = tables.read_sheets(data, name).values()
        located = ([(Place(name, number, "row"), row) for number, row in rows] for rows in sheets)
        return (term for rows in located for term in _from_rows(rows, Place(name)))
    text = decode(data, name, encoding).removeprefix("\ufeff")
    if source.suffix in (".yaml", ".yml"):
        return _from_yaml(text, name)
    if source.suffix in (".json", ".jsonl") or (
        not many and text.lstrip().startswith(("{", '[{"'))
    ):
        return _from_json(text, name)
    if many:
        return _from_lines(text, source)
    return _from_rows(_delimited(text, name), Place(name))


def _term(label: Any, pattern: Any, place: Place, identifier: Any = None) -> Term:
    if not isinstance(pattern, list):
        expect(pattern, str | int | float | None, place, "a term")
        pattern = " ".join(tables.cell_text(pattern).split())
        pattern = re.sub(r"^'(?=[-=+@])", "", pattern)  # which keeps a spreadsheet cell as text
    return Term(as_label(label, place), pattern, place, str(identifier) if identifier else None)


def _from_mapping(mapping: Mapping[str, Any], place: Place) -> Iterator[Term]:
    for label, listed in mapping.items():
        what = f"a list of terms under {shorten(label)}"
        for pattern in expect(listed, list | tuple | set, place, what):
            yield _term(label, pattern, place)


def _from_json(text: str, name: str) -> Iterator[Term]:
    pairs: list[_Row] = []
    for value, place in parse_json(text, name):
        if isinstance(value, list):
            pairs.append((place, value))
        elif value is not None:
            fields = plain_keys(expect(value, dict, place, 'a "label" and a "pattern"'))
            if (label := first(fields, _LABELS, str)) and (pattern := first(fields, _TERMS)):
                yield _term(label, pattern, place, fields.get("id"))
            else:
                yield from _from_mapping(value, place)
    yield from _from_rows(pairs, Place(name))


def _from_yaml(text: str, name: str) -> Iterator[Term]:
    """From YAML's nodes, so that the term NO stays a word and a repeated label loses nothing."""
    import yaml

    try:
        root = yaml.compose(text)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise Place(name, mark.line + 1 if mark else 0).error(
            "this is not valid YAML. Mend it."
        ) from error
    for label, listed in root.value if isinstance(root, yaml.MappingNode) else ():
        for node in listed.value if isinstance(listed, yaml.SequenceNode) else [listed]:
            place = Place(name, node.start_mark.line + 1)
            if not isinstance(node, yaml.ScalarNode):
                raise place.error("expected a term here. Put quotes around one that has a colon.")
            yield _term(label.value, node.value, place)


def _from_lines(text: str, source: Source) -> Iterator[Term]:
    """A term a line, under the file's name as its label."""
    label = PurePath(source.name).stem
    for number, line in enumerate(split_lines(text), 1):
        if source.suffix == ".csv" and line.startswith('"'):
            line = next(csv.reader([line]))[0]
        if number > 1 or plain_name(line) not in (*_TERMS, plain_name(label)):
            yield _term(label, line, Place(source.name, number))


def _delimited(text: str, name: str) -> list[_Row]:
    lines = [line for line in split_lines(text)[:1000] if line.strip()]
    delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    spaced = text.replace(f'{delimiter} "', f'{delimiter}"')
    rows = tables.delimited_rows(StringIO(spaced, newline=""), delimiter, Place(name))
    return [(Place(name, number), cells) for number, cells in rows]


def _from_rows(located: list[_Row], file: Place) -> Iterator[Term]:
    rows = [(place, [tables.cell_text(cell).strip() for cell in row]) for place, row in located]
    rows = [(place, cells) for place, cells in rows if any(cells)]
    if not rows:
        return
    start, label, term = _columns(rows, file)
    width = max(len(rows[max(0, start - 1)][1]), label + 1, term + 1)
    labels = {row[label] for _, row in rows if len(row) > max(label, term) and row[term]}
    for place, cells in rows[start:]:
        cells += [""] * width
        if any(cells[width:]):
            raise place.error("the row has too many cells. Put quotes around a term with a comma.")
        if cells[term] and not cells[label]:
            raise place.error(f"the term {shorten(cells[term])} has no label. Give it one.")
        if not cells[term] and cells[label] not in labels:
            raise place.error(f"{shorten(cells[label])} stands alone. Give a term and a label.")
        yield _term(cells[label], cells[term], place)


def _columns(rows: list[tuple[Place, list[str]]], file: Place) -> tuple[int, int, int]:
    """The first row of terms, the label's column and the term's: by header, else by content."""
    start = next((at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
    if start is None:
        raise file.error(
            "the terms have no labels. Add a column of labels, or name a folder that has a file "
            "of terms for each label."
        )
    for at, (_, cells) in enumerate(rows[:30]):
        names = [plain_name(cell) for cell in cells]
        label, term = (
            next((names.index(n) for n in known if n in names), None) for known in (_LABELS, _TERMS)
        )
        if label is not None and term is not None:
            return at + 1, label, term
    place, cells = rows[start]
    filled = [column for column, cell in enumerate(cells) if cell]
    unclear = place.error(
        "it is unclear which column holds the labels, or whether this row is a header. Put the "
        "header `label` and `term` above the two columns."
    )
    if len(filled) != 2:
        raise unclear
    values = {at: Counter("".join(row[at : at + 1]) for _, row in rows[start:]) for at in filled}
    label, term = sorted(
        filled, key=lambda at: (len(values[at]), not all(map(str.isupper, values[at])))
    )
    repeats = len(values[label]) < 0.7 * len(values[term])
    capitals = all(map(str.isupper, values[label])) and not all(map(str.isupper, values[term]))
    is_unique = values[label][cells[label]] == 1
    has_header = is_unique and bool({plain_name(cell) for cell in cells} & {*_LABELS, *_TERMS})
    if not (repeats or capitals) or (is_unique and not has_header and len(rows) > 10):
        raise unclear
    return start + has_header, label, term
