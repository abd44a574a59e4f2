"""Entities given by their text: every whole-word occurrence is meant."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from nersmith.data.documents import PartialLabel
from nersmith.data.edges import Edges
from nersmith.data.records import Fault, Record, Span, shorten
from nersmith.formats.fields import as_label


class Mention(NamedTuple):
    """A label and a text, in that order if `label_is_first` and otherwise in either."""

    one: str
    other: str
    label_is_first: bool


def place_mentions(parsed: list[tuple[Record, list[Mention]]]) -> None:
    """Add a file's mentions to their records as spans.

    Which side of a pair is the label is decided for the whole file, by which occurs in the texts.
    """
    undecided = [
        (record, mention)
        for record, mentions in parsed
        for mention in mentions
        if not mention.label_is_first
    ]
    lead = sum(
        (mention.other in record.text) - (mention.one in record.text)
        for record, mention in undecided
    )
    if undecided and not lead:
        record, mention = undecided[0]
        raise record.place.error(
            f"of {shorten(mention.one)} and {shorten(mention.other)}, both or neither are in the "
            'text, so which is the label? Check the text, or write {"label": ..., "text": ...}.'
        )
    for record, mentions in parsed:
        edges, found = Edges(record.text), []
        for one, other, label_is_first in mentions:
            label, surface = (one, other) if label_is_first or lead > 0 else (other, one)
            if surface.strip():
                record.exported = False
                found.append(_occurrences(record, surface, as_label(label, record.place), edges))
        record.spans += _outermost(found) if len(found) > 1 else chain(*found)


def _outermost(mentions: list[list[Span]]) -> Iterator[Span]:
    """A mention is meant inside a longer one only if it occurs nowhere else."""
    inner, outer = set(), (0, 0)
    for extent in sorted({(s.start, s.end) for s in chain(*mentions)}, key=lambda e: (e[0], -e[1])):
        if extent[1] <= outer[1]:
            inner.add(extent)
        else:
            outer = extent
    for spans in mentions:
        yield from [span for span in spans if (span.start, span.end) not in inner] or spans


def _occurrences(record: Record, surface: str, label: str, edges: Edges) -> list[Span]:
    """Occurrences in another letter case count if there is no exact one, and else are unknown."""
    words = surface.split()
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    found, position = [], 0
    while match := pattern.search(record.text, position):
        whole = match.start() in edges and match.end() in edges
        position = match.end() if whole else match.start() + 1
        if whole:
            found.append(match)
    any_exact = any(match[0].split() == words for match in found)
    spans = []
    for match in found:
        if not any_exact or match[0].split() == words:
            spans.append(Span(*match.span(), label))
        else:
            record.partial_labels.append(PartialLabel(*match.span()))
    return spans or [Span(0, 0, label, surface, fault=Fault.NOT_FOUND)]
