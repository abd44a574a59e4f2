"""Batches of texts through a pipeline, in this process or in several, in order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, DocBin

from nersmith.formats.texts import Text
from nersmith.model.folder import recognizers
from nersmith.prediction.processes import map_in_order
from nersmith.runtime.streaming import Tagger, entities_of

_BATCH_CHARACTERS, _BATCH_TEXTS = 200_000, 1_000
_NEAR_MISS_BIAS, _NEAR_MISS_DOUBT = 2.0, 0.3

type Input = list[tuple[str, Sequence[Any]]]


@dataclass
class Tagged:
    entities: list[list[dict[str, Any]]]
    docbin: bytes = b""
    doubts: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Work:
    tagger: Tagger
    wants_docs: bool = False
    wants_doubts: bool = False

    def __call__(self, texts: Input) -> Tagged:
        tagged = self.tagger.run(texts, self._convert)
        if self.wants_doubts:
            bolder = self._with_near_misses(texts)
            tagged.doubts = list(map(_doubt, tagged.entities, bolder, strict=False))
        return tagged

    def _convert(self, docs: list[Doc]) -> Tagged:
        return Tagged(
            list(map(entities_of, docs)), DocBin(docs=docs).to_bytes() if self.wants_docs else b""
        )

    def _with_near_misses(self, texts: Input) -> list[list[dict[str, Any]]]:
        settings = [(p, p.entity_bias, p.threshold) for p in recognizers(self.tagger.nlp).values()]
        try:
            for part, bias, _ in settings:
                part.entity_bias, part.threshold = bias + _NEAR_MISS_BIAS, 0
            return self.tagger.run(texts, self._convert).entities
        finally:
            for part, bias, threshold in settings:
                part.entity_bias, part.threshold = bias, threshold


def _doubt(entities: list[dict[str, Any]], bolder: list[dict[str, Any]]) -> float:
    """The chance that the least certain entity is wrong, or that one was just missed."""
    doubts = [1 - entity["score"] for entity in entities if entity["score"] is not None]
    return max([0.0, *doubts, _NEAR_MISS_DOUBT * (len(bolder) > len(entities))])


def tag_all(
    work: Work, texts: Iterable[Text], processes: int
) -> Iterator[tuple[list[Text], Tagged]]:
    return map_in_order(work, ((batch, _input(batch)) for batch in _batches(texts)), processes)


def _input(batch: list[Text]) -> Input:
    return [(text.text, text.boxes) for text in batch]


def _batches(texts: Iterable[Text]) -> Iterator[list[Text]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text.text)
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
