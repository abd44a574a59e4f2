"""What held-out annotations decide once a network is trained."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from nersmith.data.documents import Document
from nersmith.evaluation.comparison import compare
from nersmith.evaluation.leaks import measure_leaks
from nersmith.runtime.confidence import DEFAULT_WEIGHTS, probabilities
from nersmith.runtime.decoding import Decoded, decode, decode_inner
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recall import THRESHOLDS
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.redaction import doubts_in
from nersmith.runtime.settings import Settings
from nersmith.runtime.stages import CHARACTERS_AT_ONCE
from nersmith.runtime.words import Batch, in_groups
from nersmith.training.component import TrainableRecognizer

MOST_GROUPS = 10  # about 200,000 words
_BIAS_STEP, _MOST_STEPS = 1.0, 6
_SETTLED = 1e-3
_PULL = 2.0  # towards the default weights, so that a small dev set moves them little


@dataclass(frozen=True)
class HeldOut:
    """Texts with their tag scores, computed once by a network that did not learn from them."""

    documents: list[Document]
    batch: Batch
    scores: np.ndarray


def held_out(recognizer: TrainableRecognizer, documents: Sequence[Document]) -> Iterator[HeldOut]:
    for group in in_groups(documents, lambda item: len(item.text), CHARACTERS_AT_ONCE):
        batch = recognizer.split([item.page for item in group])
        yield HeldOut(group, batch, recognizer.encoder.tag_scores(batch))


@dataclass(frozen=True)
class _Layer:
    """One layer's spans in all groups: whether each is right, and how sure the model is of it."""

    decoded: list[Decoded]
    calibration: list[float]
    right: np.ndarray
    chances: np.ndarray


class _Tuner:
    def __init__(self, settings: Settings, groups: list[HeldOut], fixed: Collection[str]) -> None:
        self._settings, self._groups, self._fixed = settings, groups, fixed
        documents = (item for group in groups for item in group.documents)
        self.gold = sum(len(compare(item, []).gold) for item in documents)
        # A change must gain more than chance would, which is less the more entities there are.
        self.enough = 0.15 / np.sqrt(1 + self.gold)
        self._outer: dict[tuple[bool, float], _Layer] = {}

    def attempt(self, settings: Settings) -> tuple[float, Settings]:
        """The F1 with these biases and this document pass, once the rest is fitted to them."""
        if (key := (settings.document_pass, settings.entity_bias)) not in self._outer:
            self._outer[key] = self._layer(
                [
                    decode(group.batch, self._scores(group, 0), document_pass=key[0], bias=key[1])
                    for group in self._groups
                ]
            )
        layers = [self._outer[key]]
        if settings.nested:
            inner = [
                decode_inner(self._scores(group, 1), outer.spans, bias=settings.inner_bias)
                for group, outer in zip(self._groups, layers[0].decoded, strict=True)
            ]
            layers.append(self._layer(inner))
            settings = replace(settings, inner_calibration=layers[1].calibration)
        right = np.concatenate([layer.right for layer in layers])
        chances = np.concatenate([layer.chances for layer in layers])

        def f1(threshold: float) -> float:
            kept = right[chances >= threshold]
            return float(2 * kept.sum() / max(1, len(kept) + self.gold))

        threshold = settings.threshold
        if "threshold" not in self._fixed:
            # An entity raises F1 if its probability is above half the F1. We ask a little less,
            # since new text is seldom as like the training text as the held-out text is.
            threshold = round(0.45 * f1(0), 2)
            if f1(0) > f1(threshold) + self.enough:
                threshold = 0.0
        fitted = replace(settings, calibration=layers[0].calibration, threshold=threshold)
        return f1(threshold), fitted

    def _scores(self, group: HeldOut, layer: int) -> np.ndarray:
        return np.split(group.scores, 1 + self._settings.nested, axis=1)[layer]

    def _layer(self, decoded: list[Decoded]) -> _Layer:
        outcomes = np.concatenate(list(map(self._outcomes, self._groups, decoded, strict=True)))
        is_known = ~np.isnan(outcomes)
        evidence = np.concatenate([one.evidence for one in decoded])[is_known]
        weights = _fit(evidence, outcomes[is_known])
        return _Layer(
            decoded, weights.tolist(), outcomes[is_known], probabilities(evidence, weights)
        )

    def _outcomes(self, group: HeldOut, decoded: Decoded) -> np.ndarray:
        """1 for a right span, 0 for a wrong one, and NaN where the annotation leaves it open."""
        labels, words = self._settings.labels, group.batch.words
        firsts, lasts, indices = decoded.spans.T
        spans = zip(
            words.starts[firsts].tolist(), words.ends[lasts - 1].tolist(), indices, strict=True
        )
        counts = np.diff(firsts.searchsorted(group.batch.edges)).tolist()
        outcomes = []
        for document, count in zip(group.documents, counts, strict=True):
            found = [Prediction(start, end, labels[at]) for start, end, at in islice(spans, count)]
            compared = compare(document, found, self._settings.muted)
            scored = set(compared.predictions)
            outcomes += [compared.is_right(one) if one in scored else np.nan for one in found]
        return np.array(outcomes, dtype=float)


def tuned(settings: Settings, groups: list[HeldOut], fixed: Collection[str]) -> Settings:
    """With the biases chosen and the scores calibrated, and the settings not `fixed` chosen too."""
    tuner = _Tuner(settings, groups, fixed)
    best_f1, best = tuner.attempt(settings)
    if "document_pass" not in fixed:
        without = tuner.attempt(replace(settings, document_pass=False))
        best_f1, best = max((best_f1, best), without, key=lambda trial: trial[0])
    for name in ("entity_bias", "inner_bias")[: 1 + settings.nested]:
        first_f1, first = best_f1, best
        for step in (_BIAS_STEP, -_BIAS_STEP):
            for steps in range(1, _MOST_STEPS + 1):
                bias = {name: getattr(first, name) + steps * step}
                f1, trial = tuner.attempt(replace(first, **bias))
                if f1 < best_f1 - tuner.enough:
                    break
                if f1 > max(best_f1, first_f1 + tuner.enough):
                    best_f1, best = f1, trial
    return replace(best, recall=measure_leaks(_scanned(best, groups))[0])


def _scanned(settings: Settings, groups: list[HeldOut]) -> Iterator[tuple]:
    recognizer = Recognizer.around(None, settings)
    for group in groups:
        found = recognizer.annotate_words(group.batch, group.scores, [[] for _ in group.documents])
        doubts = doubts_in(group.batch, group.scores, settings, THRESHOLDS[-1])
        yield from zip(group.documents, found, ([one] for one in doubts), strict=True)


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
