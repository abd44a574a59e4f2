"""Tagged words to records, for every format that has a tag a word."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import regex

from nersmith.data.documents import Box, PartialLabel
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, Span
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.boxes import read_box
from nersmith.formats.schemas.tags import PREFIXED, TagScheme
from nersmith.runtime.token_rules import UNSPACED_SCRIPTS, any_of

BY_CHARACTER = regex.compile(any_of(*UNSPACED_SCRIPTS, "Hangul"))  # scripts that are tagged so
_UNSPACED_LETTER = regex.compile(any_of(*UNSPACED_SCRIPTS))
_UNSPACED = regex.compile(rf"{any_of(*UNSPACED_SCRIPTS)}|[\u3001-\u303f\u30fb\u30fc\uff01-\uff65]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z-]+)?:(?=.)|simple:(?=.)")


@dataclass(slots=True)
class Sentence:
    words: Sequence[str]
    layers: Sequence[Sequence[str]]  # each has a tag for every word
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
    sentences: list[Sentence], options: ReadOptions, notes: Notes, *, tags_called: str = "tags"
) -> list[Record]:
    if not sentences:
        return []
    file = sentences[0].place.at(0)
    _strip_language(sentences, notes)
    schemes = _schemes(sentences, options, tags_called)
    if any(_is_stacked(tag) for scheme in schemes for tag in scheme.labelled):
        _unstack(sentences)
        schemes = _schemes(sentences, options, tags_called)
    if options.needs_labels and not options.tag_column:
        schemes[0].refuse_grammar(file)
    documents = ([one] for one in sentences) if options.by_sentence else _documents(sentences)
    return [_record(document, schemes, options) for document in documents]


def _schemes(sentences: list[Sentence], options: ReadOptions, called: str) -> list[TagScheme]:
    layers = zip(*(sentence.layers for sentence in sentences), strict=True)
    return [TagScheme(chain(*tags), options.tag_names, called=called) for tags in layers]


def _is_stacked(tag: str) -> bool:
    """As in I-ORG|B-LOC, where a word is in two entities."""
    return "|" in tag and all(map(PREFIXED.fullmatch, tag.split("|")))


def _unstack(sentences: list[Sentence]) -> None:
    tags = {tag for sentence in sentences for layer in sentence.layers for tag in layer}
    parts = {tag: tag.split("|") if _is_stacked(tag) else [tag] for tag in tags}
    depths = range(max(map(len, parts.values())))
    for sentence in sentences:
        sentence.layers = [
            [parts[tag][depth] if depth < len(parts[tag]) else "O" for tag in layer]
            for layer in sentence.layers
            for depth in depths
        ]


def _strip_language(sentences: list[Sentence], notes: Notes) -> None:
    """WikiANN writes a code such as en: before every word."""
    if all(_LANGUAGE.match(word) for sentence in sentences for word in sentence.words):
        for sentence in sentences:
            if sentence.words:
                sentence.words = [word.partition(":")[2] for word in sentence.words]
                notes.left("the language code before each word", sentence.place.file)


def _documents(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    for number, neighbours in groupby(sentences, lambda sentence: sentence.document):
        if number is None:
            yield from ([sentence] for sentence in neighbours)
        else:
            yield list(neighbours)


def _record(sentences: list[Sentence], schemes: list[TagScheme], options: ReadOptions) -> Record:
    head = sentences[0]
    record = Record("", head.place, fields=head.fields, group=head.group, tokenized=True)
    parts: list[str] = []
    length = 0
    for sentence in sentences:
        words = sentence.words
        text, starts = " ".join(words), list[int]()
        # Many sentences have nothing that needs to know where its words are.
        if options.by_sentence or not _is_plain(sentence, text):
            text, starts = lay_out(words, sentence.text)
        if parts and not _UNSPACED.match(parts[-1][-1:]):
            parts.append(" ")
            length += 1
        for scheme, tags in zip(schemes, sentence.layers, strict=True) if starts else ():
            for first, last, label in scheme.runs(tags, sentence.place_of):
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
            record.tags = sentence.layers[0]
        parts.append(text)
        length += len(text)
    record.text = "".join(parts)
    return record


def _is_plain(sentence: Sentence, joined: str) -> bool:
    """Whether it is just its words with spaces between them, and all are outside."""
    words, layers = sentence.words, sentence.layers
    if sentence.boxes or sentence.text is not None or len(layers) > 1:
        return False
    return layers[0].count("O") == len(words) and joined.isascii() and len(joined) >= 2 * len(words)


def lay_out(words: Sequence[str], text: str | None) -> tuple[str, list[int]]:
    """A text and where each word starts: the file's own text, if that is exactly those words."""
    return (None if text is None else _as_written(words, text)) or _joined(words)


def _as_written(words: Sequence[str], text: str) -> tuple[str, list[int]] | None:
    starts, position = [], 0
    for word in words:
        start = text.find(word, position)
        if start < 0 or text[position:start].strip():
            return None
        starts.append(start)
        position = start + len(word)
    return None if text[position:].strip() else (text, starts)


def _joined(words: Sequence[str]) -> tuple[str, list[int]]:
    text = " ".join(words)
    # Where each character has a row, so has each space.
    if len(text) < 2 * len(words) and ("" in words or " " in words) and max(map(len, words)) == 1:
        return "".join(word or " " for word in words), list(range(len(words)))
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
