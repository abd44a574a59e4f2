"""Hide identifiers, at a recall that was measured on held-out annotations.

Entities alone leave some showing, since the decoder weighs a miss like a false hit. So a word is
also hidden if its probability of being inside any entity reaches a threshold.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from .crf import tag_probabilities
from .decoding import favoured
from .errors import TaggingError
from .predictions import Page, Prediction
from .recall import DEFAULT_RECALL, Choice, RecallTable
from .recognizer import Recognizer
from .settings import Settings
from .splitting import Splitter
from .stages import CHARACTERS_AT_ONCE
from .streaming import Tagger, as_pages, page_size
from .tags import by_label
from .token_rules import CHARACTER_BY_CHARACTER
from .words import Batch, in_groups

MASK = "█"
NO_TABLE = (
    "This model has no measured recall, since no annotated text was held out when it was trained. "
    "Give annotated texts that it has not seen with --dev, to `redact` or to training. "
    "A model that was taught from raw text has a model-teacher beside it, which can redact."
)
_FINE_WORDS = Splitter(whole_numbers=False, short_lines_end_items=False)  # as in formats 1 and 2
_WITHIN_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}]--{CHARACTER_BY_CHARACTER}]{{2}}", regex.VERSION1)
_SHORTEST_IN_ANY_CASE = 4


class Doubts(NamedTuple):
    """Words of one text that may be inside an entity."""

    starts: np.ndarray
    ends: np.ndarray
    chances: np.ndarray
    labels: np.ndarray  # the likeliest, by name


def doubts_in(
    batch: Batch, scores: np.ndarray, settings: Settings, least: float, labels: Collection[str] = ()
) -> list[Doubts]:
    """For each text, the words with that chance or more of having one of `labels`, or any."""
    names = np.array(settings.labels)
    wanted = np.isin(names, list(labels or settings.labels)) & ~np.isin(names, settings.muted)
    outer = favoured(np.split(scores, 1 + settings.nested, axis=1)[0], settings.entity_bias)
    probabilities = tag_probabilities(batch, outer)
    rows = (1 - probabilities[:, 0] >= least / 2).nonzero()[0]
    by_name = by_label(probabilities[rows]).sum(axis=2) * wanted
    chances = by_name.sum(axis=1)
    kept = chances >= least
    rows, words = rows[kept], batch.words
    columns = (
        words.starts[rows],
        words.ends[rows],
        chances[kept],
        names[by_name[kept].argmax(axis=1)],
    )
    cuts = rows.searchsorted(batch.edges[1:-1])
    return [Doubts(*parts) for parts in zip(*(np.split(one, cuts) for one in columns), strict=True)]


def scan(
    tagger: Tagger, pages: Sequence[Page], least: float, labels: Collection[str] = ()
) -> Iterator[tuple[list[Prediction], list[Doubts]]]:
    """For each page its entities, and each recogniser's doubts, with each network run once."""
    found: list[list[Prediction]] = [[] for _ in pages]
    doubts = []
    for stage in tagger.components.values():
        if isinstance(stage, Recognizer):
            batch = _FINE_WORDS(pages) if stage.needs_tokens else stage.split(pages)
            scores = stage.encoder.tag_scores(batch)
            doubts.append(doubts_in(batch, scores, stage.settings, least, labels))
            found = stage.annotate_words(batch, scores, found)
        elif not tagger.makes_docs:
            found = stage.annotate(pages, found)
    if tagger.makes_docs:
        found = tagger.predictions(pages)
    return ((entities, [listed[at] for listed in doubts]) for at, entities in enumerate(found))


def with_recurrences(text: str, entities: Iterable[Prediction]) -> list[tuple[int, int, str]]:
    """The entities, and each other place where one stands as whole words."""
    spans = {entity[:2]: entity.label for entity in entities}
    lowered = text.lower()
    phrases = {text[start:end]: label for (start, end), label in spans.items()}
    for phrase, label in phrases.items():
        # Lower case is longer for a few letters, and would then shift the offsets.
        any_case = len(phrase) >= _SHORTEST_IN_ANY_CASE and len(lowered) == len(text)
        within, wanted = (lowered, phrase.lower()) if any_case else (text, phrase)
        start = -1
        while (start := within.find(wanted, start + 1)) >= 0:
            edges = start, start + len(wanted)
            if edges not in spans and not any(
                at and _WITHIN_WORD.match(text, at - 1) for at in edges
            ):
                spans[edges] = label
    return [(*edges, label) for edges, label in spans.items()]


class Redactor:
    def __init__(
        self,
        tagger: Tagger,
        *,
        recall: float = DEFAULT_RECALL,
        mask: bool = False,
        labels: Collection[str] = (),
        table: RecallTable | None = None,
    ) -> None:
        """`labels` limits what is hidden. `table` stands in for the model's own."""
        labels = [labels] if isinstance(labels, str) else list(labels)
        if not 0 < recall < 1:
            raise TaggingError(f"--recall must be above 0 and below 1, not {recall}.")
        if unknown := sorted({*labels} - tagger.labels):
            known = ", ".join(sorted(tagger.labels))
            raise TaggingError(f"--labels names {unknown[0]}, but the model's labels are {known}.")
        ours = [part for part in tagger.components.values() if isinstance(part, Recognizer)]
        tables = [table] if table else [part.settings.recall for part in ours]
        if not tables or None in tables:
            raise TaggingError(NO_TABLE)
        choices = [one.choose(recall) for one in tables if one]
        self.choice: Choice = min(choices, key=lambda one: one.interval[0])  # the worst is told
        self._thresholds = [one.threshold for one in choices] * (len(ours) if table else 1)
        self._tagger, self._mask, self._labels = tagger, mask, labels

    def __call__(self, pages: Sequence[Page]) -> list[str]:
        results = scan(self._tagger, pages, min(self._thresholds, default=1), self._labels)
        return [
            self._redacted(page.text, *found) for page, found in zip(pages, results, strict=True)
        ]

    def redact(self, texts: Iterable[str | Page]) -> Iterator[str]:
        groups = in_groups(as_pages(texts), page_size, CHARACTERS_AT_ONCE)
        return (text for group in groups for text in self(group))

    def _redacted(self, text: str, entities: list[Prediction], doubts: list[Doubts]) -> str:
        wanted = (one for one in entities if not self._labels or one.label in self._labels)
        spans = [
            (start, -end, False, label) for start, end, label in with_recurrences(text, wanted)
        ]
        for (starts, ends, chances, labels), least in zip(doubts, self._thresholds, strict=True):
            kept = chances >= least
            words = zip(*(column[kept].tolist() for column in (starts, ends, labels)), strict=True)
            spans += [(start, -end, True, label) for start, end, label in words]
        hidden: list[list] = []  # start, end, label, and whether it is only doubted
        for start, minus_end, is_doubt, label in sorted(spans):
            last = hidden[-1] if hidden else None
            runs_on = (
                last
                and is_doubt
                and last[2:] == [label, True]
                and not text[last[1] : start].strip(" ")
            )
            if last and (start < last[1] or runs_on):
                last[1] = max(last[1], -minus_end)
            else:
                hidden.append([start, -minus_end, label, is_doubt])
        parts, done = [], 0
        for start, end, label, _ in hidden:
            parts += [text[done:start], MASK * (end - start) if self._mask else f"[{label}]"]
            done = end
        return "".join([*parts, text[done:]])
