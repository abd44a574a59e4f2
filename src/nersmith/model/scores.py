"""The scores that a trained folder keeps for the gate and the card.

Each is tied to the weights and to the data that it was measured with.
"""

from contextlib import suppress
from typing import Any

from nersmith.errors import NersmithError
from nersmith.files import write_json
from nersmith.model.folder import pipeline_sha256, read_json
from nersmith.model.meta import Basis
from nersmith.runtime.streaming import Tagger

_FILE = "evaluation.json"
_KEPT: tuple[str, ...] = (
    "ents_p",
    "ents_r",
    "ents_f",
    "ents_per_type",
    "basis",
    "documents",
    "gold",
)
_KEPT += ("data_sha256", "file_sha256")
_TRUSTED = (Basis.GOLD, Basis.CROSS_VALIDATION)


def keep_scores(tagger: Tagger, metrics: dict[str, Any]) -> None:
    """Only if they are on unseen text."""
    if tagger.path and metrics["basis"] in _TRUSTED:
        kept = kept_scores(tagger) | {metrics["data_sha256"]: {n: metrics[n] for n in _KEPT}}
        with suppress(OSError, NersmithError):  # the folder may be read-only
            write_json(tagger.path / _FILE, {pipeline_sha256(tagger): kept})


def kept_scores(tagger: Tagger) -> dict[str, dict[str, Any]]:
    """By the digest of the data."""
    return (read_json(tagger.path, _FILE) or {}).get(pipeline_sha256(tagger), {})


def check_gate(metrics: dict[str, Any] | None, least_f1: float) -> None:
    if not least_f1:
        return
    if metrics is None or metrics["basis"] not in _TRUSTED:
        raise NersmithError(
            "--min-f1 needs this model's score on annotated test data that it has not seen. "
            "Evaluate it on such data."
        )
    if metrics["ents_f"] < least_f1:
        raise NersmithError(
            f"F1 is {100 * metrics['ents_f']:.2f}, below the {100 * least_f1:g} of --min-f1."
        )
