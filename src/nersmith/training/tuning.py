"""What the dev data decides once the network is trained."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from spacy.language import Language

from nersmith.data.docbin import make_doc, token_offsets
from nersmith.data.documents import Document
from nersmith.evaluation.comparison import Comparison, Prediction, compare
from nersmith.evaluation.scores import Counts
from nersmith.runtime.component import Recognizer
from nersmith.runtime.confidence import DEFAULT_WEIGHTS, probabilities
from nersmith.runtime.tagging import find_entities
from nersmith.runtime.words import Words, in_groups

_MOST_GROUPS = 10  # about 200,000 words
_BIAS_STEP, _MOST_STEPS = 1.0, 6
_SETTLED = 1e-3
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

    def decode(self, document_pass: bool, bias: float) -> tuple[list[Comparison], np.ndarray]:
        """The results, and the evidence. A prediction's `score` is its row in the evidence."""
        strings, labels = self._recognizer.vocab.strings, self._recognizer.all_labels
        found = [
            find_entities(batch, scores.copy(), strings, document_pass=document_pass, bias=bias)
            for batch, scores in self._groups
        ]
        evidence = np.concatenate([group.evidence for group in found])
        rows = iter(range(len(evidence)))

        def results() -> Iterator[Comparison]:
            by_text = (entities for group in found for entities in group.entities)
            for document, (starts, ends), entities in zip(
                self._documents, self._offsets, by_text, strict=False
            ):
                spans = (
                    (starts[first], ends[last - 1], labels[label])
                    for first, last, label in entities
                )
                numbered = [Prediction(*span, next(rows)) for span in spans]
                yield compare(
                    document, [p for p in numbered if p.label not in self._recognizer.muted]
                )

        return list(results()), evidence


@dataclass(frozen=True)
class _Trial:
    document_pass: bool
    bias: float
    calibration: np.ndarray
    threshold: float
    f1: float
    gold: int


def tune(nlp: Language, recognizer: Recognizer, documents: list[Document], free: list[str]) -> None:
    """Choose the bias and the `free` settings, and calibrate."""
    dev = _Dev(nlp, recognizer, documents)

    def attempt(document_pass: bool, bias: float) -> _Trial:
        results, evidence = dev.decode(document_pass, bias)
        outcomes = {
            found.score: compared.is_right(found)
            for compared in results
            for found in compared.predictions
        }
        evidence = evidence[np.array(list(outcomes), dtype=int)]
        right, gold = np.array(list(outcomes.values())), sum(len(item.gold) for item in results)
        calibration = _fit(evidence, right)
        chances = probabilities(evidence, calibration)

        def f1(threshold: float) -> float:
            kept = right[chances >= threshold]
            return Counts(int(kept.sum()), len(kept), gold).scores()["f"]

        threshold = recognizer.threshold
        if "threshold" in free:
            # An entity is worth keeping if its probability is above half the F1. This stays short.
            threshold = max(0.0, round(float(0.45 * f1(0)), 2), key=f1)
        return _Trial(document_pass, bias, calibration, threshold, f1(threshold), gold)

    best = first = attempt(recognizer.document_pass, recognizer.entity_bias)
    # A change must gain more than chance would, which is less the more entities there are.
    enough = 0.15 / np.sqrt(1 + first.gold)
    if "document_pass" in free and (trial := attempt(False, first.bias)).f1 > first.f1:
        best = first = trial
    for step in (_BIAS_STEP, -_BIAS_STEP):
        for steps in range(1, _MOST_STEPS + 1):
            trial = attempt(first.document_pass, first.bias + steps * step)
            if trial.f1 < best.f1 - enough:
                break
            if trial.f1 > max(best.f1, first.f1 + enough):
                best = trial
    recognizer.document_pass, recognizer.entity_bias = best.document_pass, best.bias
    recognizer.calibration, recognizer.threshold = best.calibration, best.threshold


def _fit(evidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with steps short enough never to overshoot."""
    prior = np.pad(DEFAULT_WEIGHTS, (0, evidence.shape[1] - len(DEFAULT_WEIGHTS)))
    pull = _PULL * np.diag(1 + np.square(evidence).sum(axis=0) / max(1, len(evidence)))
    curvature = np.linalg.inv(evidence.T @ evidence / 4 + pull)
    weights = prior
    for _ in range(200):
        errors = probabilities(evidence, weights) - right
        step = curvature @ (evidence.T @ errors + pull @ (weights - prior))
        weights = weights - step
        if np.abs(step).max() < _SETTLED:
            break
    return weights.round(5)
