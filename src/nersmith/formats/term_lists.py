"""Term lists in a table, JSON, YAML, a folder with a file a label, or spaCy's patterns."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

from nersmith.data.fields import plain_keys
from nersmith.data.labels import usual_spellings
from nersmith.data.notes import Notes
from nersmith.data.records import Place, shorten
from nersmith.formats.containers.excel import read_sheets
from nersmith.formats.containers.files import Source, decode, split_lines
from nersmith.formats.containers.frames import from_parquet
from nersmith.formats.containers.json_values import parse_json
from nersmith.formats.detect import Kind, detect
from nersmith.formats.fields import as_label, expect, first
from nersmith.formats.sources import open_sources
from nersmith.formats.tables import Row
from nersmith.formats.term_tables import (
    LABELS,
    REGEXES,
    TERMS,
    Term,
    delimited_cells,
    from_rows,
    has_header,
    make_term,
)

__all__ = ["Term", "read_terms"]

_WRAPPERS = ("patterns", "terms", "data", "records")


def read_terms(
    data: Path | Mapping[str, Any], encoding: str, notes: Notes | None = None
) -> list[Term]:
    notes = notes or Notes()
    if isinstance(data, Path):
        place = Place(str(data))
        with open_sources(data, notes) as sources:
            terms = [term for source in sources for term in _from_file(source, encoding, notes)]
    else:
        place = Place("the terms")
        terms = list(_from_mapping(data, place))
    terms = [term for term in terms if term.pattern]
    if not terms:
        raise place.error("there are no terms in it. Check the path.")
    usual = usual_spellings(Counter(term.label for term in terms), notes)
    return [term._replace(label=usual[term.label]) for term in terms]


def _from_file(source: Source, encoding: str, notes: Notes) -> Iterator[Term]:
    """In a folder, a file's name is the label of the terms that have none."""
    data, name = source.read(), source.name
    kind, label = (
        detect(source, data, encoding),
        PurePath(source.stem).name if source.member else None,
    )
    if kind is Kind.PARQUET:
        table = from_parquet(BytesIO(data), name, held_whole=True)
        rows: list[Row] = [(1, table.names), *((number + 1, row) for number, row in table.rows)]
        return from_rows(rows, table.place, label, notes)
    if kind is Kind.EXCEL:
        sheets = read_sheets(data, name)
        return (term for place, rows in sheets for term in from_rows(rows, place, label, notes))
    if kind not in (Kind.YAML, Kind.JSON, Kind.JSON_LINES, Kind.TABLE, Kind.LINES):
        raise Place(name).error(f"this is {kind}, and no list of terms. Name another file.")
    text = decode(data, name, encoding)
    if not text.strip():
        notes.add("it is empty", name)
    if kind is Kind.YAML:
        return _from_yaml(text, name)
    if kind in (Kind.JSON, Kind.JSON_LINES):
        return _from_json(text, name, label, notes)
    rows = delimited_cells(text, name)
    if label and not _is_table(rows, text, kind, label):
        rows = [(at, [_unquoted(line, kind)]) for at, line in enumerate(split_lines(text), 1)]
    return from_rows(rows, Place(name), label, notes)


def _is_table(rows: list[Row], text: str, kind: Kind, label: str) -> bool:
    """And not a term a line, where a comma is part of the term, as in 1,2-dichloroethane."""
    filled = [cells for _, cells in rows if any(cells)]
    if not filled or len(filled[0]) < 2:
        return False
    has_columns = all(len(cells) > 1 for cells in filled) and (kind is Kind.TABLE or "\t" in text)
    return has_columns or has_header(filled[0], label)


def _unquoted(line: str, kind: Kind) -> str:
    is_quoted = kind is Kind.TABLE and line.startswith('"')
    return ",".join(next(csv.reader([line]))) if is_quoted else line


def _from_mapping(mapping: Mapping[str, Any], place: Place) -> Iterator[Term]:
    for label, listed in mapping.items():
        what = f"a list of terms under {shorten(label)}"
        for pattern in expect(listed, list | tuple | set, place, what):
            yield make_term(label, pattern, place)


def _from_json(text: str, name: str, own_label: str | None, notes: Notes) -> Iterator[Term]:
    values = parse_json(text, name)
    for key in _WRAPPERS:
        match values:
            case [(dict(wrapper), _)] if len(wrapper) == 1 and _are_objects(wrapper.get(key)):
                values = [(v, Place(name, at, "record")) for at, v in enumerate(wrapper[key], 1)]
    pairs: list[Row] = []
    for value, place in values:
        if isinstance(value, list) or (own_label and isinstance(value, str)):
            pairs.append((place.number, value if isinstance(value, list) else [value]))
        elif value is not None:
            yield from _from_object(expect(value, dict, place, 'a "label" and a "pattern"'), place)
    if pairs:
        yield from from_rows(pairs, values[0][1].at(0), own_label, notes)


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _from_object(value: dict[str, Any], place: Place) -> Iterator[Term]:
    fields = plain_keys(value)
    label, regex = first(fields, LABELS, str), first(fields, REGEXES)
    if label and regex is not None:
        if not (isinstance(regex, str) and regex) or fields.get("pattern"):
            raise place.error(
                '"regex" takes an expression as a string, and no "pattern" beside it.'
            )
        identifier = str(fields["id"]) if fields.get("id") else None
        yield Term(as_label(label, place), regex, place, identifier, is_regex=True)
    elif label and (pattern := first(fields, TERMS)):
        yield make_term(label, pattern, place, fields.get("id"))
    else:
        yield from _from_mapping(value, place)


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
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise Place(name).error("expected labels, each with a list, as in `DRUG: [aspirin]`.")
    for label, listed in root.value if root else ():
        for node in listed.value if isinstance(listed, yaml.SequenceNode) else [listed]:
            place = Place(name, node.start_mark.line + 1)
            if not isinstance(node, yaml.ScalarNode):
                raise place.error("expected a term here. Put quotes around one that has a colon.")
            yield make_term(label.value, node.value, place)
