"""What a network reads: words, which are finer than spaCy's tokens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

# The word before and after every text, and between the items of a list. No entity holds one.
BOUNDARY = ""


@dataclass(slots=True)
class Words:
    strings: list[str]
    starts: np.ndarray  # in the characters of each word's own text
    ends: np.ndarray
    line_starts: np.ndarray  # whether a line break stands before each word
    spaces: np.ndarray  # whether white space stands before each word
    boxes: np.ndarray | None = None  # words x (x0, y0, x1, y1)

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, part: slice) -> Words:
        return Words(
            self.strings[part],
            self.starts[part],
            self.ends[part],
            self.line_starts[part],
            self.spaces[part],
            None if self.boxes is None else self.boxes[part],
        )

    @property
    def is_boundary(self) -> np.ndarray:
        return self.starts == self.ends

    def covering(self, start: int, end: int) -> slice:
        """Of one text's words, those that share a character with a range."""
        return slice(
            int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))
        )

    @staticmethod
    def joined(parts: Sequence[Words]) -> Words:
        boxes = [part.boxes for part in parts if part.boxes is not None]
        return Words(
            list(chain.from_iterable(part.strings for part in parts)),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.line_starts for part in parts]),
            np.concatenate([part.spaces for part in parts]),
            np.concatenate(boxes) if boxes else None,
        )


class Stretch(NamedTuple):
    """Rows of a batch. Those from `start` to `end` are read, and those `kept` are scored."""

    start: int
    end: int
    kept: slice

    @property
    def size(self) -> int:
        return self.end - self.start


@dataclass(slots=True)
class Batch:
    """The words of several texts end to end, with a boundary before, between and after them."""

    words: Words
    edges: list[int]  # where those boundaries are

    @property
    def rows(self) -> list[slice]:
        """Of each text's own words."""
        return [slice(before + 1, after) for before, after in pairwise(self.edges)]

    def stretches(self, size: int, context: int) -> Iterator[Stretch]:
        """Of each text with the boundaries around it. The cuts depend on that text alone."""
        for before, after in pairwise(self.edges):
            for first in range(before + 1, after + 1, size):
                last = min(first + size, after + 1)
                yield Stretch(
                    max(before, first - context), min(after + 1, last + context), slice(first, last)
                )

    @staticmethod
    def of(texts: Sequence[Words]) -> Batch:
        zero, no = np.zeros(1, dtype=np.int64), np.zeros(1, dtype=bool)
        has_boxes = any(words.boxes is not None for words in texts)
        edge = Words([BOUNDARY], zero, zero, no, no, np.zeros((1, 4), int) if has_boxes else None)
        return Batch(
            Words.joined([edge, *(part for words in texts for part in (words, edge))]),
            np.cumsum([0, *(len(words) + 1 for words in texts)]).tolist(),
        )


def in_groups[Item](
    items: Iterable[Item], size: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """Runs of items whose sizes add up to `most` at most, unless one alone is larger."""
    group: list[Item] = []
    total = 0
    for item in items:
        total += size(item)
        if group and total > most:
            yield group
            group, total = [], size(item)
        group.append(item)
    if group:
        yield group
