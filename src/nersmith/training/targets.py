"""What the loss knows of each word: the set of tags allowed, and a weight."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from nersmith.data.documents import Document, Entity, SoftLabels
from nersmith.runtime.predictions import by_depth
from nersmith.runtime.settings import Settings
from nersmith.runtime.stages import CHARACTERS_AT_ONCE
from nersmith.runtime.tags import tag_names, tags_of
from nersmith.runtime.words import Batch, Words, in_groups
from nersmith.terms.weak import WeakLabels, with_abbreviations

OUTSIDE = 0
_ARRAYS = ("tag_sets", "weights", "box_features", "states", "taught")
_FULL_STOPS, _UNSPACED_FULL_STOPS = frozenset(".!?"), frozenset("。！？")

type Mention = tuple[int, int, str]  # first word, the word after the last, label


class Source(Enum):
    """What labelled a text."""

    ANNOTATIONS, TERMS, TEACHER = range(3)

    @staticmethod
    def of(documents: Sequence[Document]) -> Source:
        """That of most of the text."""
        sizes: Counter[Source] = Counter()
        for item in documents:
            by_model = Source.TEACHER if item.soft_labels else Source.ANNOTATIONS
            sizes[Source.TERMS if item.weak else by_model] += len(item.text)
        return max(Source, key=sizes.__getitem__)


@dataclass(slots=True)
class Target:
    """A text or a part of one. Each array has a row for each word."""

    words: Words
    tag_sets: np.ndarray  # words x layers, indices into a TagSets
    weights: np.ndarray  # words x layers
    box_features: np.ndarray | None = None
    states: np.ndarray | None = None  # of a frozen encoder
    taught: np.ndarray | None = None  # words x layers x tags, a teacher's probabilities
    mentions: list[Mention] = field(default_factory=list)  # the outermost entities

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, part: slice) -> Target:
        """Without the mentions."""
        arrays = (getattr(self, name) for name in _ARRAYS)
        return Target(self.words[part], *(None if one is None else one[part] for one in arrays))  # type: ignore[arg-type]

    def passages(self, least: int) -> Iterator[Target]:
        """Parts of `least` words or more, cut outside entities, at a sentence's end if possible."""
        if len(self) < 2 * least or not least:
            yield self
            return
        words, is_free = self.words, np.ones(len(self), dtype=bool)
        for first, last, _ in self.mentions:
            is_free[first + 1 : last] = False
        starts_sentence = words.line_starts.tolist()
        for at, word in enumerate(words.strings[:-1], 1):
            if word in _UNSPACED_FULL_STOPS or (word in _FULL_STOPS and words.spaces[at]):
                starts_sentence[at] = True
        start, mentions = 0, self.mentions[::-1]
        for at in [*is_free[: -least // 2].nonzero()[0].tolist(), len(self)]:
            if at == len(self) or at - start >= (least if starts_sentence[at] else 3 * least):
                passage = self[start:at]
                while mentions and mentions[-1][0] < at:
                    first, last, label = mentions.pop()
                    passage.mentions.append((first - start, last - start, label))
                yield passage
                start = at


def joined(passages: Sequence[Sequence[Target]]) -> tuple[Target, list[int]]:
    """Passages, each in parts, laid out as a `Batch`; and that batch's edges."""
    edge = Batch.of([passages[0][0].words[:0]]).words[:1]
    parts = [None, *(part for passage in passages for part in (*passage, None))]

    def column(name: str, filler: float) -> np.ndarray | None:
        arrays = [None if part is None else getattr(part, name) for part in parts]
        if (model := next((array for array in arrays if array is not None), None)) is None:
            return None
        blank = np.full((1, *model.shape[1:]), filler, dtype=model.dtype)
        return np.concatenate(
            [
                array
                if array is not None
                else blank
                if part is None
                else blank.repeat(len(part), 0)
                for part, array in zip(parts, arrays, strict=True)
            ]
        )

    words = Words.joined([edge if part is None else part.words for part in parts])
    target = Target(words, *(column(name, name == "weights") for name in _ARRAYS))  # type: ignore[arg-type]
    return target, np.cumsum([0, *(1 + sum(map(len, passage)) for passage in passages)]).tolist()


def in_rows(array: np.ndarray, window: int, filler: float = 0) -> np.ndarray:
    """From words x ..., to rows x window x ..."""
    padding = np.full((-len(array) % window, *array.shape[1:]), filler, dtype=array.dtype)
    return np.concatenate([array, padding]).reshape(-1, window, *array.shape[1:])


class TagSets:
    """Numbers each distinct set of allowed tags, so that a word stores one integer."""

    def __init__(self) -> None:
        self._indices: dict[tuple[str, ...], int] = {("O",): OUTSIDE}
        self._matrix = np.zeros((0, 0), dtype=bool)

    def index(self, *tags: str) -> int:
        return self._indices.setdefault(tags, len(self._indices))

    def matrix(self, labels: Sequence[str]) -> np.ndarray:
        """Sets x tags, true where the set allows the tag."""
        names = tag_names(labels)
        if self._matrix.shape != (len(self._indices), len(names)):
            self._matrix = np.array([[name in tags for name in names] for tags in self._indices])
        return self._matrix


def labels_in(documents: Sequence[Document]) -> set[str]:
    """Of entities, and those that partial labels allow."""
    return {
        *(entity.label for item in documents for entity in (*item.entities, *item.nested)),
        *(
            tag[2:]
            for item in documents
            for partial in item.partial_labels
            for tag in partial.tags or ()
            if tag != "O"
        ),
    }


def make_targets(
    documents: Sequence[Document],
    settings: Settings,
    tag_sets: TagSets,
    stop_words: Collection[str],
) -> list[Target]:
    assert settings.splitter
    texts = []
    for group in in_groups(documents, lambda item: len(item.text), CHARACTERS_AT_ONCE):
        batch = settings.splitter([item.page for item in group])
        texts += [batch.words[rows] for rows in batch.rows]
    pairs = list(zip(documents, texts, strict=True))
    weak = WeakLabels((words for item, words in pairs if item.weak), stop_words)
    return [
        _target(
            with_abbreviations(item, words), words, weak.outside_weights(words), settings, tag_sets
        )
        if item.weak
        else _target(item, words, 1.0, settings, tag_sets)
        for item, words in pairs
    ]


def _target(
    document: Document,
    words: Words,
    outside_weights: np.ndarray | float,
    settings: Settings,
    tag_sets: TagSets,
) -> Target:
    """`outside_weights` is how sure it is that a word with no annotation is outside."""
    labels, nested = settings.labels, settings.nested
    sets = np.full((len(words), 1 + nested), OUTSIDE, dtype=np.int32)
    weights = np.ones(sets.shape, dtype=np.float32)
    weights[:, 0] = outside_weights
    for partial in document.partial_labels:
        covered = words.covering(partial.start, partial.end)
        weights[covered] = partial.weight
        if partial.tags is not None:
            sets[covered, 0] = tag_sets.index(*partial.tags)
    is_boundary = words.is_boundary

    def mark(entities: Sequence[Entity], layer: int) -> Iterator[Mention]:
        """One whose edge is inside a word cannot be learnt, and its words are left open."""
        for start, end, label in entities:
            first, last, _ = (covered := words.covering(start, end)).indices(len(words))
            fits = first < last and start <= words.starts[first] and words.ends[last - 1] <= end
            weights[covered, layer] = fits = fits and not is_boundary[covered].any()
            if fits:
                sets[covered, layer] = list(map(tag_sets.index, tags_of(label, last - first)))
                yield first, last, label

    mentions = list(mark(document.entities, 0))
    if nested:  # the inner layer is read only within an entity, so it need learn nothing elsewhere
        weights[:, 1] = 0
        for first, last, _ in mentions:
            weights[first:last, 1] = last - first > 1
        list(mark(by_depth(sorted(document.nested, key=lambda e: (e.start, -e.end)))[0], 1))
    sets[is_boundary], weights[is_boundary] = OUTSIDE, 1
    taught = document.soft_labels and _taught(document.soft_labels, words, labels, 1 + nested)
    return Target(words, sets, weights, taught=taught, mentions=mentions)


def _taught(soft: SoftLabels, words: Words, labels: Sequence[str], layers: int) -> np.ndarray:
    """For the outer layer, at the words that the teacher also had."""
    names = tag_names(labels)
    taught = np.zeros((len(words), layers, len(names)), dtype=np.float16)
    own, theirs = (
        starts << 32 | ends
        for starts, ends in ((words.starts, words.ends), soft.offsets.T.astype(np.int64))
    )
    _, rows, their_rows = np.intersect1d(own, theirs, return_indices=True)
    for column, name in enumerate(tag_names(soft.labels)):
        if name in names:
            taught[rows, 0, names.index(name)] = soft.probabilities[their_rows, column]
    return taught
