"""Learn from the annotations where words must be cut, and where an entity may not run on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from nersmith.data.documents import Document
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter, item_starts

_LONGEST_AFFIX = 3
# An affix is stored with the model as plain text, so it must not be a part of one name.
_LEAST_STEMS = 3
# Of the short lines' ends. If more lie inside entities, as in addresses, they end nothing.
_CROSSED_SHARE = 0.01
_LETTERS = r"[\p{L}\p{M}]"
_PREFIX = regex.compile(rf"(?<=(?<!{_LETTERS})({_LETTERS}{{1,{_LONGEST_AFFIX}}})){_LETTERS}")
_SUFFIX = regex.compile(rf"(?<={_LETTERS})({_LETTERS}{{1,{_LONGEST_AFFIX}}})(?!{_LETTERS})")
_IN_NUMBER = regex.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")


def learn_splitter(documents: Sequence[Document]) -> Splitter:
    stems: tuple[dict[str, set[str]], ...] = defaultdict(set), defaultdict(set)
    whole_numbers = True
    for text, *edges in _spans(documents):
        for edge, pattern, found in zip(edges, (_PREFIX, _SUFFIX), stems, strict=True):
            if (match := pattern.match(text, edge)) and not _is_cut(text, edge):
                found[match[1].lower()].add(text[slice(*edges)].lower())
            whole_numbers = whole_numbers and not _IN_NUMBER.match(text, edge)
    prefixes, suffixes = (
        sorted(affix for affix, words in found.items() if len(words) >= _LEAST_STEMS)
        for found in stems
    )
    return Splitter(
        whole_numbers=whole_numbers,
        short_lines_end_items=not _run_over_short_lines(documents),
        prefixes=prefixes,
        suffixes=suffixes,
    )


def _spans(documents: Sequence[Document]) -> Iterator[tuple[str, int, int]]:
    return (
        (item.text, *entity[:2]) for item in documents for entity in item.entities + item.nested
    )


def _is_cut(text: str, edge: int) -> bool:
    """As between two scripts, or two Chinese characters."""
    return len(Splitter()([Page(text[edge - 1 : edge + 1])]).words) > 3


def _run_over_short_lines(documents: Sequence[Document]) -> bool:
    ends = crossed = 0
    with_lines = [item for item in documents if "\n" in item.text or "\r" in item.text]
    if not any(
        "\n" in text[start:end] or "\r" in text[start:end]
        for text, start, end in _spans(with_lines)
    ):
        return False
    for item in with_lines:
        batch = Splitter(short_lines_end_items=False)([Page(item.text)])
        offsets = batch.words.starts[item_starts(batch)]
        ends += len(offsets)
        for start, end, _ in item.entities:
            crossed += offsets.searchsorted(end) - offsets.searchsorted(start, "right")
    return crossed > _CROSSED_SHARE * ends
