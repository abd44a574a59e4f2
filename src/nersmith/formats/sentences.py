"""Tagged words to records, for every format that has a tag a word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import regex

from nersmith.data.documents import Box, PartialLabel
from nersmith.data.records import Place, Record, Span
from nersmith.formats.boxes import read_box
from nersmith.formats.options import ReadOptions
from nersmith.formats.tags import TagScheme
from nersmith.runtime.token_rules import UNSPACED_SCRIPTS, any_of

_UNSPACED_LETTER = regex.compile(any_of(*UNSPACED_SCRIPTS))
_UNSPACED = regex.compile(rf"{any_of(*UNSPACED_SCRIPTS)}|[\u3001-\u303f\u30fb\u30fc\uff01-\uff65]")


@dataclass(slots=True)
class Sentence:
    words: Sequence[str]
    tags: Sequence[str]
    place: Place
    lines: Sequence[int] = ()  # of each word, where a word has a line
    boxes: Sequence[Sequence[Any]] = ()
    page_size: tuple[Any, Any] | None = None
    text: str | None = None  # with its true spacing, where the file gives it
    document: int | None = None  # neighbours with the same number become one record
    fields: Mapping[str, Any] = field(default_factory=dict)
    group: str | None = None

    def place_of(self, word: int) -> Place:
        return self.place.at(self.lines[word]) if self.lines else self.place


def to_records(
    sentences: list[Sentence], options: ReadOptions, *, tags_called: str = "tags"
) -> list[Record]:
    tags = chain.from_iterable(sentence.tags for sentence in sentences)
    scheme = TagScheme(tags, options.tag_names, called=tags_called)
    documents = ([one] for one in sentences) if options.by_sentence else _documents(sentences)
    return [_record(document, scheme, options) for document in documents]


def _documents(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    for number, neighbours in groupby(sentences, lambda sentence: sentence.document):
        if number is None:
            yield from ([sentence] for sentence in neighbours)
        else:
            yield list(neighbours)


def _record(sentences: list[Sentence], scheme: TagScheme, options: ReadOptions) -> Record:
    head = sentences[0]
    record = Record("", head.place, fields=head.fields, group=head.group)
    parts: list[str] = []
    length = 0
    for sentence in sentences:
        words = sentence.words
        text, starts = _as_written(sentence) or _joined(words)
        if parts and not _UNSPACED.match(parts[-1][-1:]):
            parts.append(" ")
            length += 1
        for first, last, label in scheme.runs(sentence.tags, sentence.place_of):
            start, end = length + starts[first], length + starts[last] + len(words[last])
            if label:
                line = sentence.lines[first] if sentence.lines else 0
                record.spans.append(Span(start, end, label, line=line))
            else:
                record.partial_labels.append(PartialLabel(start, end))
        for index, corners in enumerate(sentence.boxes):
            start = length + starts[index]
            box = read_box(
                corners, sentence.page_size or options.page_size, sentence.place_of(index)
            )
            record.boxes.append(Box(start, start + len(words[index]), *box))
        if options.by_sentence:
            record.words = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
            record.tags = sentence.tags
        parts.append(text)
        length += len(text)
    record.text = "".join(parts)
    return record


def _as_written(sentence: Sentence) -> tuple[str, list[int]] | None:
    """The file's own text and where each word starts, if the text is exactly those words."""
    if sentence.text is None:
        return None
    starts, position = [], 0
    for word in sentence.words:
        start = sentence.text.find(word, position)
        if start < 0 or sentence.text[position:start].strip():
            return None
        starts.append(start)
        position = start + len(word)
    return None if sentence.text[position:].strip() else (sentence.text, starts)


def _joined(words: Sequence[str]) -> tuple[str, list[int]]:
    text = " ".join(words)
    if text.isascii() or not _UNSPACED_LETTER.search(text):
        return text, list(accumulate([len(word) + 1 for word in words], initial=0))
    spaced = [word + " " * space for word, space in zip(words, _spaces(words), strict=True)]
    return "".join(spaced), list(accumulate(map(len, spaced), initial=0))


def _spaces(words: Sequence[str]) -> Iterable[bool]:
    """Whether a space follows each word, where some are in a script that is written without."""
    unspaced = sum(bool(_UNSPACED_LETTER.search(word)) for word in words)
    mostly_unspaced = (
        2 * unspaced > sum(len(word) > 1 and word.isascii() for word in words) + unspaced
    )
    for word, following in pairwise(words):
        touching = word[-1:], following[:1]
        if mostly_unspaced:  # only foreign words are set apart, and not if spelt a letter a line
            foreign = all(side.isalnum() and not _UNSPACED.match(side) for side in touching)
            yield foreign and len(word) + len(following) > 2
        else:
            yield not all(map(_UNSPACED.match, touching))
    yield False
