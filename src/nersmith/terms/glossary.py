"""Terms as they were read, made into patterns for the ruler."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from spacy.schemas import validate_token_pattern

from nersmith.data.records import shorten
from nersmith.formats.term_lists import Term
from nersmith.runtime.ordinary_words import ORDINARY_WORDS
from nersmith.runtime.token_rules import TOKEN

# What a tagger, a parser or other code would have to set.
_UNAVAILABLE = {"POS", "TAG", "MORPH", "LEMMA", "DEP", "IS_SENT_START", "SENT_START", "_"}


@dataclass(slots=True)
class Entry:
    term: Term
    labels: list[str] = field(default_factory=list)  # more than one if the list disagrees

    @property
    def text(self) -> str:
        return str(self.term.pattern)

    def patterns(self, identifier: str | None) -> list[dict[str, Any]]:
        spellings = [self.term.pattern]
        if isinstance(self.term.pattern, str) and "'" in self.term.pattern:
            spellings.append(self.term.pattern.replace("'", "’"))
        rest = {"label": self.term.label} | ({"id": identifier} if identifier else {})
        return [{"pattern": spelling, **rest} for spelling in spellings]


def make_glossary(terms: list[Term], stop_words: Collection[str]) -> list[Entry]:
    """One entry for each term, however often and in whatever case and spacing it is listed."""
    phrases = [term.pattern for term in terms if isinstance(term.pattern, str)]
    long = [phrase for phrase in phrases if len(phrase) > 6]
    in_capitals = sum(map(str.isupper, long)) > 0.8 * len(long) > 0
    entries: dict[object, Entry] = {}
    for term in terms:
        pattern = _simplified(term)
        key: object = repr(pattern)
        if isinstance(pattern, str):
            pattern, lower = pattern.replace("’", "'"), pattern.lower()
            if lower in stop_words or len(lower) == 1:  # as a term, it can only be an abbreviation
                pattern = pattern.upper()
            elif in_capitals:  # so capitals do not show that RASH is an abbreviation
                pattern = pattern.lower()
            is_abbreviation = lower in ORDINARY_WORDS and pattern.isupper()
            key = pattern if is_abbreviation else "\0".join(TOKEN.findall(pattern.lower()))
        entry = entries.setdefault(key, Entry(term._replace(pattern=pattern)))
        if term.label not in entry.labels:
            entry.labels.append(term.label)
    return list(entries.values())


def shipped_patterns(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """A term under two labels is left to the model."""
    return [
        pattern
        for entry in entries
        if len(entry.labels) == 1
        for pattern in entry.patterns(entry.term.id)
    ]


def _simplified(term: Term) -> Any:
    """A token pattern that only lists lower-case words is a phrase."""
    if isinstance(term.pattern, str):
        return term.pattern
    if errors := validate_token_pattern(term.pattern):
        raise term.place.error(f"{shorten(term.pattern)} is not a token pattern: {errors[0]}.")
    tokens = [{key.upper(): value for key, value in token.items()} for token in term.pattern]
    for key in {key for token in tokens for key in token}:
        if key in _UNAVAILABLE or key.startswith("ENT_"):
            raise term.place.error(
                f"the pattern needs {key}, which this pipeline does not set. Match on the text, "
                "with LOWER, TEXT, SHAPE or REGEX."
            )
    words = [token.get("LOWER") if len(token) == 1 else None for token in tokens]
    if all(isinstance(word, str) and word.strip() for word in words):
        return " ".join(map(str, words))
    return tokens
