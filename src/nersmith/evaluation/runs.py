"""A pipeline's results on some documents under several settings, with the network run once."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any

from nersmith.data.documents import Document
from nersmith.evaluation.comparison import Comparison, compare, pages_for, predict
from nersmith.evaluation.leaks import Exposure, measure_leaks
from nersmith.evaluation.rules import rule_records
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recall import THRESHOLDS, RecallTable
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.redaction import Doubts, scan
from nersmith.runtime.stages import CHARACTERS_AT_ONCE
from nersmith.runtime.streaming import Tagger, page_size
from nersmith.runtime.terms import TermMatcher
from nersmith.runtime.words import in_groups

type Track = Callable[[list[Document], str], Iterable[Document]]
type Found = list[list[Prediction]]


class Runs:
    def __init__(
        self, tagger: Tagger, documents: list[Document], ignored: Collection[str], track: Track
    ) -> None:
        self._tagger, self._documents, self._ignored, self._track = (
            tagger,
            documents,
            ignored,
            track,
        )
        parts = list(tagger.components.values())
        has_ruler = (
            bool(parts) and isinstance(parts[-1], TermMatcher) and not parts[-1].needs_tokens
        )
        self._ruler: TermMatcher | None = parts.pop() if has_ruler else None
        self._recognizers = parts
        # A threshold only drops some of what our recognisers find, and our ruler is quick.
        self.has_thresholds = bool(parts) and all(isinstance(part, Recognizer) for part in parts)

    def as_it_is(self, *, with_rulers: bool = True) -> list[Comparison]:
        if self.has_thresholds and len(self._recognizers) == 1:
            return self.at(self._recognizers[0].threshold, with_rulers=with_rulers)
        return self.of(self._tagger.without(() if with_rulers else self._tagger.rulers))

    def at(self, threshold: float, *, with_rulers: bool = True) -> list[Comparison]:
        found = [
            [one for one in listed if (one.score or 0) >= threshold] for listed, _ in self._scanned
        ]
        if self._ruler and with_rulers:
            pairs = zip(found, self._matches, strict=True)
            found = [self._ruler.added_to(entities, *matches) for entities, matches in pairs]
        return self._compared(found)

    def of(self, tagger: Tagger) -> list[Comparison]:
        return self._compared(self._run(tagger))

    def leaks(self, results: list[Comparison]) -> tuple[RecallTable, list[Exposure]]:
        """What redaction would do. `results` are of the pipeline as it is."""
        pairs = zip(results, self._scanned, strict=True)
        return measure_leaks((one.document, one.found, doubts) for one, (_, doubts) in pairs)

    def rules(self, without: list[Comparison]) -> list[dict[str, Any]]:
        """`without` are the results without any rule."""
        if not self._ruler:
            return []
        return rule_records(self._ruler.patterns, [found for _, found in self._matches], without)

    @cached_property
    def _scanned(self) -> list[tuple[list[Prediction], list[Doubts]]]:
        tagger = self._tagger.without(self._tagger.rulers)
        pages = pages_for(tagger, self._track(self._documents, "Tagging"))
        with tagger.changed(threshold=0):
            groups = in_groups(pages, page_size, CHARACTERS_AT_ONCE)
            return [one for group in groups for one in scan(tagger, group, THRESHOLDS[-1])]

    @cached_property
    def _matches(self) -> list[tuple]:
        assert self._ruler
        pages = [item.page for item in self._documents]
        pairs = zip(pages, self._ruler.split(pages), strict=True)
        return [(words, self._ruler.matches(page.text, words)) for page, words in pairs]

    def _run(self, tagger: Tagger) -> Found:
        return [found for _, found in predict(tagger, self._track(self._documents, "Tagging"))]

    def _compared(self, found: Found) -> list[Comparison]:
        return [compare(*pair, self._ignored) for pair in zip(self._documents, found, strict=True)]
