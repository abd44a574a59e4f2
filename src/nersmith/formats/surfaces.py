"""Entities given by their text: every whole-word occurrence is meant."""

import re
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
        edges = Edges(record.text)
        for one, other, label_is_first in mentions:
            label, surface = (one, other) if label_is_first or lead > 0 else (other, one)
            if surface.strip():
                record.exported = False
                _place(record, surface, as_label(label, record.place), edges)


def _place(record: Record, surface: str, label: str, edges: Edges) -> None:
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
    for match in found:
        if not any_exact or match[0].split() == words:
            record.spans.append(Span(*match.span(), label))
        else:
            record.partial_labels.append(PartialLabel(*match.span()))
    if not found:
        record.spans.append(Span(0, 0, label, surface, fault=Fault.NOT_FOUND))
