"""Copies of one text that are annotated differently."""

from collections import Counter, defaultdict
from itertools import accumulate

from nersmith.data.account import Remainder, Ruling
from nersmith.data.documents import PartialLabel
from nersmith.data.records import Record
from nersmith.data.unknown import merged, unknown_ranges

type Case = tuple[Record, list[Ruling]]


def reconcile_copies(cases: list[Case]) -> None:
    """A span stands if every copy has it or leaves its words unknown. Otherwise no copy has."""
    by_text: dict[tuple, list[Case]] = defaultdict(list)
    for case in cases:
        by_text[case[0].text, *case[0].boxes].append(case)
    for copies in by_text.values():
        if len(copies) > 1:
            _reconcile(copies)


def _reconcile(copies: list[Case]) -> None:
    versions: dict[tuple, Case] = {}
    for record, rulings in copies:
        key = (*((r.start, r.end, r.label, r.remainder) for r in rulings), *record.partial_labels)
        versions.setdefault(key, (record, rulings))
    extents = Counter(
        (ruling.start, ruling.end, ruling.label)
        for _, rulings in versions.values()
        for ruling in rulings
        if ruling.stands
    )
    undecided = {extent for extent, count in extents.items() if count < len(versions)}
    disputed: dict[tuple[int, int, str], str] = {}
    for record, rulings in versions.values():
        if not undecided:
            break
        known_before = list(accumulate(_known_characters(record, rulings), initial=0))
        own = {(ruling.start, ruling.end, ruling.label) for ruling in rulings if ruling.stands}
        for start, end, label in undecided - own:
            if known_before[end] > known_before[start]:
                disputed[start, end, label] = (
                    f"the same text at {record.place} is labelled otherwise"
                )
                undecided.remove((start, end, label))
    doubts = [PartialLabel(*extent) for extent in merged(extent[:2] for extent in disputed)]
    for record, rulings in copies:
        record.partial_labels = [*record.partial_labels, *doubts]
        for ruling in rulings:
            if ruling.stands and (cause := disputed.get((ruling.start, ruling.end, ruling.label))):
                ruling.set_aside(Remainder.UNKNOWN_WORDS, cause)


def _known_characters(record: Record, rulings: list[Ruling]) -> bytearray:
    known = bytearray([1]) * len(record.text)
    for start, end in unknown_ranges(record, rulings):
        known[start:end] = bytes(end - start)
    return known
