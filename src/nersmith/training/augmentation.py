"""Variations on a passage: other mentions of its labels, and other letter case."""

import random
from collections import defaultdict
from dataclasses import replace

from nersmith.training.targets import Target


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
                other = replace(mention, words=replace(mention.words, line_starts=line_starts))
                parts += [target[done:first], other]
                done = last
        parts.append(target[done:] if done else target)
        if random.random() >= recase_rate:
            return parts
        case = random.choice((str.upper, str.lower))
        return [
            replace(part, words=replace(part.words, strings=list(map(case, part.words.strings))))
            for part in parts
        ]
