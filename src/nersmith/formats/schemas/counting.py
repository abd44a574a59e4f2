"""Whether a file's offsets count characters or words, and whether a span's last word is included.

The data decides only where the evidence is clear. How characters are counted is left to
`data.conventions`, which all formats share.
"""

from collections.abc import Sequence
from typing import NamedTuple

from nersmith.data.edges import Edges
from nersmith.data.notes import Notes
from nersmith.data.records import Fault, Place, Record, Span
from nersmith.data.repair import quotes_match
from nersmith.errors import NersmithError
from nersmith.formats.options import OFFSETS
from nersmith.formats.schemas.sentences import lay_out

CHARACTERS, CHARACTERS_INCLUSIVE, WORDS, WORDS_INCLUSIVE = OFFSETS
_SAMPLE = 200  # records
_NEARLY_ALL, _MOST = 0.9, 0.8
_FEW = 3  # spans, of which fewer may fit a reading by chance
_ENOUGH = 20  # spans, among which one would be a single word
_MANY = 200  # spans, among which one would begin its text
_DECIDED = {
    WORDS: "offsets count words, and ends are exclusive",
    WORDS_INCLUSIVE: "offsets count words, and ends are inclusive",
}


class Draft(NamedTuple):
    """A record whose offsets are still as the file gave them."""

    record: Record
    words: Sequence[str] | None  # where the file lists them

    def word_list(self) -> Sequence[str]:
        return self.record.text.split() if self.words is None else self.words


def settle_offsets(
    drafts: list[Draft], stated: str | None, usual: str | None, notes: Notes
) -> None:
    """Turn offsets into characters. `stated` is the user's choice, and `usual` the format's."""
    annotated = [draft for draft in drafts if draft.record.spans]
    if not annotated:
        return
    counting = stated or _decide(annotated, usual)
    if not stated and counting in _DECIDED:
        notes.add(f"{_DECIDED[counting]}, as the spans show", annotated[0].record.place.file)
    for draft in drafts:
        draft.record.counting_stated = stated is not None
        if counting in (WORDS, WORDS_INCLUSIVE):
            _count_words(draft, inclusive=counting == WORDS_INCLUSIVE)
        elif counting == CHARACTERS_INCLUSIVE:
            for span in draft.record.spans:
                span.end += 1


def _count_words(draft: Draft, *, inclusive: bool) -> None:
    record, words = draft.record, draft.word_list()
    record.text, starts = lay_out(words, record.text)
    record.tokenized = record.counting_stated = True
    for span in record.spans:
        if _selects_words(span, words, inclusive=inclusive):
            last = span.end - (not inclusive)
            span.start, span.end, span.quote = (
                starts[span.start],
                starts[last] + len(words[last]),
                None,
            )
        else:
            span.fault = span.fault or Fault.NO_SUCH_WORDS


def _selects_words(span: Span, words: Sequence[str], *, inclusive: bool) -> bool:
    end = span.end + inclusive
    if not 0 <= span.start < end <= len(words):
        return False
    selected = " ".join(words[span.start : end])
    return span.quote is None or quotes_match(selected.casefold(), span.quote.casefold())


def _decide(drafts: list[Draft], usual: str | None) -> str:
    sample = drafts[:_SAMPLE]
    spans = _with_words(sample)
    exclusive, inclusive = (
        sum(_selects_words(span, words, inclusive=choice) for words, span in spans) / len(spans)
        for choice in (False, True)
    )
    as_words = max(exclusive, inclusive)
    if usual == CHARACTERS or as_words < (0.5 if usual else _MOST):
        return CHARACTERS
    place = sample[0].record.place.at(0)
    as_characters = sum(map(_fitting_characters, sample)) / len(spans)
    if 2 * sum(span.quote is not None for _, span in spans) > len(spans):
        if as_characters >= as_words:
            return CHARACTERS
        return WORDS_INCLUSIVE if inclusive > exclusive else WORDS
    if all(draft.words is None for draft in sample):
        if as_characters >= 0.5 or len(spans) < _FEW:
            return CHARACTERS
        raise _unclear(place, "most offsets do not fit as characters, but all would fit as words")
    # Where each word is one character, the two readings are the same.
    if as_characters >= _NEARLY_ALL and any(len(word) > 1 for words, _ in spans for word in words):
        if len(spans) >= _FEW and (not usual or as_characters > as_words):
            return CHARACTERS
        if not usual:
            raise _unclear(place, "the offsets fit both as characters and as words")
    return _decide_ends(drafts, usual, place)


def _with_words(drafts: list[Draft]) -> list[tuple[Sequence[str], Span]]:
    listed = ((draft.word_list(), draft.record.spans) for draft in drafts)
    return [(words, span) for words, spans in listed for span in spans]


def _fitting_characters(draft: Draft) -> int:
    """Without a list of words, a span may be one character off, as a convention would explain."""
    text, spans = draft.record.text, draft.record.spans
    edges: Edges | set[int] = Edges(text)
    if draft.words is not None:
        starts = lay_out(draft.words, text)[1]
        edges = {*starts, *(at + len(word) for at, word in zip(starts, draft.words, strict=False))}
    leeway = (0, 1, -1) if draft.words is None else (0,)

    def fits(span: Span) -> bool:
        if span.quote is not None:
            return any(quotes_match(text[span.start : span.end + n], span.quote) for n in (0, 1))
        is_near = (any(at + n in edges for n in leeway) for at in (span.start, span.end))
        return span.start < span.end + (draft.words is None) and all(is_near)

    return sum(map(fits, spans))


def _decide_ends(drafts: list[Draft], usual: str | None, place: Place) -> str:
    """Only an inclusive end can equal its start, and only an exclusive one the number of words."""
    spans = _with_words(drafts)
    if len(spans) >= _MANY and all(span.start for _, span in spans):
        raise _unclear(
            place,
            "the offsets count words, but none is 0. If they count from 1, take 1 off each",
        )
    single = sum(span.start == span.end for _, span in spans) / len(spans)
    at_the_end = sum(span.end == len(words) for words, span in spans) / len(spans)
    if single >= 0.05 and single > 20 * at_the_end:
        return WORDS_INCLUSIVE
    if single <= 0.01 and at_the_end > single:
        return WORDS
    if not single and not at_the_end:
        # Nor do entities end in a full stop or a comma.
        ends = [words[span.end] for words, span in spans if 0 <= span.end < len(words)]
        stops = sum(word in ".,;:。，" for word in ends)
        is_exclusive = len(spans) >= _ENOUGH or stops >= max(2, len(spans) / 5)
        if usual == WORDS_INCLUSIVE and not is_exclusive:
            return WORDS_INCLUSIVE
        if usual == WORDS or (is_exclusive and usual != WORDS_INCLUSIVE):
            return WORDS
    raise _unclear(place, "the offsets count words, but nothing shows whether ends are inclusive")


def _unclear(place: Place, why: str) -> NersmithError:
    return place.error(f"{why}. Say what they count with --offsets: {', '.join(OFFSETS)}.")
