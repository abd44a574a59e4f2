"""Score a model, and write metrics.json, labels.csv and report.html into DIR."""

import argparse
from pathlib import Path

from nersmith.cli import arguments, console, reading
from nersmith.errors import NersmithError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a trained folder, or an installed spaCy pipeline")
    add("data", type=Path, metavar="DATA", help="annotations; for a model with terms, also texts")
    add("--output", type=Path, required=True, metavar="DIR")
    add("--compare", metavar="MODEL", help="another model, to show the difference")
    add("--train", type=Path, help="the training data, if nersmith did not train the model")
    add("--min-f1", type=arguments.probability, default=0, help="fail if F1 is lower")
    add("--no-text", action="store_true", help="quote none of the texts in any file")
    add("--gpu-id", type=int, default=-1, help="the GPU to run on (default: none)")
    arguments.add_display_options(parser)
    reading.add_data_options(parser)
    reading.add_text_options(parser, alone=False)


def run(options: argparse.Namespace) -> None:
    from nersmith.model.folder import load_tagger
    from nersmith.model.scores import check_gate
    from nersmith.report import remarks, tables
    from nersmith.steps.evaluate import evaluate
    from nersmith.steps.predict import load_for_tagging

    if options.min_f1 and options.gpu_id >= 0:
        raise NersmithError("--min-f1 is for the network that ships, on a CPU. Leave out --gpu-id.")
    tagger, reader = (
        load_for_tagging(options.model, options.threshold, options.gpu_id),
        reading.reader_from(options),
    )
    metrics = evaluate(
        tagger,
        options.data,
        options.output,
        reader,
        for_card=options.threshold is None and options.gpu_id < 0,
        train=options.train,
        other=load_tagger(options.compare) if options.compare else None,
        colours=dict(options.color),
        quotes=not options.no_text,
    ).metrics
    reporter = reader.reporter
    if "taught" not in metrics:  # a student's score on its teacher's annotations means nothing
        reporter.table(tables.score_rows(metrics, metrics["basis"]))
        for _, rows in tables.further_tables(metrics):
            reporter.table(rows)
        reporter.note("\n".join(remarks.remarks(metrics)))
    if options.gpu_id >= 0:
        reporter.note(
            "These scores are of the network before it is exported, so the card omits them."
        )
    reporter.warn(remarks.cautions(metrics))
    console.good(f"Wrote {options.output / 'report.html'}, metrics.json and labels.csv")
    check_gate(metrics, options.min_f1)
