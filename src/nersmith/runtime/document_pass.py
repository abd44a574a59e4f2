"""Make a text's entities agree with each other, which a network reading locally cannot."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from spacy.strings import StringStore

from .decoder import Entity

_OPEN, _CLOSERS = StringStore()["("], {StringStore()[mark] for mark in "),;"}
LONGEST_ABBREVIATION = 5  # in tokens
LEAST_SHARE = 0.25  # of a phrase's occurrences that must be tagged for the rest to follow

_Phrase = tuple[int, ...]


def harmonise(
    entities: list[Entity], orths: list[int], taken: Sequence[int], strings: StringStore
) -> list[Entity]:
    """Tag a phrase wherever it stands if it abbreviates an entity or is often enough tagged.

    The words at `taken` belong to entities set by others, and are left alone.
    """
    votes: dict[_Phrase, Counter[int]] = defaultdict(Counter)
    for start, end, label in entities:
        votes[tuple(orths[start:end])][label] += 1
    defined = _abbreviations(entities, orths, strings)
    owners: list[Entity | None] = [None] * len(orths)
    for entity in [*entities, *((word, word + 1, -1) for word in taken)]:
        owners[entity[0] : entity[1]] = [entity] * (entity[1] - entity[0])

    result = set(entities)
    occurrences = _occurrences({*votes, *defined}, orths)
    for phrase in sorted(occurrences, key=len, reverse=True):
        size = len(phrase)
        free = [start for start in occurrences[phrase] if not any(owners[start : start + size])]
        if phrase in defined:
            label = defined[phrase]
            for start in occurrences[phrase]:
                owner = owners[start]
                if owner in result and owner[:2] == (start, start + size):
                    result.remove(owner)
                    result.add((start, start + size, label))
        elif free:
            label, count = votes[phrase].most_common(1)[0]
            if count < LEAST_SHARE * (votes[phrase].total() + len(free)):
                continue
        for start in free:
            if not any(owners[start : start + size]):
                result.add((start, start + size, label))
                owners[start : start + size] = [(start, start + size, label)] * size
    return sorted(result)


def _occurrences(phrases: set[_Phrase], orths: list[int]) -> dict[_Phrase, list[int]]:
    sizes: dict[int, set[int]] = defaultdict(set)
    for phrase in phrases:
        sizes[phrase[0]].add(len(phrase))
    found: dict[_Phrase, list[int]] = defaultdict(list)
    for start in [position for position, orth in enumerate(orths) if orth in sizes]:
        for size in sizes[orths[start]]:
            phrase = tuple(orths[start : start + size])
            if len(phrase) == size and phrase in phrases:
                found[phrase].append(start)
    return found


def _abbreviations(
    entities: list[Entity], orths: list[int], strings: StringStore
) -> dict[_Phrase, int]:
    """The short forms in `long form (SF)`, each with the label of its long form."""
    defined: dict[_Phrase, int] = {}
    for start, end, label in entities:
        if orths[end : end + 1] != [_OPEN]:
            continue
        following = orths[end + 1 : end + LONGEST_ABBREVIATION + 2]
        size = next((size for size, orth in enumerate(following) if orth in _CLOSERS), 0)
        short = "".join(strings[orth] for orth in following[:size])
        if _abbreviates(short, "".join(strings[orth] for orth in orths[start:end])):
            defined.setdefault(tuple(following[:size]), label)
    return defined


def _abbreviates(short: str, long: str) -> bool:
    """Whether `short` has a capital, and its letters stand in `long` in the same order."""
    if not 2 <= len(short) <= 10 or short == short.lower():
        return False
    remaining = iter(long.lower())
    return all(letter in remaining for letter in short.lower() if letter.isalpha())
