"""Read annotations: each file by its kind, and files that belong together as one."""

import re
from contextlib import suppress
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, listed
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats import pairs
from nersmith.formats.containers import delimited, excel, frames
from nersmith.formats.containers.files import Source, decode, split_lines
from nersmith.formats.containers.json_values import Located, parse_json
from nersmith.formats.containers.python_literals import parse_python
from nersmith.formats.containers.xml_trees import parse_xml
from nersmith.formats.detect import Kind, detect, detect_literals, detect_markup
from nersmith.formats.limits import check_text
from nersmith.formats.options import RECORD_FORMATS, ReadOptions
from nersmith.formats.schemas import azure, rows, tag_lines
from nersmith.formats.schemas.bioc import read_bioc_xml
from nersmith.formats.schemas.conll import read_conll
from nersmith.formats.schemas.i2b2 import read_i2b2
from nersmith.formats.schemas.inline import read_inline
from nersmith.formats.schemas.links import refuse_links
from nersmith.formats.schemas.pubtator import read_pubtator
from nersmith.formats.schemas.stored import read_in_memory, read_stored
from nersmith.formats.schemas.tesseract import read_tesseract
from nersmith.formats.schemas.values import USE_WEBANNO, read_values
from nersmith.formats.schemas.webanno import read_webanno
from nersmith.formats.schemas.word_spans import join_word_spans
from nersmith.formats.sources import open_sources

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_JSON = (Kind.JSON, Kind.JSON_LINES)
_FORCED = {
    "json": Kind.JSON, "python": Kind.PYTHON, "conll": Kind.CONLL, "table": Kind.TABLE,
    "pubtator": Kind.PUBTATOR, "brat": Kind.BRAT, "docbin": Kind.DOCBIN, "webanno": Kind.WEBANNO,
    "bioc": Kind.BIOC, "i2b2": Kind.I2B2, "inline": Kind.INLINE, "word-tag": Kind.WORD_TAG,
}  # fmt: skip
_LINE_READERS = {
    Kind.CONLL: read_conll,
    Kind.PUBTATOR: read_pubtator,
    Kind.WEBANNO: read_webanno,
    Kind.TESSERACT: read_tesseract,
    Kind.WORD_TAG: tag_lines.read_word_tags,
    Kind.SENTENCE_TAGS: tag_lines.read_sentences_and_tags,
}
_REFUSALS = {
    Kind.UIMA: USE_WEBANNO,
    Kind.RASA: "Rasa's YAML and Markdown are not read, but its JSON is. Make that with `rasa data "
    "convert nlu --format json`.",
    Kind.BRAT: "brat's files come in pairs, NAME.txt and NAME.ann. Put its text beside it.",
}


def read_records(
    data: Path | Any, options: ReadOptions, notes: Notes | None = None
) -> list[Record]:
    """The records in a file, folder, zip, pandas DataFrame, or list of Python objects."""
    notes = notes or Notes()
    if isinstance(data, Path):
        with open_sources(data, notes) as sources:
            records = _read_sources(pairs.with_brat_partner(sources), options, notes)
    elif hasattr(data, "columns"):
        records = rows.read_table(frames.from_frame(data), options, notes)
    else:
        records = read_in_memory(data, options, notes)
    return _checked(records, Place(str(data) if isinstance(data, Path) else "the data"), notes)


def read_source(source: Source, data: bytes, options: ReadOptions, notes: Notes) -> list[Record]:
    """Of one file that has been opened already."""
    return _checked(_read_file(source, data, options, notes), Place(source.name), notes)


def _checked(records: list[Record], place: Place, notes: Notes) -> list[Record]:
    join_word_spans(records, notes)
    labels = {span.label: record for record in reversed(records) for span in record.spans}
    for label, record in labels.items():
        check_text(label, record.place)
        if _CONTROL.search(label.strip()):
            raise record.place.error(f"the label {label!r} has a control character. Remove it.")
    for record in records:
        check_text(record.text, record.place)
    if not any(record.text.strip() for record in records):
        raise place.error("there are no documents in it. Check the path and the export.")
    refuse_links(records)
    return records


def _read_sources(sources: list[Source], options: ReadOptions, notes: Notes) -> list[Record]:
    read = pairs.read_brat_pairs(sources, options, notes)
    failed: dict[Source, NoAnnotations] = {}
    for source in sources:
        try:
            if source not in read:
                read[source] = _read_file(source, source.read(), options, notes)
        except NoAnnotations as error:
            failed[source] = error
    read |= pairs.read_together(list(failed), list(read), options, notes)
    records = [record for source in sources for record in read.get(source, ())]
    if unread := [source for source in failed if source not in read]:
        others = listed(source.member for source in unread[1:])
        message = f"{failed[unread[0]]}" + f" Nor can these be read: {others}." * bool(others)
        # Beside annotated files, such a file is a fault and no sign of plain texts.
        if not records:
            raise NoAnnotations(message)
        raise NersmithError(f"{message} Move away what is not part of the data.")
    return records


def _read_file(source: Source, data: bytes, options: ReadOptions, notes: Notes) -> list[Record]:
    name, forced = source.name, _FORCED.get(options.format or "")
    kind = detect(source, data, options.encoding)
    if kind is Kind.DOCBIN or forced is Kind.DOCBIN:
        return read_stored(data, name, options, notes)
    if kind is Kind.PARQUET:
        table = frames.from_parquet(BytesIO(data), name, held_whole=True)
        return rows.read_table(table, options, notes)
    if kind is Kind.EXCEL:
        return _read_workbook(data, name, options, notes)
    if forced and not (forced is Kind.BIOC and kind in _JSON):
        kind = forced
    if kind is Kind.BIOC:
        return read_bioc_xml(parse_xml(data, name, options.encoding), name, options, notes)
    if kind is Kind.I2B2:
        return [read_i2b2(parse_xml(data, name, options.encoding), name, notes)]
    if kind in _JSON and azure.SIGN.search(data):
        problem = "these are Azure's labels. Name a folder that has them and their text files."
        raise Place(name).error(problem, NoAnnotations)
    text = decode(data, name, options.encoding)
    if not text or text.isspace():
        notes.add("it is empty", name)
        return []
    if kind in (Kind.LINES, Kind.CONLL, Kind.TABLE, Kind.YAML) and forced is not Kind.CONLL:
        if kind is not Kind.TABLE and (literal := detect_literals(text)):
            kind = literal
        elif (records := _read_table(text, name, kind, options, notes)) is not None:
            return records
        else:
            kind = Kind.JSON if options.format in RECORD_FORMATS else detect_markup(text)
    if kind is Kind.TABLE:  # of words and tags, under another name and without a header
        return _read_table(text, name, kind, options, notes) or []
    if kind in (*_JSON, Kind.PYTHON):
        return read_values(_values(text, name, kind), f"{kind} file", options, notes)
    if options.select is not None:
        notes.add(f"--select is not used, since this is {kind}", name)
    return _read_lines(text, name, kind, options, notes)


def _read_workbook(data: bytes, name: str, options: ReadOptions, notes: Notes) -> list[Record]:
    records: list[Record] = []
    failed = []
    for place, cells in excel.read_sheets(data, name):
        try:
            table = excel.from_sheet(place, cells, partial(rows.is_header, options=options), notes)
            table = table or rows.without_usual_header(place, cells, notes)
            records += rows.read_table(table, options, notes)
        except NoAnnotations as error:
            failed.append(str(error))
    if failed and records:
        raise NersmithError("\n".join([*failed, "Mend or delete each such sheet."]))
    if failed:
        raise NoAnnotations(failed[0])
    return records


def _read_table(
    text: str, name: str, kind: Kind, options: ReadOptions, notes: Notes
) -> list[Record] | None:
    """None if the lines are not a table."""
    is_header = partial(rows.is_header, options=options)
    table = delimited.from_lines(StringIO(text, newline=""), name, is_header, notes, of_words=True)
    if table is None and kind is Kind.TABLE and detect_markup(text) in (Kind.CONLL, Kind.TABLE):
        top = [line for line in split_lines(text[:100_000])[:200] if line.strip()]
        delimiter = delimited.likeliest_delimiter(top)
        # Tabs or spaces without a header are CoNLL, unless its reader finds no tags.
        if delimiter == "\t" and options.format != "table":
            with suppress(NoAnnotations):
                return read_conll(split_lines(text), name, options, notes)
        cells = delimited.delimited_rows(StringIO(text, newline=""), delimiter, Place(name))
        table = rows.without_usual_header(Place(name), list(cells), notes)
    return None if table is None else rows.read_table(table, options, notes)


def _read_lines(
    text: str, name: str, kind: Kind, options: ReadOptions, notes: Notes
) -> list[Record]:
    if kind in _REFUSALS:
        raise Place(name).error(_REFUSALS[kind])
    if kind in (Kind.INLINE, Kind.XML):
        return read_inline(text, name, notes)
    if kind is Kind.TAGS:
        problem = "it has only tags, and no file beside it has their words, line for line."
        raise Place(name).error(
            f"{problem} Name the two alike, as x.words and x.tags.", NoAnnotations
        )
    if kind is Kind.TESSERACT and options.needs_labels:
        raise Place(name).error(f"this is {kind}, which has no labels. Annotate it.", NoAnnotations)
    return _LINE_READERS[kind](split_lines(text), name, options, notes)


def _values(text: str, name: str, kind: Kind) -> list[Located]:
    """What begins as JSON may be Python's spelling of it."""
    if kind is Kind.PYTHON:
        return parse_python(text, name)
    try:
        return parse_json(text, name)
    except NersmithError as as_json:
        try:
            return parse_python(text, name)
        except NersmithError:
            if re.match(r"""[\s\[{]*[('#]""", text):
                raise
            raise as_json from None
