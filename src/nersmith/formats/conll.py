"""CoNLL: a word a line, a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from nersmith.data.records import Place, Record, shorten
from nersmith.errors import NoAnnotations
from nersmith.formats.options import ReadOptions
from nersmith.formats.sentences import Sentence, to_records
from nersmith.formats.tags import OUTSIDE, PREFIXED

DOCSTART = re.compile(
    r"\s*(-+ ?doc[-_ ]?start ?-*|DOC[-_]?START-*|docstart-+)(\s|$)", re.IGNORECASE
)
_NEW_DOCUMENT = re.compile(r"#\s*(newdoc|begin document)\b")
_TEXT = re.compile(r"#\s*text\s*=\s?(.*)")
_COMMENT = re.compile(r"#+(\s+\S|\s*[\w.]+\s*=|\s*$)")
_NUMBER = re.compile(r"-?[\d.,]+")
_UNTAGGED_BOX = re.compile(r"^(\S+)([ \t])(?=\s*(?:[\d.]+\s+){3}[\d.]+\s*$)")
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_SAMPLE_LINES = 5_000


@dataclass(frozen=True)
class _Layout:
    split: Callable[[str], list[str]]
    width: int
    word: int
    tag: int
    has_boxes: bool


def read_conll(lines: list[str], file: str, options: ReadOptions) -> list[Record]:
    if not options.needs_labels:
        lines = [_UNTAGGED_BOX.sub(r"\1\2O\2", line) for line in lines]
    layout = _find_layout(lines, Place(file), options)
    sentences: list[Sentence] = []
    rows: list[list[str]] = []
    numbers: list[int] = []
    document, text = 0, None

    def close_sentence() -> None:
        nonlocal rows, numbers, text
        columns = list(zip(*rows, strict=True))
        sentence = Sentence(columns[layout.word], columns[layout.tag], Place(file, numbers[0]))
        sentence.lines, sentence.text, sentence.document = numbers, text, document
        if layout.has_boxes:
            sentence.boxes = [row[layout.tag + 1 : layout.tag + 5] for row in rows]
        sentences.append(sentence)
        rows, numbers, text = [], [], None

    for number, line in enumerate([*lines, ""], 1):
        row = layout.split(line)
        if row and line[0] in "#-dD \t":
            if DOCSTART.match(line) or _NEW_DOCUMENT.match(line):
                if rows:
                    close_sentence()
                document += 1
                continue
            if line[0] == "#" and _is_comment(line, row, layout):
                text = match[1] if (match := _TEXT.match(line)) else text
                continue
        if len(row) == layout.width:
            rows.append(row)
            numbers.append(number)
        elif row:
            raise Place(file, number).error(
                f"{shorten(line)} has {len(row)} column(s) where the other lines have "
                f"{layout.width}. Give every word its tag, and the same columns."
            )
        elif rows:
            close_sentence()
    # One marker above the whole file, as Label Studio writes it, sets no documents apart.
    if sentences and sentences[0].document == sentences[-1].document:
        for sentence in sentences:
            sentence.document = None
    return to_records(sentences, options)


def _split_on_spaces(line: str) -> list[str]:
    """A no-break space can be a word or part of one, so only plain white space separates."""
    if line.isascii():
        return line.split()
    return [] if line.isspace() else re.findall(r"[^ \t]+", line)


def _split_on_tabs(line: str) -> list[str]:
    line = line.rstrip()
    if " " not in line:
        return line.split("\t") if line else []
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split()


def _is_tag(cell: str) -> bool:
    return cell in OUTSIDE or bool(PREFIXED.fullmatch(cell))


def _is_comment(line: str, row: list[str], layout: _Layout) -> bool:
    """`#` is a word if the line has a tag where the others do."""
    if len(row) != layout.width:
        return bool(_COMMENT.match(line)) or len(row) > layout.width
    tag = row[layout.tag]
    return bool(_COMMENT.match(line)) and not (_is_tag(tag) or tag.isupper())


def _find_layout(lines: list[str], place: Place, options: ReadOptions) -> _Layout:
    plain = (line for line in lines if line.strip() and not DOCSTART.match(line))
    sample = list(islice(plain, _SAMPLE_LINES))
    sample = [line for line in sample if not _COMMENT.match(line)] or sample
    tabbed = 2 * sum("\t" in line.strip() for line in sample) > len(sample)
    split = _split_on_tabs if tabbed else _split_on_spaces
    rows = [split(line) for line in sample]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = widths.most_common(1)[0][0] if widths else 0
    fitting = [row for row in rows if len(row) == width]
    is_prose = width > 5 and 2 * len(fitting) <= len(rows)
    columns = [] if is_prose else list(zip(*fitting, strict=True))
    tag = _tag_column(columns, place, options)
    following = columns[tag + 1 : tag + 5]
    has_boxes = len(following) == 4 and all(
        _mostly(column, _NUMBER.fullmatch) for column in following
    )
    others = [index for index in range(width) if index != tag]
    if has_boxes:
        others = [index for index in others if index < tag] or others
    # Columns of numbers before the words count the words, or the sentences.
    word = next((index for index in others if not _is_counter(columns[index])), others[0])
    return _Layout(split, width, word, tag, has_boxes)


def _mostly(column: tuple[str, ...], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in column) > len(column)


def _is_counter(column: tuple[str, ...]) -> bool:
    return _mostly(column, str.isdecimal)


def _tag_column(columns: list[tuple[str, ...]], place: Place, options: ReadOptions) -> int:
    if options.tag_column is not None:
        if options.tag_column not in map(str, range(1, len(columns) + 1)):
            raise place.error(f"--tag-column must be a number from 1 to {len(columns)} here.")
        return int(options.tag_column) - 1
    candidates = [index for index, column in enumerate(columns) if _mostly(column, _is_tag)]
    if not candidates:  # IO without prefixes, dense with entities; or numbers for tags
        candidates = [index for index, column in enumerate(columns) if index and "O" in column]
    if not candidates and len(columns) == 2 and (options.format or _is_counter(columns[1])):
        return 1
    if not candidates:
        raise place.error(
            "the format is not recognised: it is not JSON, PubTator, a table with a header such "
            "as sentence_id, words, labels, or CoNLL with a column of tags such as O and B-DRUG. "
            "See docs/formats.md; --format, --tag-column and --encoding may help.",
            NoAnnotations,
        )
    labels = {
        index: {cell[2:] for cell in columns[index] if cell not in OUTSIDE} for index in candidates
    }
    named = [
        index for index in candidates if labels[index] - _CHUNKS and (index or len(candidates) == 1)
    ]
    if len(named) > 1:
        numbers = " and ".join(str(index + 1) for index in named)
        raise place.error(f"columns {numbers} all hold tags. Choose one with --tag-column.")
    return named[0] if named else min(reversed(candidates), key=lambda index: len(labels[index]))
