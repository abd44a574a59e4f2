"""Tell an affix that annotators leave out of a span on purpose from a slip of the mouse.

In "Berlins" or Hebrew's "in-Haifa", the entity is part of a word. Slips cut off any letter and
leave no word; affixes are the same few letters, and what they leave is a word.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from enum import StrEnum
from typing import NamedTuple

from nersmith.data.edges import Edges

LONGEST_AFFIX = 3  # letters
_FEWEST = 3  # times that an affix must be seen
_SMALLEST_SHARE, _ENOUGH = 0.005, 20  # of all spans, or else this many times
_LONGEST_WORD = 40
_WORD = re.compile(r"[^\W\d_]+")
# Conjunctions, prepositions and articles that Hebrew and Arabic write onto the next word.
_PROCLITICS = re.compile("ו?(?:כש|ש)?[בכלמ]?ה?|[وف]?(?:لل|[بكل]?(?:ال)?)")


class Side(StrEnum):
    START = "start"
    END = "end"


class Cut(NamedTuple):
    """A span's edge inside a word: the letters outside the span, and those inside."""

    side: Side
    affix: str
    stem: str

    @property
    def is_proclitic(self) -> bool:
        letters = "".join(filter(str.isalpha, self.affix))
        return self.side is Side.START and bool(_PROCLITICS.fullmatch(letters))

    @property
    def is_familiar(self) -> bool:
        """A proclitic, a genitive s on a name, or a prefix before a capital as in eThekwini."""
        if self.side is Side.END:
            return self.affix == "s" and self.stem[0].isupper()
        return self.is_proclitic or (self.affix.islower() and self.stem[0].isupper())

    def leaves_a_word(self, words: Container[str]) -> bool:
        return len(self.stem) > 2 and self.stem in words


def cut_at(text: str, edges: Edges, offset: int, side: Side) -> Cut | None:
    """For an offset inside a word. None unless it leaves out just a few whole letters."""
    if unicodedata.category(text[offset]).startswith("M"):
        return None
    before = range(offset - 1, offset - _LONGEST_WORD, -1)
    after = range(offset + 1, offset + _LONGEST_WORD)
    start, end = (next((at for at in way if at in edges), way[-1]) for way in (before, after))
    head, tail = text[start:offset], text[offset:end]
    affix, stem = (head, tail) if side is Side.START else (tail, head)
    return Cut(side, affix, stem) if 0 < sum(map(str.isalpha, affix)) <= LONGEST_AFFIX else None


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}


def shows_affixes(cuts: list[Cut], spans: int, words: Callable[[], set[str]]) -> bool:
    """Whether the cuts on one side of an input's `spans` spans are meant."""
    if any(cut.is_proclitic for cut in cuts):
        return True
    by_affix = defaultdict(list)
    for cut in cuts:
        by_affix[cut.affix].append(cut)
    commonest = Counter(cut.affix for cut in cuts).most_common(_FEWEST)
    are_few = sum(count for _, count in commonest) >= 0.9 * len(cuts)
    for affix, same in by_affix.items():
        if len(same) < min(_ENOUGH, _SMALLEST_SHARE * spans):
            continue
        if sum(cut.is_familiar for cut in same) >= max(2, 0.2 * len(cuts)):
            return True
        if len(same) >= _FEWEST and (
            (len({cut.stem for cut in same}) >= _FEWEST and (are_few or len(affix) > 1))
            or 2 * sum(cut.leaves_a_word(words()) for cut in same) > len(same)
        ):
            return True
    return False
