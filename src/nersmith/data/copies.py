"""Copies of one text that are annotated differently."""

from collections import Counter, defaultdict
from itertools import accumulate

from nersmith.data.account import CheckedRecord, CheckedSpan, Effect
from nersmith.data.documents import PartialLabel
from nersmith.data.records import Record
from nersmith.data.unknown import merged, unknown_ranges


def reconcile_copies(records: list[CheckedRecord]) -> None:
    """Keep a span only if every other copy of its text has it, or leaves its words unknown."""
    by_text: dict[tuple, list[CheckedRecord]] = defaultdict(list)
    for record, spans in records:
        by_text[record.text, *record.boxes].append((record, spans))
    for copies in by_text.values():
        if len(copies) > 1:
            _reconcile(copies)


def _reconcile(copies: list[CheckedRecord]) -> None:
    versions: dict[tuple, CheckedRecord] = {}
    for record, spans in copies:
        key = (*((r.start, r.end, r.label, r.effect) for r in spans), *record.partial_labels)
        versions.setdefault(key, (record, spans))
    extents = Counter(
        (span.start, span.end, span.label)
        for _, spans in versions.values()
        for span in spans
        if span.is_entity
    )
    undecided = {extent for extent, count in extents.items() if count < len(versions)}
    disputed: dict[tuple[int, int, str], str] = {}
    for record, spans in versions.values():
        if not undecided:
            break
        known_before = list(accumulate(_known_characters(record, spans), initial=0))
        own = {(span.start, span.end, span.label) for span in spans if span.is_entity}
        for start, end, label in undecided - own:
            if known_before[end] > known_before[start]:
                disputed[start, end, label] = (
                    f"the same text at {record.place} is labelled otherwise"
                )
                undecided.remove((start, end, label))
    doubts = [PartialLabel(*extent) for extent in merged(extent[:2] for extent in disputed)]
    for record, spans in copies:
        record.partial_labels = [*record.partial_labels, *doubts]
        for span in spans:
            if span.is_entity and (cause := disputed.get((span.start, span.end, span.label))):
                span.set_aside(Effect.UNKNOWN_WORDS, cause)


def _known_characters(record: Record, spans: list[CheckedSpan]) -> bytearray:
    known = bytearray([1]) * len(record.text)
    for start, end in unknown_ranges(record, spans):
        known[start:end] = bytes(end - start)
    return known
