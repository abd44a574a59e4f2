"""Per word, the set of tags allowed and a weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.attrs import ORTH
from spacy.training import Example

from nersmith.data.docbin import covering, to_document, token_offsets
from nersmith.data.documents import Document, Entity
from nersmith.errors import NersmithError
from nersmith.runtime.decoder import tag_names
from nersmith.runtime.layout import box_features, boxes_at
from nersmith.runtime.words import Words

OUTSIDE = 0
MIXED_BOXES = "Some texts have word boxes and some have none. Give boxes for all, or for none."


@dataclass(frozen=True)
class Target:
    words: Words
    tag_sets: np.ndarray  # indices into a TagSets
    weights: np.ndarray
    entities: list[Entity]  # counted in words

    @cached_property
    def box_features(self) -> np.ndarray:
        if self.words.boxes is None:
            raise NersmithError(MIXED_BOXES)
        return box_features(self.words.boxes)


class TagSets:
    """Numbers each distinct set of allowed tags, so that a word stores one integer."""

    def __init__(self) -> None:
        self._indices: dict[tuple[str, ...], int] = {("O",): OUTSIDE}
        self._matrix = np.zeros((0, 0), dtype=bool)

    def index(self, *tags: str) -> int:
        return self._indices.setdefault(tags, len(self._indices))

    def labels(self) -> set[str]:
        return {tag[2:] for tags in self._indices for tag in tags if tag != "O"}

    def matrix(self, labels: tuple[str, ...]) -> np.ndarray:
        """Sets x tags, true where the set allows the tag."""
        names = tag_names(labels)
        if self._matrix.shape != (len(self._indices), len(names)):
            self._matrix = np.array([[name in tags for name in names] for tags in self._indices])
        return self._matrix


def make_target(example: Example, tag_sets: TagSets) -> Target:
    words, document = Words.of(example.predicted), to_document(example.reference)
    if words.boxes is None:  # spaCy's own reader leaves them off the predicted Doc
        words.boxes = boxes_at(example.predicted, words.positions, document.boxes)
    starts, ends = _offsets_in_reference(example, document)
    starts, ends = offsets = starts[words.positions], ends[words.positions]
    sets = np.full(len(starts), OUTSIDE, dtype=np.int32)
    weights = np.ones(len(starts), dtype=np.float32)
    for hint in document.partial_labels:
        covered = covering(offsets, hint.start, hint.end)
        weights[covered] = hint.weight
        if hint.tags is not None:
            sets[covered] = tag_sets.index(*hint.tags)
    entities = []
    for start, end, label in document.entities:
        covered = covering(offsets, start, end)
        size = covered.stop - covered.start
        on_edges = size > 0 and starts[covered.start] >= start and ends[covered.stop - 1] <= end
        weights[covered] = on_edges
        if on_edges:
            parts = "S" if size == 1 else f"B{'I' * (size - 2)}E"
            sets[covered] = [tag_sets.index(f"{part}-{label}") for part in parts]
            entities.append(Entity(int(covered.start), int(covered.stop), label))
    return Target(words, sets, weights, entities)


def _offsets_in_reference(example: Example, document: Document) -> tuple[np.ndarray, np.ndarray]:
    """Where the predicted Doc's tokens lie in the reference Doc's text."""
    if np.array_equal(example.predicted.to_array(ORTH), example.reference.to_array(ORTH)):
        return token_offsets(example.reference)
    if example.predicted.text.rstrip() != document.text.rstrip():
        raise NersmithError(
            "The two Docs of an Example differ in both tokens and text. "
            "Make it with Example(nlp.make_doc(reference.text), reference)."
        )
    return token_offsets(example.predicted)
