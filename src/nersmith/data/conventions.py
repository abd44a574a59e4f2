"""Other ways of counting characters, and whether a file clearly uses one.

The rule: among the spans that a convention reads differently, it must bring more than half onto
word edges (or onto their quoted text, where the file quotes), and move at most a quarter as many
off them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, product

from nersmith.data.account import Ruling
from nersmith.data.edges import Edges
from nersmith.data.repair import quotes_match, trimmed

_EMOJI = ("characters such as emoji count as two (UTF-16)", "[\U00010000-\U0010ffff]")
_CRLF_AS_ONE = ("each CRLF counts as one character", "\r(?=\n)")
_LF_AS_TWO = ("each line break counts as two characters (CRLF)", "(?<!\r)\n")

type Annotated = tuple[str, list[Ruling]]


@dataclass(frozen=True)
class _Convention:
    inclusive: bool
    characters: tuple[tuple[str, str], ...]  # those not counted as one: a name and a pattern

    def __str__(self) -> str:
        names = ["ends are inclusive"] * self.inclusive + [name for name, _ in self.characters]
        return "in this file " + " and ".join(names)

    def moves(self, text: str, rulings: list[Ruling]) -> Iterator[tuple[Ruling, int, int]]:
        """The spans that this convention reads differently, with their new offsets."""
        pattern = "|".join(pattern for _, pattern in self.characters)
        odd = [match.start() for match in re.finditer(pattern, text)] if pattern else []
        surplus = list(accumulate((-1 if text[at] == "\r" else 1 for at in odd), initial=0))
        passed = [at + 1 + max(pair) for at, *pair in zip(odd, surplus, surplus[1:], strict=False)]
        for ruling in rulings:
            start, end = (
                offset - surplus[bisect_right(passed, offset)]
                for offset in (ruling.start, ruling.end + self.inclusive)
            )
            if (start, end) != (ruling.start, ruling.end):
                yield ruling, start, end


# Simplest first, so that it wins a tie.
_CONVENTIONS = sorted(
    (
        _Convention(inclusive, (*emoji, *breaks))
        for inclusive, emoji, breaks in product(
            (False, True), ((), (_EMOJI,)), ((), (_CRLF_AS_ONE,), (_LF_AS_TWO,))
        )
    ),
    key=lambda convention: convention.inclusive + len(convention.characters),
)[1:]


def apply_convention(file: list[Annotated]) -> None:
    """Move the spans of one file, if it clearly counts characters in another way."""
    edges = [Edges(text) for text, _ in file]
    misfits = {
        id(ruling)
        for (text, rulings), cuts in zip(file, edges, strict=True)
        for ruling in rulings
        if not _fits(text, cuts, ruling, *trimmed(text, ruling.start, ruling.end))
    }
    if not misfits:
        return
    best, best_gain = None, 0
    for convention in _CONVENTIONS:
        moved = gained = lost = 0
        for (text, rulings), cuts in zip(file, edges, strict=True):
            for ruling, start, end in convention.moves(text, rulings):
                fits, fitted = _fits(text, cuts, ruling, start, end), id(ruling) not in misfits
                moved += 1
                gained += fits and not fitted
                lost += fitted and not fits
        if 2 * gained > moved and 4 * lost <= gained and gained - lost > best_gain:
            best, best_gain = convention, gained - lost
    if best is not None:
        for text, rulings in file:
            for ruling, start, end in best.moves(text, rulings):
                ruling.move(start, end, str(best))


def _fits(text: str, edges: Edges, ruling: Ruling, start: int, end: int) -> bool:
    if not 0 <= start < end <= len(text):
        return False
    if ruling.span.quote is not None:
        return quotes_match(text[start:end], ruling.span.quote)
    return start in edges and end in edges and trimmed(text, start, end) == (start, end)
