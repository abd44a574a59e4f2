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


class Remainder(StrEnum):
    """What a span leaves in its document."""

    ENTITY = "entity"
    NOTHING = "nothing"
    UNKNOWN_WORDS = "its words are taught neither as an entity nor as outside"
    MISS = "its words are not taught as outside, and evaluation counts it as a miss"
    UNKNOWN_TEXT = "no word of this text is taught as outside"


@dataclass(slots=True)
class Ruling:
    """One span on its way through the policy. `span` stays as the file gave it."""

    span: Span
    start: int
    end: int
    label: str
    outcome: Outcome = Outcome.KEPT
    remainder: Remainder = Remainder.ENTITY
    causes: tuple[str, ...] = ()

    @property
    def stands(self) -> bool:
        return self.remainder is Remainder.ENTITY

    def move(self, start: int, end: int, cause: str) -> None:
        if (start, end) != (self.start, self.end):
            self.start, self.end = start, end
            self._rule(Outcome.REPAIRED, Remainder.ENTITY, cause)

    def merge(self, cause: str) -> None:
        self._rule(Outcome.REPAIRED, Remainder.NOTHING, cause)

    def set_aside(self, remainder: Remainder, cause: str) -> None:
        self._rule(Outcome.SET_ASIDE, remainder, cause)

    def exclude(self, cause: str) -> None:
        self._rule(Outcome.EXCLUDED, Remainder.NOTHING, cause)

    def _rule(self, outcome: Outcome, remainder: Remainder, cause: str) -> None:
        self.outcome, self.remainder = outcome, remainder
        self.causes += (cause,)

    def describe(self, text: str) -> str:
        return f"{shorten(text[self.start : min(self.end, self.start + 80)])} ({self.label})"


@dataclass(frozen=True, slots=True)
class Finding:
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
    findings: list[Finding] = field(default_factory=list)
    documents: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # texts, by reason

    def total(self, *outcomes: Outcome) -> int:
        return sum(counts[outcome] for counts in self.counts.values() for outcome in outcomes)

    def enter(self, record: Record, ruling: Ruling) -> None:
        self.counts[ruling.label][ruling.outcome] += 1
        if ruling.outcome is Outcome.KEPT:
            return
        span, text = ruling.span, record.text
        selected = text[max(0, span.start) : max(0, min(span.end, span.start + 500))]
        if ruling.stands:
            action = f"moved to {ruling.start}-{ruling.end}, {ruling.describe(text)}"
        elif ruling.outcome is Outcome.SET_ASIDE:
            action = ruling.remainder.value
        else:
            action = "left out" if ruling.outcome is Outcome.EXCLUDED else "merged into that span"
        place = record.place.at(span.line) if span.line else record.place
        self.findings.append(
            Finding(
                place,
                ruling.outcome,
                ruling.label,
                span.start,
                span.end,
                selected or span.quote or "",
                "; ".join(ruling.causes),
                action,
            )
        )
