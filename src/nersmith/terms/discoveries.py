"""What a model finds beyond the list."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language

from nersmith.documents import Document, context, fingerprint
from nersmith.evaluation.judging import predict
from nersmith.terms.glossary import Entry


@dataclass
class Suggestion:
    term: str
    example: str
    labels: Counter[str] = field(default_factory=Counter)
    expected_right: float = 0.0  # the sum of its mentions' probabilities


def suggest(nlp: Language, documents: Iterable[Document], entries: list[Entry]) -> list[Suggestion]:
    """The entities that are not listed, the surest and most frequent first."""
    listed = {fingerprint(entry.text) for entry in entries}
    found: dict[str, Suggestion] = {}
    for document, _, predictions in predict(nlp, documents):
        for start, end, label, score, _ in predictions:
            term = " ".join(document.text[start:end].split())
            if score is not None and (key := fingerprint(term)) not in listed:
                if key not in found:
                    found[key] = Suggestion(term, "".join(context(document.text, start, end)))
                found[key].labels[label] += 1
                found[key].expected_right += score
    return sorted(found.values(), key=lambda suggestion: -suggestion.expected_right)


def held_out_recall(nlp: Language, full: list[Document], held_out: list[Entry]) -> dict[str, Any]:
    """How many mentions of terms that it was never given a model finds, in fully labelled texts."""
    wanted = {fingerprint(entry.text) for entry in held_out}
    mentions = found = 0
    for document, _, predictions in predict(nlp, full):
        targets = {
            entity
            for entity in document.entities
            if fingerprint(document.text[entity.start : entity.end]) in wanted
        }
        mentions += len(targets)
        found += len(targets.intersection(prediction[:3] for prediction in predictions))
    return {"terms": len(held_out), "mentions": mentions, "recall": found / max(1, mentions)}
