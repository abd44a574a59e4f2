"""Exact-match precision, recall and F1 on character offsets."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from nersmith.docbin import to_document, token_offsets
from nersmith.documents import Document, Entity


@dataclass
class Counts:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def scores(self) -> dict[str, float]:
        return {
            "p": self.right / max(1, self.predicted),
            "r": self.right / max(1, self.gold),
            "f": 2 * self.right / max(1, self.predicted + self.gold),
        }


def score(pairs: Iterable[tuple[Doc, Document]]) -> dict[str, Any]:
    """Score each tagged Doc against its gold document.

    A gold span that the model cannot express is a miss. A prediction on words whose annotation
    is unknown is neither right nor wrong.
    """
    by_label: dict[str, Counts] = defaultdict(Counts)
    documents = inexpressible = unscored = 0
    for doc, document in pairs:
        documents += 1
        gold = {*document.entities, *document.inexpressible}
        predicted = {Entity(span.start_char, span.end_char, span.label_) for span in doc.ents}
        if document.hints:
            unknown = _unknown_characters(document)
            doubtful = {
                found for found in predicted - gold if 1 in unknown[found.start : found.end]
            }
            predicted -= doubtful
            unscored += len(doubtful)
        for entity in gold:
            by_label[entity.label].gold += 1
        for entity in predicted:
            by_label[entity.label].predicted += 1
            by_label[entity.label].right += entity in gold
        if missed := gold - predicted:
            starts, ends = (set(side.tolist()) for side in token_offsets(doc))
            off_edges = {
                span for span in missed if span.start not in starts or span.end not in ends
            }
            inexpressible += len(off_edges | missed.intersection(document.inexpressible))

    total = Counts(
        right=sum(counts.right for counts in by_label.values()),
        predicted=sum(counts.predicted for counts in by_label.values()),
        gold=sum(counts.gold for counts in by_label.values()),
    )
    return {
        **{f"ents_{name}": value for name, value in total.scores().items()},
        "ents_per_type": {
            label: counts.scores() | vars(counts) for label, counts in sorted(by_label.items())
        },
        **vars(total),
        "documents": documents,
        "inexpressible": inexpressible,
        "unscored": unscored,
    }


def score_examples(examples: Iterable[Example]) -> dict[str, Any]:
    scores = score((example.predicted, to_document(example.reference)) for example in examples)
    return {name: value for name, value in scores.items() if name.startswith("ents_")}


def _unknown_characters(document: Document) -> bytearray:
    unknown = bytearray(len(document.text))
    for hint in document.hints:
        doubt = hint.weight < 1 or len(hint.tags or ()) > 1
        unknown[hint.start : hint.end] = bytes([doubt]) * (hint.end - hint.start)
    for start, end, _ in (*document.entities, *document.inexpressible):
        unknown[start:end] = bytes(end - start)
    return unknown
