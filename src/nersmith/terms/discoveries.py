"""What a model finds beyond the list."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from nersmith.data.documents import Document, Entity, context, fingerprint
from nersmith.evaluation.comparison import predict
from nersmith.model.meta import HeldOutTerms
from nersmith.runtime.streaming import Tagger
from nersmith.terms.glossary import Entry


@dataclass
class Suggestion:
    term: str
    example: str
    labels: Counter[str] = field(default_factory=Counter)
    expected_right: float = 0.0  # the sum of its mentions' probabilities


def suggest(
    tagger: Tagger, documents: Iterable[Document], entries: list[Entry]
) -> list[Suggestion]:
    """The entities that are not listed, the surest and most frequent first."""
    listed = {fingerprint(entry.text) for entry in entries}
    found: dict[str, Suggestion] = {}
    for document, predictions in predict(tagger, documents):
        for start, end, label, score, *_ in predictions:
            term = " ".join(document.text[start:end].split())
            if score is not None and (key := fingerprint(term)) not in listed:
                if key not in found:
                    found[key] = Suggestion(term, "".join(context(document.text, start, end)))
                found[key].labels[label] += 1
                found[key].expected_right += score
    return sorted(found.values(), key=lambda suggestion: -suggestion.expected_right)


def mentions_of(entries: list[Entry], documents: list[Document]) -> list[dict[Entity, str]]:
    """For each labelled document, its entities that are one of these terms, and which."""
    terms = {fingerprint(entry.text) for entry in entries}
    return [
        {
            entity: term
            for entity in document.entities
            if (term := fingerprint(document.text[entity.start : entity.end])) in terms
        }
        for document in documents
    ]


def held_out_recall(
    tagger: Tagger, documents: list[Document], wanted: list[dict[Entity, str]]
) -> HeldOutTerms:
    """Each term counts the same, or the few frequent ones that no list omits would decide."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for (_, predictions), mentions in zip(predict(tagger, documents), wanted, strict=True):
        found = {prediction[:3] for prediction in predictions}
        for entity, term in mentions.items():
            outcomes[term].append(entity in found)
    return HeldOutTerms(
        terms=len(outcomes),
        mentions=sum(map(len, outcomes.values())),
        recall=fmean(map(fmean, outcomes.values())),
    )
