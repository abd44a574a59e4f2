"""What the dev data decides once the network is trained."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from spacy.language import Language

from nersmith.docbin import make_doc, token_offsets
from nersmith.documents import Document
from nersmith.evaluation.judging import Judged, Prediction, judge
from nersmith.evaluation.scores import score
from nersmith.runtime.component import Recognizer
from nersmith.runtime.confidence import DEFAULT_WEIGHTS, probabilities
from nersmith.runtime.tagging import find_entities
from nersmith.runtime.words import Words, in_groups

_MOST_GROUPS = 25  # about 200,000 words
_BIASES = (-1.0, 1.0, -2.0, 2.0, 3.0)
_PULL = 2.0  # towards the default weights, so that a small dev set moves them little


class _Dev:
    """The dev data's tag scores, computed once and decoded under any settings."""

    def __init__(self, nlp: Language, recognizer: Recognizer, documents: list[Document]) -> None:
        self._recognizer, self._documents = recognizer, documents
        self._groups = []
        self._offsets = []
        for docs in islice(
            in_groups((make_doc(nlp, item) for item in documents), len), _MOST_GROUPS
        ):
            batch = [Words.of(doc) for doc in docs]
            self._groups.append((batch, recognizer.encoder.tag_scores(batch, nlp.vocab.strings)))
            for doc, words in zip(docs, batch, strict=True):
                self._offsets.append(
                    [side[words.positions].tolist() for side in token_offsets(doc)]
                )

    def decode(self, document_pass: bool, bias: float) -> tuple[list[Judged], np.ndarray]:
        """The results, and the evidence. A prediction's `score` is its row in the evidence."""
        strings, labels = self._recognizer.vocab.strings, self._recognizer.all_labels
        found = [
            find_entities(batch, scores.copy(), strings, document_pass=document_pass, bias=bias)
            for batch, scores in self._groups
        ]
        evidence = np.concatenate([group.evidence for group in found])
        rows = iter(range(len(evidence)))

        def results() -> Iterator[Judged]:
            by_text = (entities for group in found for entities in group.entities)
            for document, (starts, ends), entities in zip(
                self._documents, self._offsets, by_text, strict=False
            ):
                spans = (
                    (starts[first], ends[last - 1], labels[label])
                    for first, last, label in entities
                )
                numbered = [Prediction(*span, next(rows)) for span in spans]
                yield judge(
                    document, [p for p in numbered if p.label not in self._recognizer.muted]
                )

        return list(results()), evidence


def tune(nlp: Language, recognizer: Recognizer, documents: list[Document], free: list[str]) -> None:
    """Choose the bias and the `free` settings, and calibrate."""
    dev = _Dev(nlp, recognizer, documents)
    best = dev.decode(recognizer.document_pass, 0.0)
    best_f1 = score(best[0])["ents_f"]
    # A change must gain more than chance would, which is less the more entities there are.
    margin = 0.15 / np.sqrt(1 + score(best[0])["gold"])

    def adopt_if_better(document_pass: bool, bias: float, by: float) -> None:
        nonlocal best, best_f1
        trial = dev.decode(document_pass, bias)
        if (f1 := score(trial[0])["ents_f"]) > best_f1 + by:
            best, best_f1 = trial, f1
            recognizer.document_pass, recognizer.entity_bias = document_pass, bias

    if "document_pass" in free:
        adopt_if_better(False, 0.0, 0)
    for bias in _BIASES:
        adopt_if_better(recognizer.document_pass, bias, 0 if recognizer.entity_bias else margin)
    results, evidence = best
    outcomes = {
        found.score: judged.is_right(found) for judged in results for found in judged.predictions
    }
    rows = np.array(list(outcomes), dtype=int)
    right = np.array(list(outcomes.values()))
    recognizer.calibration = _fit(evidence[rows], right)
    # An entity is worth keeping if its probability is above half the F1. This stays short of that.
    threshold = round(0.4 * best_f1, 2)
    kept = right[probabilities(evidence[rows], recognizer.calibration) >= threshold]
    if "threshold" in free and 2 * kept.sum() > best_f1 * (len(kept) + score(results)["gold"]):
        recognizer.threshold = threshold


def _fit(evidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with steps short enough never to overshoot."""
    prior = np.array(DEFAULT_WEIGHTS)
    pull = _PULL * np.diag(1 + np.square(evidence).sum(axis=0) / max(1, len(evidence)))
    curvature = np.linalg.inv(evidence.T @ evidence / 4 + pull)
    weights = prior
    for _ in range(200):
        errors = probabilities(evidence, weights) - right
        weights = weights - curvature @ (evidence.T @ errors + pull @ (weights - prior))
    return weights.round(5)
