"""Examples for `spacy train`, read once and cut into passages that shuffle well."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import LOWER, ORTH, SPACY
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokens import Doc
from spacy.training import Example

from nersmith.data.docbin import annotate, covering, read_docbin, token_offsets
from nersmith.data.documents import Document
from nersmith.runtime.component import Recognizer
from nersmith.runtime.extras import set_extras
from nersmith.runtime.words import Words
from nersmith.terms.weak import refine
from nersmith.training.refusals import as_config_error

_FULL_STOPS = np.array([StringStore()[mark] for mark in ".!?"], dtype=np.uint64)
_UNSPACED_FULL_STOPS = np.array([StringStore()[mark] for mark in "。！？"], dtype=np.uint64)

# spaCy builds a reader anew for initialising and for training, and calls it for each evaluation.
_examples: WeakKeyDictionary[Language, dict[tuple, list[Example]]] = WeakKeyDictionary()


class CorpusReader:
    def __init__(self, path: Path, *, passage_words: int) -> None:
        self._path, self._passage_words = path, passage_words
        self._for_training = passage_words > 0

    def __call__(self, nlp: Language) -> list[Example]:
        known = _examples.setdefault(nlp, {})
        changed = self._path.stat().st_mtime_ns if self._path.exists() else None
        key = (self._path, changed, self._passage_words)
        if key not in known:
            with as_config_error():
                known[key] = list(self._read(nlp))
        return known[key]

    def _read(self, nlp: Language) -> Iterator[Example]:
        documents = read_docbin(self._path)
        # Our recogniser learns only from the words of a predicted Doc, so one Doc can be both.
        may_share = self._for_training and all(isinstance(p, Recognizer) for _, p in nlp.pipeline)
        counts: Counter[int] = Counter()
        for document in documents:
            if document.weak and self._for_training:
                counts.update(nlp.make_doc(document.text).to_array(LOWER).tolist())
        for document in documents:
            if document.weak and self._for_training:
                document = refine(nlp.make_doc(document.text), document, counts)
            passages = [document]
            if self._passage_words:
                cuts = _cuts(nlp.make_doc(document.text), document, self._passage_words)
                passages = list(_passages(document, cuts)) if cuts else passages
            for passage in passages:
                yield _example(nlp, passage, may_share=may_share)


def _example(nlp: Language, passage: Document, *, may_share: bool) -> Example:
    # A Doc from the tokenizer keeps room to grow, which nearly doubles its size.
    orths, spaces = nlp.make_doc(passage.text).to_array([ORTH, SPACY]).T
    tokens = {"words": orths.tolist(), "spaces": spaces.astype(bool).tolist()}
    reference = annotate(Doc(nlp.vocab, **tokens), passage)
    if may_share and not reference.spans:  # those would be copied at each step
        return Example(reference, reference)
    predicted = Doc(nlp.vocab, **tokens)
    if passage.boxes:
        set_extras(predicted, boxes=passage.boxes)
    return Example(predicted, reference)


def _cuts(doc: Doc, document: Document, least: int) -> list[int]:
    """Character offsets at which to cut: at a sentence's end if possible, never in an entity."""
    if len(doc) < 2 * least:
        return []
    words = Words.of(doc)
    offsets = tuple(side[words.positions] for side in token_offsets(doc))
    outside = np.ones(len(words.orths), dtype=bool)
    for entity in document.entities:
        covered = covering(offsets, entity.start, entity.end)
        outside[covered.start + 1 : covered.stop] = False
    previous = np.roll(words.orths, 1)
    sentence_start = (
        (np.isin(previous, _FULL_STOPS) & (offsets[0] > np.roll(offsets[1], 1)))
        | np.isin(previous, _UNSPACED_FULL_STOPS)
        | words.line_starts
    )
    cuts, last = [], 0
    for word in outside[: -least // 2].nonzero()[0].tolist():
        if word - last >= (least if sentence_start[word] else 3 * least):
            cuts.append(int(offsets[0][word]))
            last = word
    return cuts


def _passages(document: Document, cuts: list[int]) -> Iterator[Document]:
    edges = [0, *cuts, len(document.text)]
    passages = [Document(document.text[start:end]) for start, end in pairwise(edges)]
    for name in ("entities", "partial_labels", "boxes"):
        for item in getattr(document, name):
            for index in range(bisect_right(edges, item.start) - 1, bisect_left(edges, item.end)):
                start, end = edges[index], edges[index + 1]
                getattr(passages[index], name).append(
                    item._replace(
                        start=max(item.start, start) - start, end=min(item.end, end) - start
                    )
                )
    return iter(passages)
