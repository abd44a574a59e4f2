"""Make a text's entities agree with each other, which a network reading locally cannot."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from .tags import WordSpan

_OPEN, _CLOSERS = "(", frozenset("),;")
LONGEST_ABBREVIATION = 5  # in words
LEAST_SHARE = 0.25  # of a phrase's occurrences that must be tagged for the rest to follow

type _Phrase = tuple[str, ...]


def harmonise(entities: list[WordSpan], words: list[str], taken: Sequence[int]) -> list[WordSpan]:
    """Tag a phrase wherever it stands if it abbreviates an entity or is often enough tagged.

    The words at `taken` belong to entities set by others, and are left alone.
    """
    phrases = [tuple(words[start:end]) for start, end, _ in entities]
    defined = _abbreviations(entities, words)
    votes: dict[_Phrase, list[int]] = {phrase: [] for phrase in defined}
    covered = bytearray(len(words))
    for at in taken:
        covered[at] = 1
    result = []
    for phrase, (start, end, label) in zip(phrases, entities, strict=True):
        votes.setdefault(phrase, []).append(label)
        covered[start:end] = b"\1" * (end - start)
        result.append((start, end, defined.get(phrase, label)))

    occurrences = _occurrences(votes, words, covered)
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
    phrases: Collection[_Phrase], words: list[str], covered: bytearray
) -> dict[_Phrase, list[int]]:
    """Those that begin outside every entity."""
    firsts = {phrase[0] for phrase in phrases}
    starts = [at for at, word in enumerate(words) if word in firsts and not covered[at]]
    found: dict[_Phrase, list[int]] = defaultdict(list)
    for size in sorted(set(map(len, phrases))) if starts else ():
        for start in starts:
            phrase = tuple(words[start : start + size])
            if len(phrase) == size and phrase in phrases:
                found[phrase].append(start)
    return found


def _abbreviations(entities: list[WordSpan], words: list[str]) -> dict[_Phrase, int]:
    """The short forms in `long form (SF)`, each with the label of the entity that ends there."""
    defined: dict[_Phrase, int] = {}
    for start, end, label in entities:
        if words[end : end + 1] != [_OPEN]:
            continue
        short = _in_brackets(words, end)
        letters, long = "".join(short), "".join(words[start:end])
        if _may_be_short(letters, words) and (
            _abbreviates(letters, long) or _is_spelt_out_before(end, letters, words)
        ):
            defined.setdefault(short, label)
    return defined


def without_foreign_abbreviations(entities: list[WordSpan], words: list[str]) -> list[WordSpan]:
    """Untag a short form wherever it stands if the text defines it by words that are no entity."""
    firsts, foreign, at = {words[start] for start, _, _ in entities}, set(), 0
    for _ in range(words[1:-1].count(_OPEN)):
        at = words.index(_OPEN, at + 1)
        if words[at + 1] in firsts:
            before = bisect_left(entities, (at,))
            if not before or entities[before - 1][1] < at:
                short = _in_brackets(words, at)
                letters = "".join(short)
                if _may_be_short(letters, words) and _is_spelt_out_before(at, letters, words):
                    foreign.add(short)
    if not foreign:
        return entities
    return [entity for entity in entities if tuple(words[entity[0] : entity[1]]) not in foreign]


def _is_spelt_out_before(at: int, short: str, words: list[str]) -> bool:
    initial, long = next(filter(str.isalpha, short.lower()), None), ""
    for word in reversed(words[max(0, at - 2 * len(short) - 3) : at]):
        if word in ".,;(":
            break
        long = word + long
        if long[0].lower() == initial and _abbreviates(short, long):
            return True
    return False


def _in_brackets(words: list[str], opening: int) -> _Phrase:
    following = words[opening + 1 : opening + LONGEST_ABBREVIATION + 2]
    size = next((size for size, word in enumerate(following) if word in _CLOSERS), 0)
    return tuple(following[:size])


def _may_be_short(letters: str, words: list[str]) -> bool:
    """A short form has a capital, unless the whole text has none."""
    if not 2 <= len(letters) <= 10:
        return False
    return letters != letters.lower() or (
        any(map(str.isalpha, letters)) and all(word == word.lower() for word in words)
    )


def _abbreviates(short: str, long: str) -> bool:
    """Schwartz and Hearst's test: the letters of `short` stand in `long` in the same order."""
    remaining = iter(long.lower())
    return all(letter in remaining for letter in short.lower() if letter.isalpha())
