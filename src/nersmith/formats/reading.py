"""Recognise what a file holds, and read it."""

import re
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from nersmith.data.records import Place, Record
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats import tables, tesseract
from nersmith.formats.brat import read_brat
from nersmith.formats.conll import read_conll
from nersmith.formats.json_values import Located, parse_json, parse_python
from nersmith.formats.options import RECORD_FORMATS, ReadOptions
from nersmith.formats.pubtator import PASSAGE, read_pubtator
from nersmith.formats.schemas import read_values
from nersmith.formats.sources import ENCODING_REMEDY, Source, decode, find_sources, split_lines
from nersmith.formats.stored import read_objects, read_stored
from nersmith.formats.table_schemas import is_header, read_table

LONGEST_TEXT = 10_000_000
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_HEAD = 20_000  # the characters that a format is recognised by
# A lone bracket followed by a tag is a word of a CoNLL file.
_JSON = re.compile(r"""\s*(\[\s*([\[{("'\]#]|null|None|$)|\{\s*["'}]|\(\s*["'])""")
_PYTHON = re.compile(r"^[^\W\d]\w* *(:[^=\n]+)?= *[\[({]|\A(\s*#.*\n)+\s*\[\s*[\[({]", re.MULTILINE)
_ZLIB = (b"x\x9c", b"x\x01")  # as spaCy compresses a DocBin, and as we do
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_records(data: Path | Any, options: ReadOptions) -> list[Record]:
    """The records in a file, folder, zip, pandas DataFrame, or list of Python objects."""
    if isinstance(data, Path):
        records = _read_sources(find_sources(data), options)
    elif hasattr(data, "columns"):
        records = read_table(tables.from_frame(data), options)
    else:
        records = read_objects(data, options)
    for record in records:
        check_text(record.text, record.place)
        for label in {span.label for span in record.spans}:
            check_text(label, record.place)
            if _CONTROL.search(label):
                raise record.place.error(f"the label {label!r} has a control character. Remove it.")
    if not any(record.text.strip() for record in records):
        name = str(data) if isinstance(data, Path) else "the data"
        raise Place(name).error("there are no documents in it. Check the path and the export.")
    return records


def _read_sources(sources: list[Source], options: ReadOptions) -> list[Record]:
    texts = {source.name[:-4]: source for source in sources if source.suffix == ".txt"}
    annotated = {source.name[:-4] for source in sources if source.suffix == ".ann"}
    records = []
    plain = None
    for source in sources:
        stem = source.name[:-4]
        if source.suffix == ".ann":
            if stem not in texts:
                raise Place(source.name).error(f"its text {stem}.txt is missing. Put it beside it.")
            text = decode(texts[stem].read(), texts[stem].name, options.encoding)
            lines = split_lines(_text(source.read(), source.name, options))
            records.append(read_brat(lines, text, source.name))
        elif source.suffix == ".txt" and annotated:
            if stem not in annotated:
                text = _text(source.read(), source.name, options)
                records.append(Record(text, Place(source.name), exported=True, unopened=True))
        else:
            try:
                records += _read_file(source.read(), source.name, options)
            except NoAnnotations as error:
                plain = plain or error
    if plain:  # beside annotated files, such a file is a fault
        raise NersmithError(str(plain)) if records else plain
    return records


def _text(data: bytes, name: str, options: ReadOptions) -> str:
    return decode(data, name, options.encoding).removeprefix("\ufeff")


def _read_file(data: bytes, name: str, options: ReadOptions) -> list[Record]:
    forced = options.format
    has_header = partial(is_header, options=options)
    if forced == "brat":
        raise Place(name).error(
            "brat's files come in pairs, NAME.txt and NAME.ann. Name such a pair."
        )
    if forced == "docbin" or data.startswith(_ZLIB) or name.endswith(".spacy"):
        return read_stored(data, name)
    if data.startswith(tables.PARQUET):
        return read_table(tables.from_parquet(BytesIO(data), name), options)
    if data.startswith(_OLD_EXCEL):
        raise Place(name).error("this is Excel's old format, or has a password. Save it as .xlsx.")
    if data.startswith(tables.EXCEL):
        sheets = tables.from_excel(data, name, has_header)
        if not sheets:
            raise _no_header(name)
        return [record for sheet in sheets for record in read_table(sheet, options)]

    text = _text(data, name, options)
    head = text.lstrip()[:_HEAD]
    if not head:
        return []
    if head.startswith(tesseract.HEADER) and not options.needs_labels:
        return tesseract.read_tesseract(split_lines(text), name, options)
    if forced in (None, "json", "python", *RECORD_FORMATS) and (
        forced in ("json", "python") or _JSON.match(head) or _PYTHON.search(head)
    ):
        return read_values(_values(text, name, forced), options)
    if forced == "pubtator" or (not forced and PASSAGE.match(head)):
        return read_pubtator(split_lines(text), name)
    if not forced and name.lower().endswith((".json", ".jsonl")):
        return read_values(parse_json(text, name), options)
    if forced != "conll":
        if table := tables.from_lines(StringIO(text, newline=""), name, has_header, of_words=True):
            return read_table(table, options)
        if forced == "table" or name.lower().endswith(".csv"):
            raise _no_header(name)
        if forced:
            return read_values(parse_json(text, name), options)
    return read_conll(split_lines(text), name, options)


def _values(text: str, name: str, forced: str | None) -> list[Located]:
    if forced == "python" or (forced != "json" and not _JSON.match(text)):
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


def _no_header(name: str) -> NersmithError:
    return Place(name).error(
        "no header was found. Put one above the rows, naming the columns sentence_id, words and "
        "labels, or text and entities. If there is one, check --encoding.",
        NoAnnotations,
    )


def check_text(text: str, place: Place) -> None:
    if len(text) > LONGEST_TEXT:
        raise place.error(
            f"the text has {len(text):,} characters and the limit is {LONGEST_TEXT:,}. "
            "Split it into several."
        )
    if not text.isascii() and (half := _SURROGATE.search(text)):
        if "\udc80" <= half[0] <= "\udcff":  # how Python hands on a byte that it cannot decode
            raise place.error(f"character {half.start()} cannot be decoded. {ENCODING_REMEDY}")
        raise place.error(
            f"{half[0]!a} at character {half.start()} is half of a character, probably of an "
            "emoji that was cut. Replace it with a space."
        )
