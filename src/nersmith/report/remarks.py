"""What a reader must know to take scores rightly, as sentences. None quotes any text."""

from collections.abc import Iterator
from typing import Any

from nersmith.model.meta import Basis, HeldOutTerms, Provenance
from nersmith.report.tables import percent, score_name

_NOT_ACCURACY = {
    Basis.RULES: (
        "There is no gold data, so these scores are only the model's agreement with the rules, and "
        "not its accuracy: a true entity that is not in the list counts as a mistake."
    ),
    Basis.TRAINING: (
        "The model learnt from all of these texts, so a score on them is only agreement with "
        "its training data, and not its accuracy. Score it on other texts."
    ),
    Basis.TEACHER: (
        "No annotated text is new to both the model and its teacher, so these scores are only how "
        "far the two agree, on raw text that was held out, and not the model's accuracy."
    ),
}
SHORT_BASES = {
    Basis.GOLD: "F1 on dev data",
    Basis.CROSS_VALIDATION: "F1, cross-validated",
    Basis.RULES: "agreement with the rules",
    Basis.TRAINING: "agreement with its training data",
    Basis.TEACHER: "agreement with the teacher",
}


def about_basis(made: Provenance) -> str:
    """What the scores that training gave are on."""
    if made.basis is Basis.CROSS_VALIDATION:
        return _about_folds(made.data["dev"].documents, made.folds)
    return _NOT_ACCURACY.get(made.basis) or (
        f"Exact match, on the dev data ({made.data['dev'].documents:,} documents). The model's "
        "settings were chosen on this data, so the scores are somewhat optimistic."
    )


def _about_folds(documents: int, folds: int | None) -> str:
    return (
        f"Exact match, cross-validated: each of the {documents:,} annotated documents was tagged "
        f"by one of {folds} models trained in the same way without it. The threshold and "
        "calibration were chosen on those results, and this model learnt from all the documents."
    )


def about_training(made: Provenance) -> Iterator[str]:
    if made.held_out_terms:
        yield _about_held_out_terms(made.held_out_terms)
    if (teacher := made.teacher) and teacher.basis:
        yield (
            f"It also learnt from {teacher.texts:,} raw texts, labelled by a teacher that has "
            f"{percent(teacher.f1)} {SHORT_BASES[teacher.basis]}."
        )
    if change := made.base_change:
        yield (
            f"Of the {change.entities:,} entities that the base finds in {change.texts:,} of the "
            f"new training texts, the update changes {change.changed:,}: {change.annotated:,} "
            f"where the new data has an entity, and {change.changed - change.annotated:,} others."
        )


def _about_held_out_terms(held_out: HeldOutTerms) -> str:
    return (
        f"Recall on terms held out of the list: {percent(held_out.recall)}%, the mean over "
        f"{held_out.terms:,} terms with {held_out.mentions:,} mentions, by a trial model "
        "trained without those terms and texts."
    )


def cautions(metrics: dict[str, Any]) -> Iterator[str]:
    basis = metrics["basis"]
    if basis in _NOT_ACCURACY:
        yield _NOT_ACCURACY[basis]
    if taught := metrics.get("taught"):
        yield (
            f"Its teacher has {percent(taught['f1'])} {SHORT_BASES[taught['basis']]}, and their "
            f"agreement on held-out raw text is {percent(taught['agreement'])}."
        )
    if basis == Basis.DEV:
        yield "The model's settings were chosen on these texts, which flatters the scores."
    if metrics.get("diagnosis"):
        yield " ".join(["The model predicts no entity at all.", *metrics["diagnosis"]])
    if count := metrics.get("left_out"):
        yield f"{count:,} text(s) are not scored, since the model has seen them in training."
    if 10 * (count := metrics.get("like_training", 0)) > metrics["documents"]:
        yield (
            f"{count:,} of these {metrics['documents']:,} texts are training texts but for their "
            "entities, which flatters the scores."
        )
    if labels := metrics.get("unknown_labels"):
        yield f"The model has no label {', '.join(labels)}. Does the data need --rename?"


def remarks(metrics: dict[str, Any]) -> Iterator[str]:
    if metrics["basis"] == Basis.CROSS_VALIDATION:
        yield _about_folds(metrics["documents"], metrics["folds"])
    if held_out := metrics.get("held_out_terms"):
        yield _about_held_out_terms(HeldOutTerms(**held_out))
    called, partial = score_name(metrics["basis"]), percent(metrics["partial"]["f"])
    yield f"{called} is {partial} if partial matches count."
    if redaction := metrics.get("redaction"):
        when = "By default" if redaction["is_stored"] else "With this data as its --dev,"
        point = next(
            one for one in redaction["curve"] if one["threshold"] == redaction["threshold"]
        )
        yield (
            f"{when} `redact` would hide {100 * point['hidden']:.2f}% of the entities wholly, "
            f"all of them in {percent(point['clean_notes'])}% of the texts, and "
            f"{100 * point['other_text']:.2f}% of the other text."
        )
    if novelty := metrics.get("recall_by_novelty"):
        yield (
            "Recall is "
            + " and ".join(
                f"{percent(novelty[name]['r'])} on the {novelty[name]['gold']:,} entities {called}"
                for name, called in (("seen", "seen in training"), ("unseen", "never seen there"))
            )
            + "."
        )
    if count := metrics["inexpressible"]:
        yield f"{count:,} gold span(s) that the model cannot express count as misses."
    if count := metrics["unscored"]:
        yield f"{count:,} prediction(s) on words of unknown annotation are not scored."
    if labels := metrics.get("ignored_labels"):
        yield f"The data does not annotate {', '.join(labels)}, which is not scored."
