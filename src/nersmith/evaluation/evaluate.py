"""All that can be said of a pipeline on some data."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.pipeline import EntityRuler

from nersmith.data.documents import Document, fingerprint
from nersmith.evaluation.comparison import Comparison, compare_all
from nersmith.evaluation.curves import confidence_curves
from nersmith.evaluation.diagnosis import diagnose
from nersmith.evaluation.intervals import differences, intervals
from nersmith.evaluation.mistakes import Mistake, find_mistakes, summarise
from nersmith.evaluation.scores import score
from nersmith.model.folder import META_KEY

type Track = Callable[[list[Document], str], Iterable[Document]]


@dataclass
class Evaluation:
    metrics: dict[str, Any]  # as in metrics.json; no text
    results: list[Comparison]
    mistakes: list[Mistake]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each label, and one for all."""
        from pandas import DataFrame

        return DataFrame(label_records(self.metrics)).set_index("label")


def label_records(metrics: dict[str, Any]) -> list[dict[str, Any]]:
    overall = metrics | {name: metrics[f"ents_{name}"] for name in "prf"}
    records = []
    for label, values in [*metrics["ents_per_type"].items(), ("(all)", overall)]:
        record = {"label": label}
        for key, name in (("p", "precision"), ("r", "recall"), ("f", "f1")):
            low, high = values["intervals"][key]
            record |= {name: values[key], f"{name}_low": low, f"{name}_high": high}
        records.append(record | {name: values[name] for name in ("right", "predicted", "gold")})
    return records


def evaluate(
    nlp: Language,
    documents: list[Document],
    *,
    track: Track,
    seen_entities: Collection[str] | None = None,
    other: Language | None = None,
) -> Evaluation:
    """Against documents labelled by rules, the model alone is scored, and that is agreement."""
    made = nlp.meta.get(META_KEY, {})
    annotated = {entity.label for document in documents for entity in document.entities}
    ignored = set(made.get("optional_labels", ())) - annotated
    rulers = [name for name, component in nlp.pipeline if isinstance(component, EntityRuler)]
    weak = all(document.weak for document in documents)

    def run(pipeline: Language, disabled: Iterable[str] = ()) -> list[Comparison]:
        with pipeline.select_pipes(disable=list(disabled)):
            return compare_all(pipeline, track(documents, "Tagging"), ignored)

    results = run(nlp, rulers if weak else ())
    evaluation = summarised(results)
    metrics = evaluation.metrics
    metrics |= {"basis": "agreement" if weak else "gold", "ignored_labels": sorted(ignored)}
    metrics |= {name: made[name] for name in ("history", "held_out_terms") if name in made}
    metrics["diagnosis"] = diagnose(nlp, results)
    if rulers and not weak and len(rulers) < len(nlp.pipe_names):
        others = [name for name in nlp.pipe_names if name not in rulers]
        parts = {"rules": run(nlp, others), "model": run(nlp, rulers), "both": results}
        metrics["parts"] = {name: _overall(score(part)) for name, part in parts.items()}
    if seen_entities is not None:
        metrics["recall_by_novelty"] = _recall_by_novelty(results, seen_entities)
    if other is not None:
        rivals = run(other)
        labels = sorted({*metrics["ents_per_type"], *score(rivals)["ents_per_type"]})
        *by_label, overall = differences(results, rivals, labels)
        metrics["comparison"] = overall | {"per_type": dict(zip(labels, by_label, strict=True))}
    return evaluation


def summarised(results: list[Comparison]) -> Evaluation:
    metrics, mistakes = score(results), find_mistakes(results)
    *by_label, metrics["intervals"] = intervals(results, list(metrics["ents_per_type"]))
    for values, bounds in zip(metrics["ents_per_type"].values(), by_label, strict=True):
        values["intervals"] = bounds
    metrics |= summarise(mistakes, metrics) | confidence_curves(results, metrics["gold"])
    return Evaluation(metrics, results, mistakes)


def entity_prints(documents: Iterable[Document]) -> set[str]:
    return {
        fingerprint(item.text[start:end]) for item in documents for start, end, _ in item.entities
    }


def _overall(scores: dict[str, Any]) -> dict[str, float]:
    return {name: scores[f"ents_{name}"] for name in "prf"}


def _recall_by_novelty(results: list[Comparison], seen: Collection[str]) -> dict[str, Any]:
    outcomes: dict[str, list[bool]] = {"seen": [], "unseen": []}
    for compared in results:
        found = {prediction[:3] for prediction in compared.predictions}
        for entity in compared.gold:
            is_seen = fingerprint(compared.document.text[entity.start : entity.end]) in seen
            outcomes["seen" if is_seen else "unseen"].append(entity in found)
    return {
        name: {"r": sum(listed) / len(listed) if listed else None, "gold": len(listed)}
        for name, listed in outcomes.items()
    }
