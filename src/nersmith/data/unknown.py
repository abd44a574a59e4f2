"""The parts of a text whose annotation is not known."""

from collections.abc import Iterable

from nersmith.data.account import Remainder, Ruling
from nersmith.data.records import Record

type Range = tuple[int, int]


def unknown_ranges(record: Record, rulings: list[Ruling]) -> list[Range]:
    """What set-aside spans, or the file itself, leave open, less the entities that stand."""
    ranges = [(hint.start, hint.end) for hint in record.partial_labels if not hint.weight]
    for ruling in rulings:
        if ruling.remainder is Remainder.UNKNOWN_TEXT:
            ranges.append((0, len(record.text)))
        elif ruling.remainder in (Remainder.UNKNOWN_WORDS, Remainder.MISS):
            ranges.append((ruling.start, ruling.end))
    if not ranges:
        return []
    entities = [(ruling.start, ruling.end) for ruling in rulings if ruling.stands]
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
