"""Batches of texts through a pipeline, in this process or in several, in order."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any

from nersmith.formats.texts import Text
from nersmith.prediction.processes import map_in_order
from nersmith.runtime.predictions import Page, Prediction, as_plain
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.words import in_groups

_BATCH_CHARACTERS, _COST_OF_A_TEXT = 110_000, 60
_NEAR_MISS_BIAS, _NEAR_MISS_DOUBT = 2.0, 0.3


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

    def __call__(self, pages: list[Page]) -> Tagged:
        if self.wants_docs:
            from spacy.tokens import DocBin

            with self.tagger.docs(pages) as docs:
                return Tagged([], DocBin(docs=docs).to_bytes())
        found = self.tagger.predictions(pages)
        tagged = Tagged(list(map(as_plain, pages, found, strict=True)))
        if self.wants_doubts:
            with self.tagger.changed(threshold=0, more_bias=_NEAR_MISS_BIAS):
                tagged.doubts = list(
                    map(_doubt, found, self.tagger.predictions(pages), strict=True)
                )
        return tagged


def _doubt(entities: list[Prediction], bolder: list[Prediction]) -> float:
    """The chance that the least certain entity is wrong, or that one was just missed."""
    doubts = [1 - entity.score for entity in entities if entity.score is not None]
    return max([0.0, *doubts, _NEAR_MISS_DOUBT * (len(bolder) > len(entities))])


def in_batches[Result](
    work: Callable[[list[Page]], Result], texts: Iterable[Text], processes: int
) -> Generator[tuple[list[Text], Result]]:
    batches = in_groups(texts, lambda text: len(text.text) + _COST_OF_A_TEXT, _BATCH_CHARACTERS)
    items = ((batch, [Page(text.text, text.boxes) for text in batch]) for batch in batches)
    return map_in_order(work, items, processes)
