"""Make a text's entities agree with each other, which a network reading locally cannot."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from spacy.strings import StringStore

from .decoder import Entity

_OPEN, _CLOSERS = StringStore()["("], {StringStore()[mark] for mark in "),;"}
LONGEST_ABBREVIATION = 5  # in tokens
LEAST_SHARE = 0.25  # of a phrase's occurrences that must be tagged for the rest to follow

type _Phrase = tuple[int, ...]


def harmonise(
    entities: list[Entity], orths: list[int], taken: Sequence[int], strings: StringStore
) -> list[Entity]:
    """Tag a phrase wherever it stands if it abbreviates an entity or is often enough tagged.

    The words at `taken` belong to entities set by others, and are left alone.
    """
    phrases = [tuple(orths[start:end]) for start, end, _ in entities]
    defined = _abbreviations(entities, orths, strings)
    votes: dict[_Phrase, list[int]] = {phrase: [] for phrase in defined}
    covered = bytearray(len(orths))
    for word in taken:
        covered[word] = 1
    result = []
    for phrase, (start, end, label) in zip(phrases, entities, strict=True):
        votes.setdefault(phrase, []).append(label)
        covered[start:end] = b"\1" * (end - start)
        result.append((start, end, defined.get(phrase, label)))

    occurrences = _occurrences(votes, orths, covered)
    for phrase in sorted(occurrences, key=len, reverse=True):
        size, labels = len(phrase), votes[phrase]
        free = [start for start in occurrences[phrase] if 1 not in covered[start : start + size]]
        if phrase in defined:
            label = defined[phrase]
        else:
            label, count = Counter(labels).most_common(1)[0]
            if count < LEAST_SHARE * (len(labels) + len(free)):
                continue
        for start in free:
            if 1 not in covered[start : start + size]:
                result.append((start, start + size, label))
                covered[start : start + size] = b"\1" * size
    return sorted(result)


def _occurrences(
    phrases: Collection[_Phrase], orths: list[int], covered: bytearray
) -> dict[_Phrase, list[int]]:
    """Those that begin outside every entity."""
    firsts = {phrase[0] for phrase in phrases}
    starts = [at for at, orth in enumerate(orths) if orth in firsts and not covered[at]]
    found: dict[_Phrase, list[int]] = defaultdict(list)
    for size in sorted(set(map(len, phrases))) if starts else ():
        for start in starts:
            phrase = tuple(orths[start : start + size])
            if len(phrase) == size and phrase in phrases:
                found[phrase].append(start)
    return found


def _abbreviations(
    entities: list[Entity], orths: list[int], strings: StringStore
) -> dict[_Phrase, int]:
    """The short forms in `long form (SF)`, each with the label of the entity that ends there."""
    defined: dict[_Phrase, int] = {}
    for start, end, label in entities:
        if orths[end : end + 1] != [_OPEN]:
            continue
        short = _in_brackets(orths, end)
        letters, long = _joined(short, strings), _joined(orths[start:end], strings)
        if _abbreviates(letters, long) or _is_spelt_out_before(end, letters, orths, strings):
            defined.setdefault(short, label)
    return defined


def without_foreign_abbreviations(
    entities: list[Entity], orths: list[int], strings: StringStore
) -> list[Entity]:
    """Untag a short form wherever it stands if the text defines it by words that are no entity."""
    firsts, foreign, at = {orths[start] for start, _, _ in entities}, set(), 0
    for _ in range(orths[1:-1].count(_OPEN)):
        at = orths.index(_OPEN, at + 1)
        if orths[at + 1] in firsts:
            before = bisect_left(entities, (at,))
            if not before or entities[before - 1][1] < at:
                short = _in_brackets(orths, at)
                if _is_spelt_out_before(at, _joined(short, strings), orths, strings):
                    foreign.add(short)
    if not foreign:
        return entities
    return [entity for entity in entities if tuple(orths[entity[0] : entity[1]]) not in foreign]


def _is_spelt_out_before(at: int, short: str, orths: list[int], strings: StringStore) -> bool:
    initial, long = next(filter(str.isalpha, short.lower()), None), ""
    for orth in reversed(orths[max(0, at - 2 * len(short) - 3) : at]):
        if strings[orth] in ".,;(":
            break
        long = strings[orth] + long
        if long[0].lower() == initial and _abbreviates(short, long):
            return True
    return False


def _in_brackets(orths: list[int], opening: int) -> _Phrase:
    following = orths[opening + 1 : opening + LONGEST_ABBREVIATION + 2]
    size = next((size for size, orth in enumerate(following) if orth in _CLOSERS), 0)
    return tuple(following[:size])


def _joined(orths: Sequence[int], strings: StringStore) -> str:
    return "".join([strings[orth] for orth in orths])


def _abbreviates(short: str, long: str) -> bool:
    """Whether `short` has a capital, and its letters stand in `long` in the same order."""
    if not 2 <= len(short) <= 10 or short == short.lower():
        return False
    remaining = iter(long.lower())
    return all(letter in remaining for letter in short.lower() if letter.isalpha())
