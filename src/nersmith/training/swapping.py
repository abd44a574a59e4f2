"""Put other entities of the same label into a text, so that its context is learnt too."""

import random
from collections import defaultdict

import numpy as np

from nersmith.runtime.words import Words
from nersmith.training.targets import Target


class Swapper:
    def __init__(self) -> None:
        self._known: set[tuple[str, bytes]] = set()
        self._by_label: dict[str, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)

    def remember(self, target: Target) -> None:
        """Each distinct entity counts once, which favours the rare ones."""
        for start, end, label in target.entities:
            orths = target.words.orths[start:end]
            if (key := (label, orths.tobytes())) not in self._known:
                self._known.add(key)
                self._by_label[label].append((orths, target.tag_sets[start:end]))

    def vary(self, target: Target, rate: float) -> Target:
        """Words with boxes stay as they are: others would not fit their places."""
        chosen = [entity for entity in target.entities if random.random() < rate]
        if not chosen or target.words.boxes is not None:
            return target
        arrays = (target.words.orths, target.tag_sets, target.weights, target.words.line_starts)
        for start, end, label in reversed(chosen):
            orths, tag_sets = random.choice(self._by_label[label])
            line_starts = np.zeros(len(orths), dtype=bool)
            line_starts[0] = arrays[3][start]
            new = (orths, tag_sets, np.ones(len(orths), dtype=np.float32), line_starts)
            arrays = tuple(  # type: ignore[assignment]
                np.concatenate([old[:start], middle, old[end:]])
                for old, middle in zip(arrays, new, strict=True)
            )
        orths, tag_sets, weights, line_starts = arrays
        return Target(
            Words(orths, np.arange(len(orths)), line_starts, np.ones(len(orths))),
            tag_sets,
            weights,
            [],
        )
