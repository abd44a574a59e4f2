"""Variations on a passage: other mentions of its labels, and other letter case."""

import random
from collections import defaultdict
from dataclasses import replace

from nersmith.training.targets import Target

_OTHER_NUMBERS_RATE = 0.25  # of the mentions that are swapped in
_OTHER_SEPARATOR = {"/": "-", "-": "/"}


class Augmenter:
    def __init__(self) -> None:
        self._known: set[tuple[str, ...]] = set()
        self._by_label: dict[str, list[Target]] = defaultdict(list)

    def remember(self, target: Target) -> None:
        """Each distinct mention counts once, which favours the rare ones."""
        for first, last, label in target.mentions:
            if (key := (label, *target.words.strings[first:last])) not in self._known:
                self._known.add(key)
                self._by_label[label].append(target[first:last])

    def vary(self, target: Target, *, swap_rate: float, recase_rate: float) -> list[Target]:
        """The passage in parts. Mention replacement makes the network learn from the context."""
        parts, done = [], 0
        # Words with boxes stay as they are: others would not fit their places.
        for first, last, label in target.mentions if target.words.boxes is None else ():
            if random.random() < swap_rate:
                mention = random.choice(self._by_label[label])
                line_starts = mention.words.line_starts & False
                line_starts[0] = target.words.line_starts[first]
                strings = _with_other_numbers(mention.words.strings)
                words = replace(mention.words, strings=strings, line_starts=line_starts)
                parts += [target[done:first], replace(mention, words=words)]
                done = last
        parts.append(target[done:] if done else target)
        if random.random() >= recase_rate:
            return parts
        case = random.choice((str.upper, str.lower))
        return [
            replace(part, words=replace(part.words, strings=list(map(case, part.words.strings))))
            for part in parts
        ]


def _with_other_numbers(words: list[str]) -> list[str]:
    """Dates and the like come in more forms than a corpus shows: 22/02/2007 may become 22-2-07."""
    if sum(map(str.isdecimal, words)) < 2 or random.random() >= _OTHER_NUMBERS_RATE:
        return words
    separators = random.choice(({}, _OTHER_SEPARATOR))
    return [
        word[random.choice((0, len(word) // 2)) :]
        if word.isdecimal()
        else separators.get(word, word)
        for word in words
    ]
