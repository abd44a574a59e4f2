"""What a reader must know to take scores rightly, as sentences. None quotes any text."""

from collections.abc import Iterator
from typing import Any

from nersmith.report.tables import percent

AGREEMENT = (
    "There is no gold data, so these scores are only the model's agreement with the rules, and "
    "not its accuracy: a true entity that is not in the list counts as a mistake."
)


def about_held_out_terms(held_out: dict[str, Any]) -> str:
    return (
        f"Recall on terms held out of the list: {percent(held_out['recall'])}%, the mean over "
        f"{held_out['terms']:,} terms with {held_out['mentions']:,} mentions, by a trial model "
        "trained without those terms and texts."
    )


def cautions(metrics: dict[str, Any]) -> Iterator[str]:
    if metrics.get("basis") == "agreement":
        yield AGREEMENT
    if metrics.get("diagnosis"):
        yield " ".join(["The model predicts no entity at all.", *metrics["diagnosis"]])
    for part, count in (metrics.get("seen") or {}).items():
        if count:
            yield (
                f"{count:,} of these {metrics['documents']:,} texts are in the model's {part} "
                "data, which flatters the scores."
            )
    if labels := metrics.get("unknown_labels"):
        yield f"The model has no label {', '.join(labels)}. Does the data need --rename?"


def remarks(metrics: dict[str, Any]) -> Iterator[str]:
    if held_out := metrics.get("held_out_terms"):
        yield about_held_out_terms(held_out)
    yield f"With partial matches counted, F1 is {percent(metrics['partial']['f'])}."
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
