"""How far to believe that a word which no term matched is outside."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from nersmith.data.documents import Document, Entity
from nersmith.runtime.document_pass import harmonise
from nersmith.runtime.words import Words

_DOUBT = 0.3  # of the rarest words
_HALF_DOUBT_COUNT = 10  # a word seen this often is doubted half as much


class WeakLabels:
    """Whoever made the list would have thought of a frequent entity."""

    def __init__(self, texts: Iterable[Words], stop_words: Collection[str]) -> None:
        counts = Counter(word.lower() for words in texts for word in words.strings)
        self._weights = {
            word: 1 - _DOUBT * _HALF_DOUBT_COUNT / (_HALF_DOUBT_COUNT + count)
            for word, count in counts.items()
            if word.isalpha() and word not in stop_words
        }

    def outside_weights(self, words: Words) -> np.ndarray:
        return np.array([self._weights.get(word.lower(), 1) for word in words.strings])


def with_abbreviations(document: Document, words: Words) -> Document:
    """Also label the short forms that the text defines for its matches."""
    labels = sorted({entity.label for entity in document.entities})
    matched = {
        (covered.start, covered.stop, labels.index(entity.label)): entity
        for entity in document.entities
        for covered in [words.covering(entity.start, entity.end)]
    }
    entities = [
        matched.get((first, last, label))
        or Entity(int(words.starts[first]), int(words.ends[last - 1]), labels[label])
        for first, last, label in harmonise(list(matched), words.strings, ())
    ]
    return replace(document, entities=entities)
