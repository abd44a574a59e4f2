"""The rules for the spans of one text: repair what is provable, set aside the rest."""

from itertools import groupby, pairwise

from nersmith.data.account import Remainder, Ruling
from nersmith.data.edges import Edges
from nersmith.data.records import Fault, shorten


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


def repair_spans(text: str, rulings: list[Ruling]) -> None:
    edges = Edges(text)
    for ruling in rulings:
        if ruling.stands:
            _check_place(text, ruling)
        if ruling.stands and not (ruling.start in edges and ruling.end in edges):
            _check_edges(text, edges, ruling)
    if len(rulings) > 1:
        _resolve_overlaps(text, rulings)


def _check_place(text: str, ruling: Ruling) -> None:
    start, end, quote, fault = ruling.start, ruling.end, ruling.span.quote, ruling.span.fault
    if fault is Fault.NOT_FOUND:
        ruling.set_aside(Remainder.UNKNOWN_TEXT, fault)
    elif start >= end:
        ruling.set_aside(Remainder.UNKNOWN_TEXT, "it does not end after its start")
    elif start < 0 or end > len(text):
        ruling.set_aside(Remainder.UNKNOWN_TEXT, f"it is outside the text's {len(text)} characters")
    elif fault is not None:
        remainder = Remainder.MISS if fault is Fault.DISCONTINUOUS else Remainder.UNKNOWN_WORDS
        ruling.set_aside(remainder, fault)
    elif quote is not None and not quotes_match(text[start:end], quote):
        ruling.set_aside(Remainder.UNKNOWN_TEXT, f"the file quotes it as {shorten(quote)}")
    elif text[start].isspace() or text[end - 1].isspace():
        start, end = trimmed(text, start, end)
        if start == end:
            ruling.set_aside(Remainder.UNKNOWN_TEXT, "it selects only white space")
        else:
            ruling.move(start, end, "white space at its edge")


def _check_edges(text: str, edges: Edges, ruling: Ruling) -> None:
    """An edge may move out by one letter, unless moving it in by one would do as well."""
    start, end = ruling.start, ruling.end
    if start not in edges and text[start - 1].isalpha() and start + 1 not in edges:
        start -= 1
    if end not in edges and text[end].isalpha() and end - 1 not in edges:
        end += 1
    if start in edges and end in edges:
        ruling.move(start, end, "one letter short of the word's edge")
    else:
        around = text[max(0, ruling.start - 12) : min(ruling.end, ruling.start + 40) + 12]
        ruling.set_aside(
            Remainder.MISS, f"it begins or ends inside a word, in {shorten(around, 70)}"
        )


def _resolve_overlaps(text: str, rulings: list[Ruling]) -> None:
    def standing() -> list[Ruling]:
        return [ruling for ruling in ordered if ruling.stands]

    ordered = sorted(rulings, key=lambda ruling: (ruling.start, -ruling.end))
    if all(one.end <= other.start for one, other in pairwise(standing())):
        return

    furthest: dict[str, Ruling] = {}
    for ruling in standing():
        outer = furthest.get(ruling.label)
        if outer is None or ruling.end > outer.end:
            furthest[ruling.label] = ruling
        elif (ruling.start, ruling.end) == (outer.start, outer.end):
            ruling.merge("a duplicate of another span")
        else:
            ruling.merge(f"inside {outer.describe(text)}")

    outermost: list[list[Ruling]] = []  # those of one extent together
    for (_, end), same in groupby(standing(), lambda ruling: (ruling.start, ruling.end)):
        if outermost and end <= outermost[-1][0].end:
            for ruling in same:
                ruling.set_aside(Remainder.MISS, f"nested in {outermost[-1][0].describe(text)}")
        else:
            outermost.append(list(same))
    for rivals in outermost:
        if len(rivals) > 1:
            labels = " and ".join(ruling.label for ruling in rivals[:5])
            for ruling in rivals:
                ruling.set_aside(Remainder.UNKNOWN_WORDS, f"it is labelled both {labels}")
    for (one, *_), (other, *_) in pairwise(outermost):
        if one.end > other.start:
            for ruling, crossed in ((one, other), (other, one)):
                if ruling.stands:
                    ruling.set_aside(Remainder.MISS, f"it crosses {crossed.describe(text)}")
