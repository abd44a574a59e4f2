"""Other ways of counting characters, and whether a file clearly uses one.

The rule: among the spans that a convention reads differently, it must bring more than half onto
word edges (or onto their quoted text, where the file quotes), and move at most a quarter as many
off them. A span that leaves out an affix, and fits either way, is no evidence.
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, product

from nersmith.data.account import CheckedRecord, CheckedSpan
from nersmith.data.affixes import words_in
from nersmith.data.edges import Edges
from nersmith.data.notes import Notes
from nersmith.data.repair import cuts_of, quotes_match, trimmed

# What is added to a start and to an end.
_NO_SHIFT, _INCLUSIVE, _FROM_ONE_INCLUSIVE = (0, 0), (0, 1), (-1, 0)
_SHIFTS: dict[tuple[int, int], tuple[str, ...]] = {
    _NO_SHIFT: (),
    _INCLUSIVE: ("ends are inclusive",),
    (-1, -1): ("offsets count from 1",),
    _FROM_ONE_INCLUSIVE: ("offsets count from 1", "ends are inclusive"),
}
# Characters that are not counted as one: a name and a pattern.
_EMOJI = ("characters such as emoji count as two (UTF-16)", "[\U00010000-\U0010ffff]")
_CRLF_AS_ONE = ("each CRLF counts as one character", "\r(?=\n)")
_LF_AS_TWO = ("each line break counts as two characters (CRLF)", "(?<!\r)\n")
_MOST_SLIPS = 2  # so few starts that are one letter late do not show counting from 1

type _Text = tuple[str, Edges, list[CheckedSpan]]


class _Fit(Enum):
    YES = auto()
    BUT_FOR_AN_AFFIX = auto()
    NO = auto()


@dataclass(frozen=True)
class _Convention:
    shift: tuple[int, int]
    characters: tuple[tuple[str, str], ...]

    @property
    def names(self) -> list[str]:
        return [*_SHIFTS[self.shift], *(name for name, _ in self.characters)]

    def moves(self, text: str, spans: list[CheckedSpan]) -> Iterator[tuple[CheckedSpan, int, int]]:
        """The spans that this convention reads differently, with their new offsets."""
        pattern = "|".join(pattern for _, pattern in self.characters)
        odd = [match.start() for match in re.finditer(pattern, text)] if pattern else []
        # Past the nth odd character, the file's offsets run ahead of ours by surplus[n].
        surplus = list(accumulate((-1 if text[at] == "\r" else 1 for at in odd), initial=0))
        passed = [at + 1 + max(pair) for at, *pair in zip(odd, surplus, surplus[1:], strict=False)]
        for span in spans if odd or self.shift != _NO_SHIFT else ():
            start, end = (
                offset - surplus[bisect_right(passed, offset)]
                for offset in (span.start + self.shift[0], span.end + self.shift[1])
            )
            if (start, end) != (span.start, span.end):
                yield span, start, end


# Simplest first, so that it wins a tie.
_CONVENTIONS = sorted(
    (
        _Convention(shift, (*emoji, *breaks))
        for shift, emoji, breaks in product(
            _SHIFTS, ((), (_EMOJI,)), ((), (_CRLF_AS_ONE,), (_LF_AS_TWO,))
        )
    ),
    key=lambda convention: len(convention.names),
)[1:]


def apply_convention(records: list[CheckedRecord], notes: Notes, *, may_shift: bool = True) -> None:
    """Move the spans of one file, if it clearly counts characters in another way."""
    texts = [
        (record.text, Edges(record.text), [s for s in spans if s.is_entity and not s.given.fault])
        for record, spans in records
        if spans and (record.exported or any(span.quote for span in record.spans))
    ]
    if all(text[s.start : s.end] == s.given.quote for text, _, spans in texts for s in spans):
        return
    fits = _fits_as_given(texts, ())
    misfits = [fit for fit in fits.values() if fit is not _Fit.YES]
    if not misfits:
        return
    head = records[0][0]
    may_shift = may_shift and not head.counting_stated
    # A shift moves every span, so it can win only if most of them do not fit.
    tries_shifts = may_shift and 2 * len(misfits) > len(fits)
    if tries_shifts:
        fits = _fits_as_given(texts, words_in(text for text, *_ in texts))
    gains = {
        convention: _gain(convention, texts, fits)
        for convention in _possible(texts)
        if tries_shifts or convention.shift == _NO_SHIFT
    }
    if any(gains.values()):
        best = max(gains, key=gains.__getitem__)
        cause = "in this file " + " and ".join(best.names)
        notes.add(f"{' and '.join(best.names)}, as the spans show", head.place.file)
        for text, _, spans in texts:
            for span, start, end in best.moves(text, spans):
                span.move(start, end, cause)
    elif may_shift and _may_be_inclusive(texts, fits):
        raise head.place.at(0).error(
            "some spans end where they start, and every span would also fit with one more "
            "character, so it is unclear whether the ends are inclusive. Choose with --offsets "
            "characters or --offsets characters-inclusive."
        )


def _possible(texts: list[_Text]) -> list[_Convention]:
    present = {
        kind
        for kind in (_EMOJI, _CRLF_AS_ONE, _LF_AS_TWO)
        if any(map(re.compile(kind[1]).search, (text for text, *_ in texts)))
    }
    return [convention for convention in _CONVENTIONS if present.issuperset(convention.characters)]


def _gain(convention: _Convention, texts: list[_Text], fits: dict[int, _Fit]) -> int:
    """How many more spans fit by the convention, or 0 if the evidence for it is not clear."""
    moved = gained = lost = quoted = 0
    for text, edges, spans in texts:
        for span, start, end in convention.moves(text, spans):
            fitted, fits_now = fits[id(span)], _fit(text, edges, span, start, end) is not _Fit.NO
            moved += not (fitted is _Fit.BUT_FOR_AN_AFFIX and fits_now)
            gained += fits_now and fitted is _Fit.NO
            lost += not fits_now and fitted is not _Fit.NO
            quoted += span.given.quote is not None
    # Late starts are also what slips and prefixes look like, so they need more evidence.
    if convention.shift == _FROM_ONE_INCLUSIVE and not quoted:
        is_clear = gained > _MOST_SLIPS and 20 * lost <= gained
    else:
        is_clear = 4 * lost <= gained
    return gained - lost if is_clear and 2 * gained > moved else 0


def _may_be_inclusive(texts: list[_Text], fits: dict[int, _Fit]) -> bool:
    """In a script without spaces every span fits both ways, but for those of one character."""
    spans = [(text, edges, span) for text, edges, listed in texts for span in listed]
    return any(span.start == span.end and span.given.quote is None for *_, span in spans) and all(
        _fit(text, edges, span, span.start, span.end + 1) is _Fit.YES
        for text, edges, span in spans
        if fits[id(span)] is _Fit.YES or span.start == span.end
    )


def _fits_as_given(texts: list[_Text], words: Container[str]) -> dict[int, _Fit]:
    return {
        id(span): _fit(text, edges, span, *trimmed(text, span.start, span.end), words)
        for text, edges, spans in texts
        for span in spans
    }


def _fit(
    text: str, edges: Edges, span: CheckedSpan, start: int, end: int, words: Container[str] = ()
) -> _Fit:
    if not 0 <= start < end <= len(text):
        return _Fit.NO
    if span.given.quote is not None:
        return _Fit.YES if quotes_match(text[start:end], span.given.quote) else _Fit.NO
    if text[start].isspace() or text[end - 1].isspace():
        return _Fit.NO
    if start in edges and end in edges:
        return _Fit.YES
    cuts = cuts_of(text, edges, start, end).values()
    if all(cut and (cut.is_familiar or cut.leaves_a_word(words)) for cut in cuts):
        return _Fit.BUT_FOR_AN_AFFIX
    return _Fit.NO
