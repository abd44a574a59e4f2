"""Score a model on annotated data, overall and per label, and write DIR/metrics.json."""

import argparse
import json
from functools import partial
from pathlib import Path

from nersmith.cli import console
from nersmith.cli.arguments import add_data_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a trained folder, or an installed spaCy pipeline")
    add("data", type=Path, metavar="DATA", help="annotations in any supported format")
    add("--output", type=Path, required=True, metavar="DIR")
    add_data_options(parser)


def run(options: argparse.Namespace) -> None:
    from nersmith.cli.data import load_parts
    from nersmith.evaluation.evaluate import count_seen, evaluate, record_for_card
    from nersmith.files import replacing
    from nersmith.formats.sources import ACCOUNT_SUFFIX
    from nersmith.model_folder import load_pipeline
    from nersmith.report.tables import score_rows

    nlp = load_pipeline(options.model)
    account_file = options.output / f"test{ACCOUNT_SUFFIX}"
    documents = load_parts({"test": [options.data]}, options, account_file)["test"]
    metrics = evaluate(nlp, documents, partial(console.track, doing="Tagging"))
    metrics["seen"] = count_seen(Path(options.model), documents)
    with replacing(options.output / "metrics.json") as draft:
        draft.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
    record_for_card(Path(options.model), metrics)

    console.show_table(score_rows(metrics))
    if count := metrics["inexpressible"]:
        console.note(f"{count:,} gold span(s) that the model cannot express count as misses.")
    if count := metrics["unscored"]:
        console.note(f"{count:,} prediction(s) on words of unknown annotation are not scored.")
    console.warn(
        f"{count:,} of these {len(documents):,} texts are in the model's {part} data, which "
        "flatters the scores."
        for part, count in (metrics["seen"] or {}).items()
        if count
    )
    known = {label for labels in nlp.pipe_labels.values() for label in labels}
    if unknown := sorted(metrics["ents_per_type"].keys() - known):
        console.warn([f"The model has no label {', '.join(unknown)}. Does the data need --rename?"])
    console.good(f"Wrote {options.output / 'metrics.json'}")
