"""From the tag scores of several texts to the entities of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from spacy.strings import StringStore

from .confidence import DEFAULT_WEIGHTS, evidence
from .decoder import BEGIN, FORBIDDEN, INSIDE, SINGLE, Entity, best_entities
from .document_pass import harmonise, without_foreign_abbreviations
from .words import Words

_LENGTH_PENALTY = 0.5  # for each inner word: the networks let entities run on too long


@dataclass(frozen=True)
class Found:
    entities: list[list[Entity]]  # for each text
    added: list[bool]  # for each entity in turn: whether the document pass made it
    evidence: np.ndarray  # a row for each entity in turn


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
    scores[:, 1 + INSIDE :: 4] -= _LENGTH_PENALTY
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
            orths = words.orths.tolist()
            entities = without_foreign_abbreviations(own, orths, strings)
            entities = harmonise(entities, orths, words.taken, strings)
        known = set(own)
        added += [entity not in known for entity in entities]
        by_text.append(entities)
    if not added:
        return Found(by_text, added, np.zeros((0, len(DEFAULT_WEIGHTS) + scores.shape[1] // 4)))
    laid_out = [
        (start + first, end + first, label)
        for entities, first in zip(by_text, rows, strict=False)
        for start, end, label in entities
    ]
    return Found(by_text, added, evidence(scores, np.array(laid_out), np.array(added)))
