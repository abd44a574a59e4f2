"""A sentence a line: as word/TAG, beside its tags, or with its tags in another file."""

from collections.abc import Iterator
from itertools import batched, chain, zip_longest

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.conll import read_conll, read_rows
from nersmith.formats.schemas.sentences import Sentence, to_records
from nersmith.formats.schemas.tags import is_tag, split_tags
from nersmith.formats.schemas.tokens import words_for

_NEARLY_ALL = 0.9


def are_tags(lines: list[str]) -> bool:
    """Whether the lines hold tags and nothing else."""
    rows = [split_tags(line) for line in lines]
    tags = set(chain(*rows))
    if not tags or all(map(is_tag, tags)):
        return bool(tags)
    is_ragged = len(set(map(len, rows))) > 1  # as columns are not
    if all(map(str.isdecimal, tags)):
        return is_ragged and "0" in tags
    plain = all(tag.isupper() or is_tag(tag) for tag in tags)
    return (
        plain
        and is_ragged
        and 3 * sum(row.count("O") for row in rows) > sum(map(len, rows))
        and any(row[0] == "O" for row in rows)
    )


def word_tag_separator(lines: list[str]) -> str | None:
    tokens = [token for line in lines for token in line.split()]
    for separator in "|/":
        tags = [token.rpartition(separator)[2] for token in tokens if separator in token[1:]]
        if len(tags) > _NEARLY_ALL * len(tokens) and 4 * sum(map(is_tag, tags)) >= len(tags):
            return separator
    return None


def read_word_tags(lines: list[str], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    """Also with more fields, as in spaCy's word|POS|TAG. A word may hold the separator."""
    filled = [line for line in lines if line.strip()]
    separator = word_tag_separator(filled[:100]) or "/"
    counts = sorted(token[1:].count(separator) for line in filled[:100] for token in line.split())
    fields = max(1, counts[len(counts) // 4]) if counts else 1
    blocks = []
    for number, line in enumerate(lines, 1):
        rows = [token.rsplit(separator, fields) for token in line.split()]
        if bad := next((row for row in rows if len(row) <= fields or not row[0]), None):
            raise Place(file, number).error(
                f"{shorten(separator.join(bad))} is not a word with its tag, as in "
                f"aspirin{separator}B-DRUG. Give every word the same fields."
            )
        if rows:
            blocks.append(Sentence([], list(zip(*rows, strict=True)), Place(file, number)))
    return read_rows(blocks, Place(file), options, notes)


def are_sentences_and_tags(lines: list[str]) -> bool:
    # Plain labels beside O are believed only on the sentence's own line.
    plain = "O" if _separator(lines) else None
    pairs = [(text, split_tags(tags)) for _, text, tags in _pairs(lines)]
    fitting = [
        tags
        for text, tags in pairs
        if len(tags) == len(words_for(text, len(tags)))
        and (all(map(is_tag, tags)) or plain in tags)
    ]
    several = sum(len(tags) > 1 for tags in fitting)  # in CoNLL, one tag follows the tab
    return 2 * len(fitting) > len(pairs) and 2 * several > len(fitting)


def _separator(lines: list[str]) -> str | None:
    top = [line for line in lines[:100] if line.strip()]
    marks = ("|||", "\t")
    return next((mark for mark in marks if 2 * sum(mark in line for line in top) > len(top)), None)


def _pairs(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The tags follow a tab or |||, or else stand on the next line."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if separator := _separator(lines):
        yield from ((number, *line.rstrip().rpartition(separator)[::2]) for number, line in filled)
    else:
        for (number, text), *below in batched(filled, 2, strict=False):
            yield number, text, below[0][1] if below else ""


def read_sentences_and_tags(
    lines: list[str], file: str, options: ReadOptions, notes: Notes
) -> list[Record]:
    sentences = [_sentence(text, tags, Place(file, at)) for at, text, tags in _pairs(lines)]
    return to_records(sentences, options, notes)


def read_parallel(
    words: list[str], tags: list[str], files: tuple[str, str], options: ReadOptions, notes: Notes
) -> list[Record]:
    """Line n of one file has the tags for line n of the other."""
    pairs = list(zip_longest(words, tags, fillvalue=""))
    sentences = [
        _sentence(text, line, Place(files[0], number), f" in {files[1]}")
        for number, (text, line) in enumerate(pairs, 1)
        if text.strip() or line.strip()
    ]
    if len(sentences) > 1 and all(len(sentence.words) == 1 for sentence in sentences):
        return read_conll(["\t".join(pair) for pair in pairs], files[0], options, notes)
    return to_records(sentences, options, notes)


def _sentence(text: str, line: str, place: Place, where: str = "") -> Sentence:
    tags = split_tags(line)
    words = words_for(text.strip(), len(tags))
    if len(words) != len(tags):
        raise place.error(
            f"there are {len(words)} words but {len(tags)} tags{where}. Give each word one."
        )
    return Sentence(words, [tags], place, text=text.strip())
