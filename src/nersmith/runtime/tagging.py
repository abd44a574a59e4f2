"""From the tag scores of several texts to the entities of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from spacy.strings import StringStore
from spacy.tokens import Doc

from .confidence import DEFAULT_WEIGHTS, evidence
from .decoder import BEGIN, FORBIDDEN, SINGLE, Entity, best_entities
from .document_pass import harmonise
from .words import Words

_TOKENS_AT_ONCE = 8_000


@dataclass(frozen=True)
class Found:
    entities: list[list[Entity]]  # for each text
    added: list[bool]  # for each entity in turn: whether the document pass made it
    evidence: np.ndarray  # a row for each entity in turn


def in_groups(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """Enough text to spread numpy's overhead, and little enough to stay in the CPU's cache."""
    group: list[Doc] = []
    tokens = 0
    for doc in docs:
        if group and tokens + len(doc) > _TOKENS_AT_ONCE:
            yield group
            group, tokens = [], 0
        group.append(doc)
        tokens += len(doc)
    if group:
        yield group


def first_rows(batch: Sequence[Words]) -> list[int]:
    """Where each text begins when they are laid end to end, a boundary word around each."""
    return list(accumulate((len(words.orths) + 1 for words in batch), initial=1))


def find_entities(
    batch: Sequence[Words],
    scores: np.ndarray,
    strings: StringStore,
    *,
    document_pass: bool,
    bias: float,
) -> Found:
    """`scores` has a row for each word and each boundary, and is changed."""
    rows = first_rows(batch)
    for part in (BEGIN, SINGLE) if bias else ():
        scores[:, 1 + part :: 4] += bias
    scores[np.array(rows) - 1, 1:] = FORBIDDEN
    for words, first in zip(batch, rows, strict=False):
        if words.taken:
            scores[np.array(words.taken) + first, 1:] = FORBIDDEN
    decoded = best_entities(scores)
    cuts = np.searchsorted([entity[0] for entity in decoded], rows).tolist()
    by_text: list[list[Entity]] = []
    added: list[bool] = []
    for words, first, (low, high) in zip(batch, rows, pairwise(cuts), strict=False):
        entities = own = [
            (start - first, end - first, label) for start, end, label in decoded[low:high]
        ]
        if document_pass and own:
            entities = harmonise(own, words.orths.tolist(), words.taken, strings)
        known = set(own)
        added += [entity not in known for entity in entities]
        by_text.append(entities)
    if not added:
        return Found(by_text, added, np.zeros((0, len(DEFAULT_WEIGHTS))))
    laid_out = [
        (start + first, end + first, label)
        for entities, first in zip(by_text, rows, strict=False)
        for start, end, label in entities
    ]
    return Found(by_text, added, evidence(scores, np.array(laid_out), np.array(added)))
