"""The parts of a text whose annotation is not known."""

from collections.abc import Iterable

from nersmith.data.account import CheckedSpan, Effect
from nersmith.data.records import Record

type Range = tuple[int, int]


def unknown_ranges(record: Record, spans: list[CheckedSpan]) -> list[Range]:
    """What a set-aside span or the file itself leaves unknown, less the entities."""
    ranges = [(part.start, part.end) for part in record.partial_labels if not part.weight]
    for span in spans:
        if span.effect is Effect.UNKNOWN_TEXT:
            ranges.append((0, len(record.text)))
        elif span.effect in (Effect.UNKNOWN_WORDS, Effect.MISS):
            ranges.append((span.start, span.end))
    if not ranges:
        return []
    entities = [(span.start, span.end) for span in spans if span.is_entity]
    length = len(record.text)
    return _complement(merged([*_complement(merged(ranges), length), *entities]), length)


def merged(ranges: Iterable[Range]) -> list[Range]:
    result: list[Range] = []
    for start, end in sorted(ranges):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def _complement(ranges: list[Range], length: int) -> list[Range]:
    edges = [0, *(edge for extent in ranges for edge in extent), length]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
