"""The spaCy component, as far as tagging goes."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import srsly
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import get_ner_prf
from spacy.strings import StringStore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from .confidence import DEFAULT_WEIGHTS, probabilities
from .decoder import Entity
from .encoder import GRAPH, PIECES, TABLES, Encoder
from .extras import DOCUMENT, MODEL, add_extensions, add_findings, score_of
from .layout import NO_BOXES
from .tagging import find_entities
from .transformer import WINDOWS, TransformerEncoder
from .words import Words, in_groups

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
FILES = (MANIFEST, GRAPH, TABLES, PIECES, WINDOWS)
FACTORY_META: dict[str, Any] = {
    "assigns": ["doc.ents", "token.ent_iob", "token.ent_type"],
    "default_score_weights": {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
}
type _Scored = tuple[Span, tuple[float, bool]]  # its score, and whether the document pass made it
_LONGEST_TEXT = 2**30 - 1  # what spaCy's tokenizer can index


type Exported = Encoder | TransformerEncoder


class Scorer(Protocol):
    needs_boxes: bool

    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray: ...


def load_encoder(files: dict[str, bytes]) -> Exported:
    own = {name: files[name] for name in FILES[1:] if name in files}
    return TransformerEncoder(own) if WINDOWS in own else Encoder(own)


class Recognizer(Pipe):
    file_names: tuple[str, ...] = FILES

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        document_pass: bool,
        threshold: float,
        muted: Iterable[str],
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"The threshold is a probability from 0 to 1, not {threshold}.")
        self.vocab = nlp.vocab
        self.name = name
        self.document_pass = document_pass
        self.threshold = threshold
        self.muted = frozenset(muted)  # labels that the network knows, but another component sets
        self.entity_bias = 0.0  # added to every entity's score, to balance precision and recall
        self.calibration = np.array(DEFAULT_WEIGHTS)
        self.scorer: Callable[[Iterable[Example]], dict[str, Any]] = get_ner_prf
        self._labels: tuple[str, ...] = ()
        self._encoder: Exported | None = None
        # spaCy's default limit guards the memory of its own recogniser; ours stays flat.
        nlp.max_length = _LONGEST_TEXT
        add_extensions()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for label in self._labels if label not in self.muted)

    @property
    def all_labels(self) -> tuple[str, ...]:
        """In the order of the network's outputs."""
        return self._labels

    @property
    def needs_boxes(self) -> bool:
        return self.encoder.needs_boxes

    @property
    def encoder(self) -> Scorer:
        if self._encoder is None:
            raise ValueError(f"'{self.name}' has no weights: train it, or load a trained model.")
        return self._encoder

    def __call__(self, doc: Doc) -> Doc:
        self._tag([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                for group in in_groups(docs, len):
                    self._tag(group)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _tag(self, docs: list[Doc]) -> None:
        strings = docs[0].vocab.strings
        batch = [Words.of(doc) for doc in docs]
        if self.needs_boxes and any(words.boxes is None and len(words.orths) for words in batch):
            raise ValueError(NO_BOXES)
        scores = self.encoder.tag_scores(batch, strings)
        found = find_entities(
            batch, scores, strings, document_pass=self.document_pass, bias=self.entity_bias
        )
        chances = probabilities(found.evidence, self.calibration).round(4).tolist()
        verdicts = zip(chances, found.added, strict=True)
        for doc, words, entities in zip(docs, batch, found.entities, strict=True):
            self._annotate(doc, words, zip(entities, verdicts, strict=False))

    def _annotate(
        self, doc: Doc, words: Words, entities: Iterable[tuple[Entity, tuple[float, bool]]]
    ) -> None:
        positions = words.positions.tolist()
        scored = [
            (Span(doc, positions[start], positions[end - 1] + 1, self._labels[label]), verdict)
            for (start, end, label), verdict in entities
            if verdict[0] >= self.threshold and self._labels[label] not in self.muted
        ]
        earlier: list[Span] = []
        blocked = []
        # B or I: an entity, or a blocked token
        if words.has_tags and (preset := doc.to_array(ENT_IOB) % 2).any():
            blocked = [doc[i : i + 1] for i in preset.nonzero()[0].tolist() if not doc[i].ent_type]
            scored, earlier = _contest(doc, scored, preset)
        if scored:
            findings = [
                (span.start_char, span.end_char, span.label_, score, DOCUMENT if added else MODEL)
                for span, (score, added) in scored
            ]
            add_findings(doc, findings)
        doc.set_ents([span for span, _ in scored] + earlier, blocked=blocked)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples)

    def to_files(self) -> dict[str, bytes]:
        manifest = {
            "format": FORMAT_VERSION,
            "labels": self._labels,
            "entity_bias": self.entity_bias,
            "calibration": self.calibration.tolist(),
        }
        return {
            **(self._encoder.files if self._encoder else {}),
            MANIFEST: json.dumps(manifest).encode(),
        }

    def from_files(self, files: dict[str, bytes]) -> None:
        manifest = json.loads(files[MANIFEST])
        if manifest["format"] > FORMAT_VERSION:
            raise ValueError(
                f"The model has format {manifest['format']} and this code reads up to "
                f"{FORMAT_VERSION}: upgrade nersmith."
            )
        self._labels = tuple(manifest["labels"])
        self.entity_bias = manifest["entity_bias"]
        self.calibration = np.array(manifest["calibration"])
        self._encoder = load_encoder(files) if GRAPH in files else None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.to_files())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.from_files(srsly.msgpack_loads(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        files = self.to_files()
        for name in self.file_names:
            if name in files:
                Path(path, name).write_bytes(files[name])
            else:
                Path(path, name).unlink(missing_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        paths = [Path(path, name) for name in self.file_names]
        self.from_files({file.name: file.read_bytes() for file in paths if file.exists()})
        return self


def _contest(
    doc: Doc, scored: list[_Scored], preset: np.ndarray
) -> tuple[list[_Scored], list[Span]]:
    """The new entities and the earlier ones that remain. One without a score always does."""
    claims = preset.astype(float)
    for span in doc.ents:
        claims[span.start : span.end] = score_of(span) or 1
    winners = [
        (span, verdict)
        for span, verdict in scored
        if verdict[0] > claims[span.start : span.end].max()
    ]
    for span, _ in winners:
        claims[span.start : span.end] = -1
    return winners, [span for span in doc.ents if claims[span.start : span.end].min() >= 0]
