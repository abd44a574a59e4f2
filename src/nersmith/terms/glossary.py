"""Terms as they were read, made into patterns for the ruler."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from nersmith.data.records import shorten
from nersmith.formats.term_lists import Term
from nersmith.runtime.characters import normalised
from nersmith.runtime.errors import TaggingError
from nersmith.runtime.ordinary_words import ORDINARY_WORDS
from nersmith.runtime.patterns import compiled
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

    def as_pattern(self) -> dict[str, Any]:
        term = self.term
        named = {"id": term.id} if term.id else {}
        return {"regex" if term.is_regex else "pattern": term.pattern, "label": term.label, **named}


def make_glossary(terms: list[Term], stop_words: Collection[str]) -> list[Entry]:
    """One entry for each term, however often and in whatever case and spacing it is listed."""
    phrases = [
        term.pattern for term in terms if isinstance(term.pattern, str) and not term.is_regex
    ]
    long = [phrase for phrase in phrases if len(phrase) > 6]
    in_capitals = sum(map(str.isupper, long)) > 0.8 * len(long) > 0
    entries: dict[object, Entry] = {}
    for term in terms:
        pattern = _simplified(term)
        key: object = repr(pattern)
        if isinstance(pattern, str) and not term.is_regex:
            lower = pattern.lower()
            if lower in stop_words or len(lower) == 1:  # as a term, it can only be an abbreviation
                pattern = pattern.upper()
            elif in_capitals:  # so capitals do not show that RASH is an abbreviation
                pattern = pattern.lower()
            is_abbreviation = lower in ORDINARY_WORDS and pattern.isupper()
            key = pattern if is_abbreviation else "\0".join(TOKEN.findall(normalised(lower)))
        entry = entries.setdefault(key, Entry(term._replace(pattern=pattern)))
        if term.label not in entry.labels:
            entry.labels.append(term.label)
    return list(entries.values())


def shipped_patterns(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """A term under two labels is left to the model."""
    return [entry.as_pattern() for entry in entries if len(entry.labels) == 1]


def _simplified(term: Term) -> Any:
    """A token pattern that only lists lower-case words is a phrase."""
    if isinstance(term.pattern, str):
        if term.is_regex:
            _check_expression(term.pattern, term)
        return term.pattern
    from spacy.schemas import validate_token_pattern

    if errors := validate_token_pattern(term.pattern):
        raise term.place.error(f"{shorten(term.pattern)} is not a token pattern: {errors[0]}.")
    tokens = [{key.upper(): value for key, value in token.items()} for token in term.pattern]
    for key in {key for token in tokens for key in token}:
        if key in _UNAVAILABLE or key.startswith("ENT_"):
            raise term.place.error(
                f"the pattern needs {key}, which this pipeline does not set. Match on the text, "
                "with LOWER, TEXT, SHAPE or REGEX."
            )
    for test in (test for token in tokens for test in token.values() if isinstance(test, dict)):
        if isinstance(expression := test.get("REGEX") or test.get("regex"), str):
            _check_expression(expression, term)
    words = [token.get("LOWER") if len(token) == 1 else None for token in tokens]
    if all(isinstance(word, str) and word.strip() for word in words):
        return " ".join(map(str, words))
    return tokens


def _check_expression(expression: str, term: Term) -> None:
    try:
        compiled(expression)
    except TaggingError as error:
        raise term.place.error(f"{error} Mend it.") from error
