"""Fail if a model does not come from the current corpus and config."""

import argparse
from importlib.metadata import version
from pathlib import Path

from nersmith.cli.arguments import probability
from nersmith.errors import NersmithError
from nersmith.files import sha256
from nersmith.model.folder import EVALUATION, META_KEY, check_gate, read_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("--corpus", type=Path, required=True, help="the folder of train.spacy and dev.spacy")
    add("--config", type=Path, required=True)
    add("--seed", type=int, required=True)
    add("--staging", type=Path, required=True, help="which exists only until training finishes")
    add("--min-f1", type=probability, default=0, help="also fail if `evaluate` found less")


def run(options: argparse.Namespace) -> None:
    made = (read_json(options.model, "meta.json") or {}).get(META_KEY, {})
    if options.staging.exists() or "data" not in made:
        reason = "the latest training did not finish"
    elif any(
        sha256(options.corpus / f"{part}.spacy") != data["sha256"]
        for part, data in made["data"].items()
    ):
        reason = f"the data in {options.corpus} has changed since"
    elif (sha256(options.config), options.seed) != (made["config_sha256"], made["seed"]):
        reason = "the config or the seed has changed since"
    elif made["versions"]["nersmith"] != version("nersmith"):
        reason = "nersmith has been upgraded since, so add --force"
    else:
        check_gate(read_json(options.model, EVALUATION), options.min_f1)
        return
    raise NersmithError(f"{options.model} is out of date: {reason}. Run the train step again.")
