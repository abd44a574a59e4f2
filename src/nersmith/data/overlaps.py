"""Spans of one text that overlap: duplicates, rival labels, nesting and crossing."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import groupby, pairwise

from nersmith.data.account import CheckedRecord, CheckedSpan, Effect
from nersmith.data.documents import Entity

FEWEST_INNER_SPANS, SMALLEST_INNER_SHARE = 20, 0.01


def _in_order(spans: Iterable[CheckedSpan]) -> list[CheckedSpan]:
    """The entities among the spans, each before those inside it."""
    return sorted((span for span in spans if span.is_entity), key=lambda s: (s.start, -s.end))


def has_overlaps(spans: list[CheckedSpan]) -> bool:
    if len(spans) < 2:
        return False
    extents = sorted([(span.start, span.end) for span in spans if span.is_entity])
    return any(one[1] > other[0] for one, other in pairwise(extents))


def split_by_depth(spans: Iterable[CheckedSpan]) -> tuple[list[Entity], list[Entity]]:
    """The outermost entities, and those inside a longer one. Both are sorted."""
    outer: list[Entity] = []
    inner: list[Entity] = []
    for span in _in_order(spans):
        entity = Entity(span.start, span.end, span.label)
        is_inner = outer and entity.end <= outer[-1].end and entity[:2] != outer[-1][:2]
        (inner if is_inner else outer).append(entity)
    return outer, sorted(inner)


def shows_nesting(overlapping: list[CheckedRecord], spans: int) -> bool:
    """Whether the inner spans are too many to be strays, among `spans` in all."""
    inner = 0
    for record, checked in overlapping:
        found = len(set(split_by_depth(checked)[1]))
        if found and record.nests:
            return True
        inner += found * (not record.second_opinion)
    return inner >= max(FEWEST_INNER_SPANS, SMALLEST_INNER_SHARE * spans)


def resolve_overlaps(text: str, spans: list[CheckedSpan], *, nested: bool) -> None:
    """Afterwards, two entities overlap only if `nested`, and one lies inside the other."""
    seen = set()
    for span in _in_order(spans):
        if (key := (span.start, span.end, span.label)) in seen:
            span.merge("a duplicate of another span")
        seen.add(key)
    if not nested:
        _flatten(text, spans)
    extents = [list(same) for _, same in groupby(_in_order(spans), lambda s: (s.start, s.end))]
    for rivals in extents:
        if len(rivals) > 1:
            labels = " and ".join(span.label for span in rivals[:5])
            for span in rivals:
                span.set_aside(Effect.UNKNOWN_WORDS, f"it is labelled both {labels}")
    for span, crossed in _crossings([rivals[0] for rivals in extents]):
        if span.is_entity:
            span.set_aside(Effect.MISS, f"it crosses {crossed.describe(text)}")


def _flatten(text: str, spans: list[CheckedSpan]) -> None:
    furthest: dict[str, CheckedSpan] = {}
    for span in _in_order(spans):
        if span.label in furthest and span.end <= furthest[span.label].end:
            span.merge(f"inside {furthest[span.label].describe(text)}")
        else:
            furthest[span.label] = span
    outer = None
    for span in _in_order(spans):
        if outer is None or span.end > outer.end:
            outer = span
        elif (span.start, span.end) != (outer.start, outer.end):
            span.set_aside(Effect.MISS, f"nested in {outer.describe(text)}")


def _crossings(spans: list[CheckedSpan]) -> Iterator[tuple[CheckedSpan, CheckedSpan]]:
    """Each span that crosses another, with that other. No two of `spans` have one extent."""
    forwards = [(span.start, span.end, index) for index, span in enumerate(spans)]
    backwards = [(-end, -start, index) for start, end, index in forwards]
    for extents in (forwards, backwards):
        open_ends: list[tuple[int, int]] = []
        for start, end, index in sorted(extents, key=lambda extent: (extent[0], -extent[1])):
            while open_ends and open_ends[0][0] <= start:
                heappop(open_ends)
            if open_ends and open_ends[0][0] < end:
                yield spans[index], spans[open_ends[0][1]]
            heappush(open_ends, (end, index))
