"""Where each span lies: repair what is provable, and set aside the rest."""

from collections import Counter
from functools import cache

from nersmith.data.account import CheckedRecord, CheckedSpan, Effect
from nersmith.data.affixes import Cut, Side, cut_at, shows_affixes, words_in
from nersmith.data.edges import Edges
from nersmith.data.notes import Notes
from nersmith.data.records import Fault, listed, shorten

# More spans than this, and than this share, are too many to have slipped the same way.
_MOST_SLIPS, _LARGEST_SHARE_OF_SLIPS = 10, 0.25
_EFFECTS = {
    Fault.NOT_FOUND: Effect.UNKNOWN_TEXT,
    Fault.NO_SUCH_WORDS: Effect.UNKNOWN_TEXT,
    Fault.DISCONTINUOUS: Effect.MISS,
    Fault.UNLABELLED: Effect.UNKNOWN_WORDS,
}

type _Cuts = dict[Side, Cut | None]  # the sides on which a span's edge is inside a word
type _Misfit = tuple[str, CheckedSpan, _Cuts]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    if not 0 <= start < end <= len(text):
        return start, end
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def quotes_match(selected: str, quote: str) -> bool:
    """Tools change the white space in a quote, and Label Studio writes a line break as \\n."""
    if selected == quote:
        return True
    return "".join(selected.split()) in (
        "".join(quote.split()),
        "".join(quote.replace("\\n", "").split()),
    )


def cuts_of(text: str, edges: Edges, start: int, end: int) -> _Cuts:
    sides = ((Side.START, start), (Side.END, end))
    return {side: cut_at(text, edges, at, side) for side, at in sides if at not in edges}


def repair_spans(corpora: list[list[CheckedRecord]], notes: Notes) -> None:
    """Affixes that one corpus shows count in the others, which may be too small to show them."""
    misfits = [_check_places(corpus) for corpus in corpora]
    sizes = [sum(len(spans) for _, spans in corpus) for corpus in corpora]
    words = cache(lambda: words_in(record.text for corpus in corpora for record, _ in corpus))
    affixed = {
        side
        for side in Side
        for found, size in zip(misfits, sizes, strict=True)
        if shows_affixes(_cuts_on(side, found), size, words)
    }
    for found, size in zip(misfits, sizes, strict=True):
        most = max(_MOST_SLIPS, _LARGEST_SHARE_OF_SLIPS * size)
        frequent = {side for side in Side if len(_cuts_on(side, found)) > most}
        for misfit in found:
            _mend_edges(*misfit, affixed, frequent)
    kept = [misfit for found in misfits for misfit in found if misfit[1].is_entity]
    for side in Side:
        if side in affixed and (affixes := Counter(cut.affix for cut in _cuts_on(side, kept))):
            notes.add(
                f"{affixes.total():,} span(s) {side} inside a word and are kept as annotated, "
                f"since the data keeps leaving out these affixes: "
                f"{listed(affix for affix, _ in affixes.most_common())}"
            )


def _cuts_on(side: Side, misfits: list[_Misfit]) -> list[Cut]:
    return [cut for *_, cuts in misfits if (cut := cuts.get(side))]


def _check_places(corpus: list[CheckedRecord]) -> list[_Misfit]:
    """Check that each span selects text, and return those with an edge inside a word."""
    misfits = []
    for record, spans in corpus:
        text, edges = record.text, Edges(record.text) if spans and not record.tokenized else None
        for span in spans:
            if span.is_entity:
                _check_place(text, span)
            if edges and span.is_entity and not (span.start in edges and span.end in edges):
                misfits.append((text, span, cuts_of(text, edges, span.start, span.end)))
    return misfits


def _check_place(text: str, span: CheckedSpan) -> None:
    start, end, quote, fault = span.start, span.end, span.given.quote, span.given.fault
    if fault and _EFFECTS[fault] is Effect.UNKNOWN_TEXT:
        span.set_aside(Effect.UNKNOWN_TEXT, fault)
    elif start >= end:
        span.set_aside(Effect.UNKNOWN_TEXT, "it does not end after its start")
    elif start < 0 or end > len(text):
        span.set_aside(Effect.UNKNOWN_TEXT, f"it is outside the text's {len(text)} characters")
    elif fault:
        span.set_aside(_EFFECTS[fault], fault)
    elif quote is not None and not quotes_match(text[start:end], quote):
        span.set_aside(Effect.UNKNOWN_TEXT, f"the file quotes it as {shorten(quote)}")
    elif text[start].isspace() or text[end - 1].isspace():
        start, end = trimmed(text, start, end)
        if start == end:
            span.set_aside(Effect.UNKNOWN_TEXT, "it selects only white space")
        else:
            span.move(start, end, "white space at its edge")


def _mend_edges(
    text: str, span: CheckedSpan, cuts: _Cuts, affixed: set[Side], frequent: set[Side]
) -> None:
    """An edge may move out by one letter, unless moving it in by one would do as well."""
    wrong = {side: cut for side, cut in cuts.items() if not (cut and side in affixed)}
    slips = [cut for cut in wrong.values() if cut and len(cut.affix) == 1 < len(cut.stem)]
    if len(slips) == len(wrong) and frequent.isdisjoint(wrong):
        start, end = span.start - (Side.START in wrong), span.end + (Side.END in wrong)
        span.move(start, end, "one letter short of the word's edge")
        return
    around = text[max(0, span.start - 12) : min(span.end, span.start + 40) + 12]
    cause = f"it begins or ends inside a word, in {shorten(around, 70)}"
    if len(slips) == len(wrong):
        cause += ", as too many do for a slip; parts of the data may count offsets differently"
    span.set_aside(Effect.MISS, cause)
