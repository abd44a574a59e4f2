"""Documents that are lists of sentences, as DyGIE and SciERC have them."""

from copy import copy
from itertools import accumulate
from typing import Any

from nersmith.formats.fields import first
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.entries import Entry


def flatten_sentences(entries: list[Entry]) -> None:
    """Join the sentences' words, tags and spans into one list of each for the document."""
    if first(entries[0].fields, keys.WORDS, list) is None:
        return
    spans: list[tuple[list[Any], int]] = []  # each with the number of words before its sentence
    for fields, *_ in entries:
        match first(fields, keys.WORDS):
            case [[str(), *_], *_] as sentences if all(isinstance(s, list) for s in sentences):
                before = list(accumulate(map(len, sentences), initial=0))
            case _:
                continue
        for key, value in fields.items():
            if _is_by_sentence(value, len(sentences)):
                # Copies, since the spans may be moved below and may be the caller's own lists.
                copies = [list(map(copy, items)) for items in value]
                fields[key] = [item for items in copies for item in items]
                spans += [
                    (item, start)
                    for items, start in zip(copies, before, strict=False)
                    for item in items
                    if key in keys.SPANS and isinstance(item, list) and _are_offsets(item[:2])
                ]
    # Some count the words through the document, as DyGIE does, and some anew in each sentence.
    if 10 * sum(span[0] < start for span, start in spans) > sum(start > 0 for _, start in spans):
        for span, start in spans:
            span[:2] = span[0] + start, span[1] + start


def _is_by_sentence(value: Any, sentences: int) -> bool:
    if not isinstance(value, list) or len(value) != sentences:
        return False
    return all(
        isinstance(items, list) and not (_are_offsets(items[:2]) and str in map(type, items))
        for items in value
    ) and not any(isinstance(item, dict) for items in value for item in items[:1])


def _are_offsets(values: list[Any]) -> bool:
    return list(map(type, values)) == [int, int]
