"""How far to believe that a word which no term matched is outside."""

from collections import Counter
from dataclasses import replace

from spacy.tokens import Doc

from nersmith.data.docbin import token_offsets
from nersmith.data.documents import Document, Entity, PartialLabel
from nersmith.runtime.document_pass import harmonise
from nersmith.runtime.words import Words

RARE_WORD_WEIGHT = 0.7
_HALF_DOUBT_COUNT = 10  # a word seen this often is doubted half as much as the rarest


def refine(doc: Doc, document: Document, counts: Counter[int]) -> Document:
    """Label the abbreviations that the text defines, and doubt rare content words most.

    Whoever made the list would have thought of a frequent entity. `counts` are by lower case.
    """
    blanket, *others = document.partial_labels
    hints = [
        PartialLabel(
            token.idx,
            token.idx + len(token),
            1 - (1 - blanket.weight) * _rarity(counts[token.lower]),
        )
        for token in doc
        if token.is_alpha and not token.is_stop
    ]
    words = Words.of(doc)
    starts, ends = (side[words.positions] for side in token_offsets(doc))
    labels = sorted({entity.label for entity in document.entities})
    matched = [
        (int(starts.searchsorted(start)), int(starts.searchsorted(end)), labels.index(label))
        for start, end, label in document.entities
    ]
    entities = [
        Entity(int(starts[first]), int(ends[last - 1]), labels[label])
        for first, last, label in harmonise(matched, words.orths.tolist(), (), doc.vocab.strings)
    ]
    return replace(document, entities=entities, partial_labels=hints + others, weak=False)


def _rarity(count: int) -> float:
    return _HALF_DOUBT_COUNT / (_HALF_DOUBT_COUNT + count)
