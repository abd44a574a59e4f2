"""What became of every span: read = kept + repaired + set aside + excluded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from nersmith.data.records import Place, Record, Span, shorten


class Outcome(StrEnum):
    KEPT = "kept"
    REPAIRED = "repaired"
    SET_ASIDE = "set aside"
    EXCLUDED = "excluded"


class Effect(StrEnum):
    """What a span does to its document."""

    ENTITY = "entity"
    NOTHING = "nothing"
    UNKNOWN_WORDS = "its words are taught neither as an entity nor as outside"
    MISS = "its words are not taught as outside, and evaluation counts it as a miss"
    UNKNOWN_TEXT = "no word of this text is taught as outside"


@dataclass(slots=True)
class CheckedSpan:
    """A span as the checks so far have left it. `given` stays as the file had it."""

    given: Span
    start: int
    end: int
    label: str
    outcome: Outcome = Outcome.KEPT
    effect: Effect = Effect.ENTITY
    is_entity: bool = True
    causes: tuple[str, ...] = ()

    def move(self, start: int, end: int, cause: str) -> None:
        if (start, end) != (self.start, self.end):
            self.start, self.end = start, end
            self._decide(Outcome.REPAIRED, Effect.ENTITY, cause)

    def merge(self, cause: str) -> None:
        self._decide(Outcome.REPAIRED, Effect.NOTHING, cause)

    def set_aside(self, effect: Effect, cause: str) -> None:
        self._decide(Outcome.SET_ASIDE, effect, cause)

    def exclude(self, cause: str) -> None:
        self._decide(Outcome.EXCLUDED, Effect.NOTHING, cause)

    def _decide(self, outcome: Outcome, effect: Effect, cause: str) -> None:
        self.outcome, self.effect, self.is_entity = outcome, effect, effect is Effect.ENTITY
        self.causes += (cause,)

    def describe(self, text: str) -> str:
        return f"{shorten(text[self.start : min(self.end, self.start + 80)])} ({self.label})"


type CheckedRecord = tuple[Record, list[CheckedSpan]]


@dataclass(frozen=True, slots=True)
class AccountRow:
    """A span or box that was not simply kept."""

    place: Place
    outcome: Outcome
    label: str
    start: int
    end: int
    selected: str
    cause: str
    action: str

    def __str__(self) -> str:
        where = f" at {self.start}-{self.end}" if self.start or self.end else ""
        return f"{self.place}: {self.label} {shorten(self.selected)}{where}: {self.cause}"


@dataclass
class Account:
    counts: dict[str, Counter[Outcome]] = field(default_factory=lambda: defaultdict(Counter))
    rows: list[AccountRow] = field(default_factory=list)
    documents: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # texts, by reason
    notes: list[str] = field(default_factory=list)  # what was left or decided in whole files

    def total(self, *outcomes: Outcome) -> int:
        return sum(counts[outcome] for counts in self.counts.values() for outcome in outcomes)

    def enter(self, record: Record, span: CheckedSpan) -> None:
        self.counts[span.label][span.outcome] += 1
        if span.outcome is Outcome.KEPT:
            return
        given, text = span.given, record.text
        selected = text[max(0, given.start) : max(0, min(given.end, given.start + 500))]
        if span.is_entity:
            action = f"moved to {span.start}-{span.end}, {span.describe(text)}"
        elif span.outcome is Outcome.SET_ASIDE:
            action = span.effect.value
        else:
            action = "left out" if span.outcome is Outcome.EXCLUDED else "merged into that span"
        self.rows.append(
            AccountRow(
                record.place.at(given.line) if given.line else record.place,
                span.outcome,
                span.label,
                given.start,
                given.end,
                selected or given.quote or "",
                "; ".join(span.causes),
                action,
            )
        )
