"""The spaCy component, as far as tagging goes."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from .decoder import FORBIDDEN, best_entities
from .document_pass import harmonise
from .encoder import GRAPH, PIECES, TABLES, Encoder
from .words import Words

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
FILES = (MANIFEST, GRAPH, TABLES, PIECES)
FACTORY_META: dict[str, Any] = {
    "assigns": ["doc.ents", "token.ent_iob", "token.ent_type"],
    "default_score_weights": {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
}
_LONGEST_TEXT = 2**30 - 1  # what spaCy's tokenizer can index


class Recognizer(Pipe):
    file_names: tuple[str, ...] = FILES

    def __init__(self, nlp: Language, name: str, *, document_pass: bool) -> None:
        self.vocab = nlp.vocab
        self.name = name
        self.document_pass = document_pass
        self.scorer: Callable[[Iterable[Example]], dict[str, Any]] = get_ner_prf
        self._labels: tuple[str, ...] = ()
        self._encoder: Encoder | None = None
        # spaCy's default limit guards the memory of its own recogniser; ours stays flat.
        nlp.max_length = _LONGEST_TEXT

    @property
    def labels(self) -> tuple[str, ...]:
        return self._labels

    @property
    def encoder(self) -> Encoder:
        if self._encoder is None:
            raise ValueError(f"'{self.name}' has no weights: train it, or load a trained model.")
        return self._encoder

    def __call__(self, doc: Doc) -> Doc:
        self._tag(doc, Words.of(doc))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                batch = [Words.of(doc) for doc in docs]
                self.encoder.prepare(batch, self.vocab.strings)
                for doc, words in zip(docs, batch, strict=True):
                    self._tag(doc, words)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _tag(self, doc: Doc, words: Words) -> None:
        if not len(words.orths):
            doc.set_ents(list(doc.ents))
            return
        scores = self.encoder.tag_scores(words, doc.vocab.strings)
        preset = doc.to_array(ENT_IOB) % 2  # B or I: an entity, or a blocked token
        taken = preset[words.positions].nonzero()[0]
        scores[taken, 1:] = FORBIDDEN
        entities = best_entities(scores)
        if self.document_pass and entities:
            entities = harmonise(entities, words.orths.tolist(), taken.tolist(), doc.vocab.strings)
        positions = words.positions.tolist()
        spans = [
            Span(doc, positions[start], positions[end - 1] + 1, self._labels[label])
            for start, end, label in entities
        ]
        blocked = []
        if preset.any():
            blocked = [doc[i : i + 1] for i in preset.nonzero()[0].tolist() if not doc[i].ent_type]
            # A preset space token between two words of a new entity would overlap it.
            spans = [span for span in spans if not preset[span.start : span.end].any()]
            spans += doc.ents
        doc.set_ents(spans, blocked=blocked)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples)

    def to_files(self) -> dict[str, bytes]:
        manifest = {"format": FORMAT_VERSION, "labels": self._labels}
        return {**self.encoder.files, MANIFEST: json.dumps(manifest).encode()}

    def from_files(self, files: dict[str, bytes]) -> None:
        manifest = json.loads(files[MANIFEST])
        if manifest["format"] > FORMAT_VERSION:
            raise ValueError(
                f"The model has format {manifest['format']} and this code reads up to "
                f"{FORMAT_VERSION}: upgrade nersmith."
            )
        self._labels = tuple(manifest["labels"])
        if GRAPH in files:
            self._encoder = Encoder({name: files[name] for name in FILES if name in files})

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
