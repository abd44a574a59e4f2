"""All that can be said of a pipeline on some data."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nersmith.data.advice import template
from nersmith.data.documents import Document, digest, fingerprint
from nersmith.evaluation.comparison import Comparison, compare
from nersmith.evaluation.curves import calibration, precision_recall
from nersmith.evaluation.diagnosis import diagnose
from nersmith.evaluation.intervals import differences, intervals
from nersmith.evaluation.leaks import Exposure, leak_curve
from nersmith.evaluation.mistakes import Mistake, find_mistakes, summarise
from nersmith.evaluation.runs import Runs, Track
from nersmith.evaluation.scores import score, scores_by_depth
from nersmith.model.folder import pipeline_sha256
from nersmith.model.meta import Basis, Provenance
from nersmith.model.seen import Seen, exact_print
from nersmith.runtime.recall import DEFAULT_RECALL
from nersmith.runtime.streaming import Tagger


@dataclass
class Evaluation:
    metrics: dict[str, Any]  # as in metrics.json; no text
    results: list[Comparison]
    mistakes: list[Mistake]
    leaks: list[Exposure] = field(default_factory=list)  # what `redact` would leave showing

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each label, and one for all."""
        from pandas import DataFrame

        return DataFrame(label_records(self.metrics)).set_index("label")


def label_records(metrics: dict[str, Any]) -> list[dict[str, Any]]:
    overall = metrics | {name: metrics[f"ents_{name}"] for name in "prf"}
    records = []
    # Agreement is not called F1.
    names = ("precision", "recall", "f1" if Basis(metrics["basis"]).is_accuracy else "agreement")
    for label, values in [*metrics["ents_per_type"].items(), ("(all)", overall)]:
        record = {"label": label}
        for key, name in zip("prf", names, strict=True):
            low, high = values["intervals"][key]
            record |= {name: values[key], f"{name}_low": low, f"{name}_high": high}
        records.append(record | {name: values[name] for name in ("right", "predicted", "gold")})
    return records


def evaluate(
    tagger: Tagger,
    documents: list[Document],
    *,
    track: Track,
    seen: Seen | None = None,
    other: Tagger | None = None,
) -> Evaluation:
    """Texts that the model has `seen` are scored only if there are no others.

    Against documents labelled by rules, the model alone is scored.
    """
    made = Provenance.of(tagger.meta)
    annotated = {entity.label for item in documents for entity in (*item.entities, *item.nested)}
    ignored = set(made.optional_labels) - annotated
    has_folds = seen is not None and bool(seen.out_of_fold)
    has_folds = has_folds and made.pipeline_sha256 == pipeline_sha256(tagger)
    basis, scored = _what_to_score(documents, seen, has_folds=has_folds)
    runs = Runs(tagger, scored, ignored, track)
    if seen and basis is Basis.CROSS_VALIDATION:
        results = [compare(d, seen.out_of_fold[exact_print(d.text)], ignored) for d in scored]
    else:
        results = runs.as_it_is(with_rulers=basis is not Basis.RULES)
    evaluation = summarised(results, basis)
    metrics = evaluation.metrics
    metrics |= made.model_dump(
        include={"history", "history_basis", "held_out_terms", "folds"},
        mode="json",
        exclude_none=True,
    )
    metrics |= {
        "data_sha256": digest(documents),
        "seen": seen and _count_seen(documents, seen),
        "left_out": len(documents) - len(scored),
        "ignored_labels": sorted(ignored),
        "unknown_labels": sorted(
            annotated - tagger.labels - {p.label for r in results for p in r.predictions}
        ),
        "diagnosis": diagnose(tagger, results),
    }
    teacher = made.teacher
    if basis is Basis.TRAINING and made.basis is Basis.TEACHER and teacher and teacher.basis:
        agreement = tagger.meta["performance"]["ents_f"]
        metrics["taught"] = teacher.model_dump(mode="json") | {"agreement": agreement}
    if basis is Basis.CROSS_VALIDATION:  # the model itself knows these texts, so it is not run
        return evaluation
    if runs.has_thresholds:
        with_rulers = basis is not Basis.RULES
        metrics["precision_recall"] = precision_recall(
            lambda at: runs.at(at, with_rulers=with_rulers)
        )
    if basis is not Basis.RULES and 0 < len(tagger.rulers) < len(tagger.components):
        rules = runs.of(tagger.without(tagger.components.keys() - tagger.rulers))
        parts = {"rules": rules, "model": runs.as_it_is(with_rulers=False), "both": results}
        metrics["parts"] = {name: _overall(score(part)) for name, part in parts.items()}
        metrics["rules"] = runs.rules(parts["model"])
    if runs.has_thresholds and basis.is_accuracy:
        table, exposures = runs.leaks(results)
        # With several recognisers there is no one threshold, so this data chooses it.
        own = [part.settings.recall for part in tagger.recognizers.values()]
        stored = own[0] if len(own) == 1 else None
        threshold = (stored or table).choose(DEFAULT_RECALL).threshold
        metrics["redaction"] = {
            "threshold": threshold,
            "is_stored": bool(stored),
            "curve": list(leak_curve(table)),
        }
        evaluation.leaks = [one for one in exposures if one.level < np.float32(threshold)]
    if seen and basis.is_accuracy:
        metrics["recall_by_novelty"] = _recall_by_novelty(results, seen.entities)
        metrics["like_training"] = sum(template(item) in seen.templates for item in scored)
    if other is not None:
        rivals = runs.of(other)
        labels = sorted({*metrics["ents_per_type"], *score(rivals)["ents_per_type"]})
        *by_label, overall = differences(results, rivals, labels)
        metrics["comparison"] = overall | {"per_type": dict(zip(labels, by_label, strict=True))}
    return evaluation


def summarised(results: list[Comparison], basis: Basis = Basis.GOLD) -> Evaluation:
    metrics, mistakes = score(results), find_mistakes(results)
    *by_label, metrics["intervals"] = intervals(results, list(metrics["ents_per_type"]))
    for values, bounds in zip(metrics["ents_per_type"].values(), by_label, strict=True):
        values["intervals"] = bounds
    metrics |= summarise(mistakes, metrics) | calibration(results) | {"basis": basis}
    if any(compared.document.nested for compared in results):
        metrics["by_depth"] = scores_by_depth(results)
    return Evaluation(metrics, results, mistakes)


def _what_to_score(
    documents: list[Document], seen: Seen | None, *, has_folds: bool
) -> tuple[Basis, list[Document]]:
    if all(item.weak for item in documents):
        return Basis.RULES, documents
    if seen is None:
        return Basis.GOLD, documents
    prints = [(item, fingerprint(item.text)) for item in documents]
    held_out = [(item, text) for item, text in prints if text not in seen.train]
    if unseen := [item for item, text in held_out if text not in seen.dev]:
        return Basis.GOLD, unseen
    if held_out:
        return Basis.DEV, [item for item, _ in held_out]
    if has_folds and all(exact_print(item.text) in seen.out_of_fold for item in documents):
        return Basis.CROSS_VALIDATION, documents
    return Basis.TRAINING, documents


def _count_seen(documents: list[Document], seen: Seen) -> dict[str, int]:
    texts = [fingerprint(item.text) for item in documents]
    return {
        "train": sum(text in seen.train for text in texts),
        "dev": sum(text in seen.dev and text not in seen.train for text in texts),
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
