"""Likely annotation mistakes: where a model, or the same phrase elsewhere, says otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nersmith.data.documents import Document, Entity, fingerprint
from nersmith.evaluation.comparison import Comparison, is_open
from nersmith.evaluation.mistakes import find_mistakes
from nersmith.runtime.terms import TermMatcher

KINDS = ("not annotated", "other label", "other boundary", "not an entity")
_MODEL_VOTES = 2  # the model's opinion weighs as much as this many other occurrences
_TRUST = 0.6  # where the two differ, even a sure model is often the one that is wrong
_UNSCORED = 0.6  # what is believed of a prediction that has no score
_MISSED = 0.25  # the chance that a span is no entity if the model passes over it
_CONFIRMED = 0.05  # the chance that the annotation is wrong although the model agrees


@dataclass(frozen=True, slots=True)
class Suspect:
    document: int
    annotated: Entity | None
    suggested: Entity | None
    suspicion: float
    reason: str

    @property
    def kind(self) -> str:
        if self.annotated is None or self.suggested is None:
            return KINDS[3 if self.annotated else 0]
        return KINDS[2 if self.annotated.label == self.suggested.label else 1]


class _Usage:
    """How each phrase is labelled wherever it stands outside a longer entity. None is outside."""

    def __init__(self, results: list[Comparison]) -> None:
        self.labels: dict[str, Counter[str | None]] = defaultdict(Counter)
        self.places: list[tuple[int, int, int, str | None]] = []
        phrases = {
            compared.document.text[start:end]
            for compared in results
            for start, end in [span[:2] for span in compared.gold]
            + [span[:2] for span in compared.predictions]
        }
        matcher = TermMatcher()
        lowered = sorted({phrase.lower() for phrase in phrases})
        matcher.add_patterns({"label": "phrase", "pattern": phrase} for phrase in lowered)
        for number, compared in enumerate(results):
            text, is_unknown = compared.document.text, is_open(compared.document)
            exact = {entity[:2]: entity.label for entity in compared.gold}
            covered = bytearray(len(text))
            for start, end, _ in compared.gold:
                covered[start:end] = b"\1" * (end - start)
            (words,) = matcher.split([compared.document.page])
            for start, end in dict.fromkeys(match[:2] for match in matcher.matches(text, words)):
                is_free = 1 not in covered[start:end] and not is_unknown(Entity(start, end, ""))
                if (start, end) in exact or is_free:
                    self.labels[_key(text[start:end])][exact.get((start, end))] += 1
                    self.places.append((number, start, end, exact.get((start, end))))

    def elsewhere(self, phrase: str, *own: str | None) -> Counter[str | None]:
        return self.labels.get(_key(phrase), Counter()) - Counter(own)


def _key(phrase: str) -> str:
    """Capitals set a short abbreviation apart from a word."""
    return phrase if len(phrase) < 5 and phrase.isupper() else fingerprint(phrase)


def find_suspects(results: list[Comparison]) -> list[Suspect]:
    """Worst first, and one for each stretch of text."""
    usage = _Usage(results)
    candidates = [*_model_disagrees(results, usage), *_inconsistent(results, usage)]
    reported: set[tuple[int, int]] = set()
    suspects = []
    for suspect in sorted(candidates, key=lambda suspect: -suspect.suspicion):
        characters = {
            (suspect.document, offset)
            for span in filter(None, (suspect.annotated, suspect.suggested))
            for offset in range(span.start, span.end)
        }
        if reported.isdisjoint(characters):
            reported |= characters
            suspects.append(suspect)
    return suspects


def _belief(votes: Counter[str | None], label: str | None, prior: float) -> float:
    return (votes[label] + _MODEL_VOTES * prior) / (votes.total() + _MODEL_VOTES)


def _tally(votes: Counter[str | None], label: str | None) -> str:
    how = f"is {label}" if label else "is not annotated"
    return f"the phrase {how} in {votes[label]:,} of {votes.total():,} other places"


def _model_disagrees(results: list[Comparison], usage: _Usage) -> Iterator[Suspect]:
    for number, gold, found in find_mistakes(results):
        text = results[number].document.text
        own = usage.elsewhere(text[gold.start : gold.end], gold.label) if gold else Counter()
        if found is None:
            reason = "The model finds nothing here" + f", and {_tally(own, None)}" * bool(own)
            yield Suspect(number, gold, None, _belief(own, None, _MISSED), reason)
            continue
        votes = usage.elsewhere(text[found.start : found.end], *[None] * (gold is None))
        if gold and gold[:2] == found[:2]:
            votes = own
        score = _UNSCORED if found.score is None else found.score
        suspicion = _belief(votes, found.label, _TRUST * score) * (1 + score) / 2
        if gold:  # an annotation that is usual elsewhere is probably meant
            suspicion *= 1 - _belief(own, gold.label, 0) / 2
        reason = f"The model gives it {score:.2f}" + f", and {_tally(votes, found.label)}" * bool(
            votes
        )
        yield Suspect(number, gold, Entity(*found[:3]), suspicion, reason)


def _inconsistent(results: list[Comparison], usage: _Usage) -> Iterator[Suspect]:
    majorities = {key: votes.most_common(1)[0] for key, votes in usage.labels.items()}
    for number, start, end, label in usage.places:
        document: Document = results[number].document
        usual, count = majorities[_key(phrase := document.text[start:end])]
        if usual != label and count > 1:
            votes = usage.elsewhere(phrase, label)
            annotated, suggested = (
                Entity(start, end, name) if name else None for name in (label, usual)
            )
            suspicion = 0.9 * _belief(votes, usual, _CONFIRMED)
            yield Suspect(number, annotated, suggested, suspicion, f"T{_tally(votes, usual)[1:]}")
