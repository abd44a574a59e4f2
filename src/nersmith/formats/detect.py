"""What kind of file this is, by its name and its first bytes: for annotations, texts and terms."""

import re
from enum import StrEnum

from nersmith.data.records import Place
from nersmith.errors import NoAnnotations
from nersmith.formats.containers.files import HEAD, Source, decode, split_lines
from nersmith.formats.schemas import inline, pubtator, tag_lines, tesseract, webanno


class Kind(StrEnum):
    """Each value is how a message names the kind."""

    DOCBIN = "a DocBin"
    PARQUET = "Parquet"
    EXCEL = "an Excel workbook"
    TABLE = "a table"
    JSON = "JSON"
    JSON_LINES = "JSON Lines"
    PYTHON = "Python"
    YAML = "YAML"
    BIOC = "BioC"
    I2B2 = "i2b2's XML"
    UIMA = "UIMA's CAS"
    XML = "XML"
    BRAT = "brat's annotations"
    PUBTATOR = "PubTator"
    WEBANNO = "WebAnno TSV"
    TESSERACT = "Tesseract's TSV"
    CONLL = "CoNLL"
    LINES = "lines of text"
    # What `detect_markup` finds in lines.
    INLINE = "text with inline tags"
    WORD_TAG = "lines of word/TAG"
    SENTENCE_TAGS = "sentences beside their tags"
    TAGS = "lines of tags"
    RASA = "Rasa's training data"


_SAVE_AS_TEXT = "Save its text as .txt, or move it."
# Files that nothing here reads: how they begin, and what to say.
_UNREADABLE = {
    rb"%PDF-": f"a PDF. {_SAVE_AS_TEXT}",
    rb"{\\rtf": f"an RTF document. {_SAVE_AS_TEXT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|.{128}DICM": "an image. Run OCR, or move it.",
    rb"\xd0\xcf\x11\xe0": "an old Office file, or one with a password. Save it as .xlsx or .txt.",
    rb".{257}ustar[\0 ][0 ]|7z\xbc\xaf|Rar!\x1a": "an archive that is not a zip. Unpack it.",
    rb"SQLite format 3\0": "a database. Export it as CSV or JSON Lines.",
    rb"\x80[\2-\5]": "a pickle, which is never loaded because it can run code. Save it as JSON.",
    rb"ARROW1\0|\xff{4}": "an Arrow file. Save the data set as Parquet or JSON Lines.",
}
_UNREADABLE_START = re.compile(b"|".join(b"(%s)" % start for start in _UNREADABLE), re.DOTALL)
_ZIP = b"PK\x03\x04"
_ZIPPED = {
    ".zip": "a zip inside a zip. Unpack it.",
    ".docx": f"a Word document. {_SAVE_AS_TEXT}",
    ".odt": f"a document. {_SAVE_AS_TEXT}",
    ".ods": "an OpenDocument spreadsheet. Save it as .xlsx.",
}
_ZLIB = (b"x\x9c", b"x\x01")  # as spaCy compresses a DocBin, and as we do
_SUFFIXES = {
    ".json": Kind.JSON, ".jsonl": Kind.JSON_LINES, ".ndjson": Kind.JSON_LINES, ".py": Kind.PYTHON,
    ".csv": Kind.TABLE, ".tsv": Kind.TABLE, ".yaml": Kind.YAML, ".yml": Kind.YAML,
    ".ann": Kind.BRAT, ".pubtator": Kind.PUBTATOR, ".xml": Kind.XML,
    **dict.fromkeys((".conll", ".conllu", ".conllup", ".iob", ".iob2", ".bio"), Kind.CONLL),
}  # fmt: skip
_PROLOGUE = r"(?:<[?!][^>]*>[\]>\s]*)*+"
_STARTS = {
    Kind.JSON: re.compile(r'\[\s*(?:\{\s*"|\[\s*["\[]|\Z)|\[ *\r?\n\s*["{\[n]|\{ *\r?\n\s*"'),
    Kind.JSON_LINES: re.compile(r'\{ *"[^"\n]*" *:'),
    Kind.BIOC: re.compile(rf"{_PROLOGUE}<collection\b(?=.*<(?:source|passage)\b)", re.DOTALL),
    Kind.I2B2: re.compile(r"<.*<TEXT>(?:<!\[CDATA\[|[^<]*</TEXT>\s*<TAGS)", re.DOTALL),
    Kind.UIMA: re.compile(rf"{_PROLOGUE}<(?:xmi:XMI|CAS)\b"),
    Kind.XML: re.compile(r"<\?xml\b"),
    Kind.PUBTATOR: pubtator.PASSAGE,
    Kind.WEBANNO: webanno.HEADER,
    Kind.TESSERACT: tesseract.HEADER,
}
# A lone bracket followed by a tag is a word of a CoNLL file.
_LITERAL = re.compile(r"""\[\s*([\[{("'\]#]|null|None)|\{\s*["'}]|\(\s*["']""")
_ASSIGNMENT = re.compile(
    r"^[^\W\d]\w* *(:[^=\n]+)?= *[\[({]|\A(#.*\n\s*)+\[\s*[\[({]", re.MULTILINE
)
_ENDS_IN_A_TAG = re.compile(r"[,;](O|[BIESLUM]-[\w-]+|\w+-[BIESLUM])$|^[,;]$")
_RASA = re.compile(r"^(nlu:\s*$|## *intent:)", re.MULTILINE)


def detect(source: Source, data: bytes, encoding: str) -> Kind:
    """`data` is the start of the unpacked file. A kind that nothing reads is refused by name."""
    place, head = Place(source.name), data[:HEAD]
    if head.startswith(_ZLIB) or source.suffix == ".spacy":
        return Kind.DOCBIN
    if head.startswith((b"PAR1\x15", b"PAR1\x00")) or source.suffix == ".parquet":
        return Kind.PARQUET
    if unreadable := _UNREADABLE_START.match(head):
        said = list(_UNREADABLE.values())[(unreadable.lastindex or 1) - 1]
        raise place.error(f"this is {said}", NoAnnotations)
    if head.startswith(_ZIP) and source.suffix in _ZIPPED:
        raise place.error(f"this is {_ZIPPED[source.suffix]}", NoAnnotations)
    if head.startswith(_ZIP) or source.suffix in (".xlsx", ".xlsm"):
        return Kind.EXCEL
    text = decode(head, source.name, encoding, "replace").lstrip()
    if "\0" in text.partition("\n")[0]:
        raise place.error(
            "this is not text. If it is UTF-16, add --encoding utf-16.", NoAnnotations
        )
    named = _SUFFIXES.get(source.suffix, Kind.LINES)
    shown = next((kind for kind, start in _STARTS.items() if start.match(text)), named)
    # JSON Lines are JSON too, and the name tells whether to expect a line at a time.
    is_ambiguous = named is Kind.JSON or (named is Kind.JSON_LINES and text.startswith('[["'))
    return named if named is Kind.YAML or (is_ambiguous and "JSON" in shown) else shown


def detect_literals(text: str) -> Kind | None:
    """JSON or Python by looser signs than `detect` takes, since a note may show these too."""
    head = text[:HEAD].lstrip()
    if _LITERAL.match(head):
        return Kind.JSON
    return Kind.PYTHON if _ASSIGNMENT.search(head) else None


def detect_markup(text: str) -> Kind:
    """How lines without a table's header are annotated. CoNLL is what remains."""
    head = text[:HEAD]
    lines = [line for line in split_lines(head) if line.strip()]
    lines = lines[:-1] or lines if len(text) > HEAD else lines  # the last may be cut
    for kind, is_so in (
        (Kind.TAGS, tag_lines.are_tags),
        (Kind.WORD_TAG, tag_lines.word_tag_separator),
        (Kind.SENTENCE_TAGS, tag_lines.are_sentences_and_tags),
    ):
        if is_so(lines[:100]):
            return kind
    if lines and all(_ENDS_IN_A_TAG.search(line) for line in lines[1:100] or lines):
        return Kind.TABLE
    if _RASA.search(head):
        return Kind.RASA
    # The words of a CoNLL file may be markup, as in posts about code.
    has_tags = 2 * sum("O" in line.split() for line in lines[:100]) > len(lines[:100])
    return Kind.INLINE if not has_tags and inline.has_tags(text) else Kind.CONLL
