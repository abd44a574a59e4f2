"""CoNLL: a word a line, a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, filterfalse, islice

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.conll_dialects import plain_columns
from nersmith.formats.schemas.sentences import Sentence, to_records
from nersmith.formats.schemas.tag_columns import choose_column, holds_tags
from nersmith.formats.schemas.tags import are_grammar, is_tag

DOCSTART = re.compile(
    r"\s*(-+ ?doc[-_ ]?start ?-*|DOC[-_]?START-*|docstart-+)(\s|$)", re.IGNORECASE
)
_NEW_DOCUMENT = re.compile(r"#\s*(newdoc|begin document)\b")
_TEXT = re.compile(r"#\s*text\s*=\s?(.*)")
_COMMENT = re.compile(r"#+(\s+\S|\s*[\w.:]+\s*=|\s*$)")
_NUMBER = re.compile(r"-?[\d.,]+")
_UNTAGGED_BOX = re.compile(r"^(\S+)([ \t])(?=\s*(?:[\d.]+\s+){3}[\d.]+\s*$)")
_OTHER_SPACE = re.compile(r"[^\S \t]")
_SAMPLE_LINES = 5_000

type _Columns = Sequence[Sequence[str]]


def read_conll(lines: list[str], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    lines, names = plain_columns(lines)
    if not options.needs_labels:
        lines = [_UNTAGGED_BOX.sub(r"\1\2O\2", line) for line in lines]
    split, sample = _sample(lines)
    tags = _tag_candidates(sample, names, Place(file), options)
    width = len(sample)
    sentences: list[Sentence] = []  # whose layers are all the columns, until those are chosen
    rows: list[list[str]] = []
    numbers: list[int] = []
    document, text, has_ends = 0, None, False

    def close_sentence() -> None:
        nonlocal rows, numbers, text
        columns, place = list(zip(*rows, strict=True)), Place(file, numbers[0])
        sentences.append(Sentence((), columns, place, numbers, text=text, document=document))
        rows, numbers, text = [], [], None

    for number, line in enumerate([*lines, ""], 1):
        row = split(line)
        if row and line[0] in "#-dD \t":
            if DOCSTART.match(line) or _NEW_DOCUMENT.match(line):
                if rows:
                    close_sentence()
                document, has_ends = document + 1, "begin" in line
                continue
            if line[0] == "#" and _is_comment(line, row, width, tags[-1]):
                text = match[1] if (match := _TEXT.match(line)) else text
                continue
        if len(row) == width:
            rows.append(row)
            numbers.append(number)
        elif row:
            raise Place(file, number).error(
                f"{shorten(line)} has {len(row)} column(s) where the other lines have "
                f"{width}. Give every word its tag, and the same columns."
            )
        elif rows:
            close_sentence()
    # One marker above the whole file, as Label Studio writes it, sets no documents apart.
    if sentences and sentences[0].document == sentences[-1].document and not has_ends:
        for sentence in sentences:
            sentence.document = None
    return _records(sentences, sample, tags, names, Place(file), options, notes)


def read_rows(
    sentences: list[Sentence], file: Place, options: ReadOptions, notes: Notes
) -> list[Record]:
    """Sentences whose layers are unnamed columns, one of which is the words."""
    sample = [list(chain(*same)) for same in zip(*(s.layers for s in sentences[:200]), strict=True)]
    tags = _tag_candidates(sample, {}, file, options)
    return _records(sentences, sample, tags, {}, file, options, notes)


def _records(
    sentences: list[Sentence],
    sample: _Columns,
    candidates: list[int],
    names: Mapping[int, str],
    file: Place,
    options: ReadOptions,
    notes: Notes,
) -> list[Record]:
    tags = candidates
    if len(candidates) > 1 and not options.tag_column:
        named = {names.get(index, str(index + 1)): index for index in candidates}
        whole = {name: [t for s in sentences for t in s.layers[i]] for name, i in named.items()}
        tags = [named[choose_column(whole, file, notes)]] if options.needs_labels else tags[:1]
    corners = range(max(candidates) + 1, max(candidates) + 5)
    has_boxes = corners[-1] < len(sample) and all(
        _mostly(sample[at], _NUMBER.fullmatch) for at in corners
    )
    others = [index for index in range(len(sample)) if index not in candidates]
    if not others:
        raise file.error("every column holds tags, and none the words. Check --tag-column.")
    others = [index for index in others if not (has_boxes and index in corners)] or others
    # Columns of numbers before the words count the words, or the sentences.
    word = next((index for index in others if not _mostly(sample[index], str.isdecimal)), others[0])
    for index in others:
        if index != word and are_grammar(set(sample[index])):
            notes.left(f"column {index + 1}: part-of-speech or chunk tags", file.file)
        elif index != word and holds_tags(sample[index]):
            notes.left(f"column {index + 1}, which --tag-column does not name", file.file)
    for sentence in sentences:
        columns = sentence.layers
        sentence.words, sentence.layers = columns[word], [columns[index] for index in tags]
        if has_boxes:
            sentence.boxes = list(zip(*columns[corners[0] : corners[-1] + 1], strict=True))
    return to_records(sentences, options, notes)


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


def _is_comment(line: str, row: list[str], width: int, tag: int) -> bool:
    """`#` is a word if the line has a tag where the others do."""
    if len(row) != width:
        return bool(_COMMENT.match(line)) or len(row) > width
    is_word = is_tag(row[tag]) or (row[tag].isupper() and " " not in row[0])
    return bool(_COMMENT.match(line)) and not is_word


def _sample(lines: list[str]) -> tuple[Callable[[str], list[str]], _Columns]:
    """How the lines are split, and the columns of the first ones. Prose has no columns."""
    plain = (line for line in lines if line.strip() and not DOCSTART.match(line))
    sample = list(islice(plain, _SAMPLE_LINES))
    sample = [line for line in sample if not _COMMENT.match(line)] or sample
    tabbed = 2 * sum("\t" in line.strip() for line in sample) > len(sample)
    split: Callable[[str], list[str]] = _split_on_tabs if tabbed else _split_on_spaces
    if not (tabbed or _OTHER_SPACE.search("".join(filterfalse(str.isascii, lines)))):
        split = str.split
    rows = [split(line) for line in sample]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = widths.most_common(1)[0][0] if widths else 0
    fitting = [row for row in rows if len(row) == width]
    is_prose = width > 5 and 2 * len(fitting) <= len(rows)
    return split, [] if is_prose else list(zip(*fitting, strict=True))


def _mostly(column: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(count for cell, count in Counter(column).items() if test(cell)) > len(column)


def _tag_candidates(
    columns: _Columns, names: Mapping[int, str], file: Place, options: ReadOptions
) -> list[int]:
    if options.tag_column:
        known = {str(index + 1): index for index in range(len(columns))}
        known |= {name: index for index, name in names.items()}
        if not known.keys() >= set(options.tag_column):
            raise file.error(f"--tag-column must be a number from 1 to {len(columns)} here.")
        return [known[name] for name in options.tag_column]
    found = [index for index, column in enumerate(columns) if holds_tags(column)]
    if len(found) == len(columns):  # the words happen to look like tags
        found = found[1:]
    if not found and 1 < len(columns) <= 4 and "O" in columns[-1]:  # IO, dense with entities
        found = [len(columns) - 1]
    if not found and len(columns) == 2 and (options.format or _mostly(columns[1], str.isdecimal)):
        found = [1]
    if not found:
        raise _no_tags(columns, file)
    return found


def _no_tags(columns: _Columns, file: Place) -> NersmithError:
    grammar = [str(at) for at, column in enumerate(columns, 1) if are_grammar(set(column))]
    if grammar:
        return file.error(
            f"it is CoNLL with {len(columns)} columns, but none holds entity tags such as O and "
            f"B-DRUG; column {' and '.join(grammar)} holds parts of speech. Use an export that has "
            "entities, or name their column with --tag-column.",
            NoAnnotations,
        )
    return file.error(
        "it is lines of text in which no annotations are recognised: no column of tags such as O "
        "and B-DRUG, no header such as words and labels, and no inline tags. See docs/formats.md; "
        "--format, --tag-column and --encoding may help.",
        NoAnnotations,
    )
