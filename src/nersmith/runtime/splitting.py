"""From texts to words, by one pass of numpy over the characters of a whole batch.

A word is a run of letters of one script, a number, or any other one character with its combining
marks. Scripts that do not set words apart have a word a character.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from .boxes import boxes_at
from .characters import (
    ALONE,
    DIGIT,
    INVISIBLE,
    LINE_BREAK,
    MARK,
    code_points,
    kinds_of,
    normalised,
)
from .predictions import Page
from .words import BOUNDARY, Batch, Words

# A line ends an item if the next word would have fitted in this share of a wrapped line's width.
# That width is taken to be the text's longest line, within these limits.
_SHORT_LINE, _WRAPPED_WIDTHS = 0.8, (60, 72)


@dataclass(frozen=True, kw_only=True)
class Splitter:
    """Its settings are learnt from where the training data's entities begin and end."""

    whole_numbers: bool = True  # 2.5 and 1,200 are one word each
    short_lines_end_items: bool = True
    prefixes: Sequence[str] = ()  # which are split from any word that has them
    suffixes: Sequence[str] = ()

    def __call__(self, pages: Sequence[Page]) -> Batch:
        # The line breaks around the texts become the boundary words.
        text = "\n".join(["", *(page.text for page in pages), ""])
        origins = np.cumsum([1, *(len(page.text) + 1 for page in pages)])
        codes = code_points(text)
        kinds, separators = kinds_of(codes), origins - 1
        visible = None
        if (kinds == INVISIBLE).any():
            visible = (kinds != INVISIBLE).nonzero()[0]
            codes, kinds, separators = (
                codes[visible],
                kinds[visible],
                visible.searchsorted(separators),
            )
            text = codes.tobytes().decode("utf-32-le", "surrogatepass")
        kinds[separators] = ALONE
        starts, ends = self._edges(text, codes, kinds, separators)

        strings = list(
            map(text.__getitem__, map(slice, starts.tolist(), ends.tolist(), strict=True))
        )
        if not text.isascii():
            unusual = (codes > 127) & (kinds > LINE_BREAK)
            for word in np.unique(starts.searchsorted(unusual.nonzero()[0], "right") - 1).tolist():
                strings[word] = normalised(strings[word])
        edges = starts.searchsorted(separators)
        line_starts, spaces = np.zeros((2, len(starts)), dtype=bool)
        line_starts[starts.searchsorted((kinds == LINE_BREAK).nonzero()[0])] = True
        spaces[1:] = starts[1:] > ends[:-1]
        line_starts[edges] = spaces[edges] = False
        if visible is not None:
            starts, ends = visible[starts], visible[ends - 1] + 1
        shift = origins.repeat(np.diff(edges, append=len(starts)))
        words = Words(strings, starts - shift, ends - shift, line_starts, spaces)
        words.starts[edges] = words.ends[edges] = 0
        batch = Batch(words, edges.tolist())
        for edge in batch.edges:
            strings[edge] = BOUNDARY
        if any(page.boxes for page in pages):
            words.boxes = np.zeros((len(words), 4), dtype=np.int64)
            for page, rows in zip(pages, batch.rows, strict=True):
                words.boxes[rows] = boxes_at(words.starts[rows], page.boxes)
        elif self.short_lines_end_items and line_starts.any():
            return _with_boundaries(batch, item_starts(batch))
        return batch

    def _edges(
        self, text: str, codes: np.ndarray, kinds: np.ndarray, separators: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where each word starts and ends."""
        if self.whole_numbers:
            marks = ((codes == ord(".")) | (codes == ord(","))).nonzero()[0]
            kinds[marks[(kinds[marks - 1] == DIGIT) & (kinds[marks + 1] == DIGIT)]] = DIGIT
        is_mark = kinds == MARK
        if is_mark.any():  # it takes the kind of the character that carries it
            is_mark[separators[:-1] + 1] = False
            is_mark[1:] &= kinds[:-1] > LINE_BREAK
            kinds = kinds[np.maximum.accumulate(np.arange(len(kinds)) * ~is_mark)]
        is_cut = np.ones(len(kinds) + 1, dtype=bool)
        is_cut[1:-1] = (kinds[1:] != kinds[:-1]) | ((kinds[1:] == ALONE) & ~is_mark[1:])
        for pattern in self._affix_patterns:
            is_cut[[found.end() for found in pattern.finditer(text)]] = True
        in_word = kinds > LINE_BREAK
        return (is_cut[:-1] & in_word).nonzero()[0], (is_cut[1:] & in_word).nonzero()[0] + 1

    @cached_property
    def _affix_patterns(self) -> list[regex.Pattern]:
        """Each ends at a cut. At least two letters stay on the other side of it."""
        letter = r"[\p{L}\p{M}]"
        patterns = [
            *(rf"(?<!{letter}){regex.escape(one)}(?=\p{{L}}{letter})" for one in self.prefixes),
            *(rf"(?<={letter}{{2}})(?={regex.escape(one)}(?!{letter}))" for one in self.suffixes),
        ]
        return [regex.compile(pattern, regex.IGNORECASE) for pattern in patterns]


def item_starts(batch: Batch) -> np.ndarray:
    """The words that follow a line which ends well short of a wrapped line's width."""
    words, edges = batch.words, np.array(batch.edges)
    firsts = np.union1d(words.line_starts.nonzero()[0], edges[:-1] + 1)
    texts = edges.searchsorted(firsts) - 1
    lasts = np.minimum(np.append(firsts[1:], len(words)), edges[texts + 1]) - 1
    lengths = words.ends[lasts] - words.starts[firsts]
    widths = np.zeros(len(edges), dtype=np.int64)
    np.maximum.at(widths, texts, lengths)
    # Text is wrapped at white space, so all up to the next space would have had to fit.
    gaps = (words.spaces | words.is_boundary).nonzero()[0]
    following = gaps[np.minimum(gaps.searchsorted(firsts, "right"), len(gaps) - 1)]
    needed = lengths[:-1] + 1 + (words.ends[following - 1] - words.starts[firsts])[1:]
    is_short = needed < _SHORT_LINE * widths[texts[1:]].clip(*_WRAPPED_WIDTHS)
    return firsts[1:][is_short & (texts[1:] == texts[:-1])]


def _with_boundaries(batch: Batch, before: np.ndarray) -> Batch:
    words = batch.words
    places = words.ends[before - 1]
    split = Words(
        np.insert(np.array(words.strings, dtype=object), before, BOUNDARY).tolist(),
        np.insert(words.starts, before, places),
        np.insert(words.ends, before, places),
        np.insert(words.line_starts, before, False),
        np.insert(words.spaces, before, False),
    )
    return Batch(split, (batch.edges + before.searchsorted(batch.edges)).tolist())
