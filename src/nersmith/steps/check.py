"""Refuse a model that is out of date, or below the gate."""

from importlib.metadata import version
from pathlib import Path

from nersmith.errors import NersmithError
from nersmith.files import sha256
from nersmith.model.folder import load_tagger, read_json
from nersmith.model.meta import Provenance
from nersmith.model.scores import check_gate, kept_scores
from nersmith.model.sources import SOURCES, changed_source


def check(
    model: Path,
    *,
    data: list[Path],
    config: Path | None,
    seed: int | None,
    staging: Path | None,
    test: Path | None,
    least_f1: float,
) -> None:
    """`data` are files that it must have been made from. `staging` exists only during training."""
    made = Provenance.of(read_json(model, "meta.json") or {})
    sources = read_json(model, SOURCES) or {}
    if (staging and staging.exists()) or not made.data:
        reason = "the latest training did not finish"
    elif made.versions["nersmith"] != version("nersmith"):
        reason = "nersmith has been upgraded since, so add --force"
    elif changed := changed_source(model):
        reason = f"{changed} has changed since"
    elif other := next((path for path in data if path.as_posix() not in sources), None):
        reason = f"it was not made from {other}"
    elif (config and sha256(config) != made.config_sha256) or seed not in (None, made.seed):
        reason = "the config or the seed has changed since"
    else:
        if least_f1:
            check_gate(scores_on(model, test), least_f1)
        return
    raise NersmithError(f"{model} is out of date: {reason}. Run the workflow again.")


def scores_on(model: Path, test: Path | None) -> dict | None:
    """What `evaluate` measured on that very file."""
    if test is None or not test.is_file():
        return None
    kept = kept_scores(load_tagger(model)).values()
    return next((scores for scores in kept if scores["file_sha256"] == sha256(test)), None)
