"""The recogniser: text to words, tag scores, and spans of characters. It needs no spaCy."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from .bilstm import TABLES, BiLSTMEncoder
from .boxes import NO_BOXES
from .confidence import probabilities
from .decoding import Decoded, decode, decode_inner
from .errors import TaggingError
from .frozen import FROZEN_FILES
from .predictions import DOCUMENT, MODEL, Page, Prediction, by_depth, in_order, with_inner
from .settings import MANIFEST, Settings
from .stages import Stage
from .transformer import GRAPH, PIECES, WINDOWS, TransformerEncoder
from .words import Batch

_ENCODER_FILES = (GRAPH, TABLES, PIECES, WINDOWS, *FROZEN_FILES)

type Exported = BiLSTMEncoder | TransformerEncoder


class Encoder(Protocol):
    needs_boxes: bool

    def tag_scores(self, batch: Batch) -> np.ndarray:
        """Words x tags."""


def load_encoder(files: dict[str, bytes]) -> Exported:
    own = {name: files[name] for name in _ENCODER_FILES if name in files}
    return TransformerEncoder(own) if WINDOWS in own else BiLSTMEncoder(own)


class Recognizer(Stage):
    file_names: tuple[str, ...] = (MANIFEST, *_ENCODER_FILES)

    def __init__(self, **overrides: Any) -> None:
        """`overrides` are among the settings that are OVERRIDABLE."""
        self.overrides = {name: value for name, value in overrides.items() if value is not None}
        self.settings = Settings(**self.overrides)
        self._exported: Exported | None = None
        if not 0 <= self.settings.threshold <= 1:
            raise TaggingError(f"The threshold is from 0 to 1, not {self.settings.threshold}.")

    @staticmethod
    def around(encoder: Any, settings: Settings) -> Recognizer:
        """With any `Encoder`; or with None, to decode scores that have been computed already."""
        recognizer = Recognizer()
        recognizer._exported, recognizer.settings = encoder, settings
        return recognizer

    @property
    def threshold(self) -> float:
        return self.settings.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self.change(threshold=value)

    @property
    def document_pass(self) -> bool:
        return self.settings.document_pass

    @document_pass.setter
    def document_pass(self, value: bool) -> None:
        self.change(document_pass=value)

    def change(self, **settings: Any) -> None:
        """For good: an override of one of them ends."""
        vars(self.settings).update(settings)
        self.overrides = {n: value for n, value in self.overrides.items() if n not in settings}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for label in self.settings.labels if label not in self.settings.muted)

    @property
    def needs_tokens(self) -> bool:
        return self.settings.splitter is None

    @property
    def needs_boxes(self) -> bool:
        return self.encoder.needs_boxes

    @property
    def encoder(self) -> Encoder:
        if self._exported is None:
            raise TaggingError("The recogniser has no weights: train it, or load a trained model.")
        return self._exported

    def split(self, pages: Sequence[Page]) -> Batch:
        if not self.needs_boxes:
            pages = [Page(page.text) if page.boxes else page for page in pages]
        elif any(not page.boxes and page.text.strip() for page in pages):
            raise TaggingError(NO_BOXES)
        assert self.settings.splitter is not None
        return self.settings.splitter(pages)

    def annotate(
        self, pages: Sequence[Page], earlier: Sequence[list[Prediction]]
    ) -> list[list[Prediction]]:
        batch = self.split(pages)
        return self.annotate_words(batch, self.encoder.tag_scores(batch), earlier)

    def annotate_words(
        self, batch: Batch, scores: np.ndarray, earlier: Sequence[list[Prediction]]
    ) -> list[list[Prediction]]:
        """An earlier entity without a score stays. One with a score gives way to a surer one."""
        settings = self.settings
        taken = sorted(set(_taken(batch, earlier))) if any(earlier) else []
        outer_scores, *inner_scores = np.split(scores, 1 + settings.nested, axis=1)
        outer = decode(
            batch,
            outer_scores,
            document_pass=settings.document_pass,
            bias=settings.entity_bias,
            taken=taken,
        )
        found = self._in_characters(batch, outer, settings.calibration)
        if inner_scores:
            inner = decode_inner(inner_scores[0], outer.spans, bias=settings.inner_bias)
            within = self._in_characters(batch, inner, settings.inner_calibration)
            found = [in_order(one + other) for one, other in zip(found, within, strict=True)]
        return [_contest(old, new) if old else new for old, new in zip(earlier, found, strict=True)]

    def _in_characters(
        self, batch: Batch, decoded: Decoded, calibration: list[float]
    ) -> list[list[Prediction]]:
        settings = self.settings
        firsts, lasts, labels = decoded.spans.T
        columns = (
            np.searchsorted(batch.edges, firsts) - 1,
            batch.words.starts[firsts],
            batch.words.ends[lasts - 1],
            labels,
            probabilities(decoded.evidence, np.array(calibration)).round(4),
            decoded.added,
        )
        by_text: list[list[Prediction]] = [[] for _ in batch.edges[1:]]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for text, start, end, index, score, added in rows:
            label = settings.labels[index]
            if score >= settings.threshold and label not in settings.muted:
                by_text[text].append(
                    Prediction(start, end, label, score, DOCUMENT if added else MODEL)
                )
        return by_text

    def to_files(self) -> dict[str, bytes]:
        weights = self._exported.files if self._exported else {}
        return {**weights, MANIFEST: self.settings.to_bytes()}

    def from_files(self, files: dict[str, bytes]) -> None:
        self.settings = Settings.from_bytes(files[MANIFEST])
        vars(self.settings).update(self.overrides)
        self._exported = load_encoder(files) if GRAPH in files else None


def _taken(batch: Batch, earlier: Sequence[list[Prediction]]) -> Iterator[int]:
    for rows, entities in zip(batch.rows, earlier, strict=True):
        if fixed := [entity for entity in entities if entity.score is None]:
            words = batch.words[rows]
            for entity in fixed:
                covered = words.covering(entity.start, entity.end)
                yield from range(rows.start + covered.start, rows.start + covered.stop)


def _contest(earlier: list[Prediction], new: list[Prediction]) -> list[Prediction]:
    (old_outer, old_inner), (new_outer, new_inner) = by_depth(earlier), by_depth(new)
    claims = np.zeros(max(found.end for found in (*earlier, *new)))
    for found in old_outer:
        claims[found.start : found.end] = 2 if found.score is None else found.score
    winners = [one for one in new_outer if (one.score or 0) >= claims[one.start : one.end].max()]
    for found in winners:
        claims[found.start : found.end] = -1
    kept = [one for one in old_outer if claims[one.start : one.end].min() >= 0]
    return in_order(with_inner(kept, old_inner) + with_inner(winners, new_inner))
