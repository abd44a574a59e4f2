"""Build a wheel from a trained model, and check that it loads and predicts."""

import argparse
from pathlib import Path

from nersmith.cli import console
from nersmith.errors import NersmithError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a trained folder")
    add("--output", type=Path, required=True, metavar="DIR")
    add("--name", required=True, help='after installing, spacy.load("en_NAME") loads the model')
    add("--version", required=True, help="such as 1.0.0")
    add("--public-text", action="store_true",
        help="state that an older model was trained only on public text")  # fmt: skip
    add("--test", type=Path, help="the file whose scores the card gives (default: the largest)")
    add("--three-part-version", action="store_true", help=argparse.SUPPRESS)


def run(options: argparse.Namespace) -> None:
    if options.three_part_version and options.version.count(".") < 2:
        raise NersmithError(
            f"Write the version in three parts, such as 1.10.0, not {options.version}: "
            "`spacy project run` reads two parts as a number, which turns 1.10 into 1.1."
        )
    from nersmith.model.folder import load_pipeline
    from nersmith.packaging.wheel import about_earlier, package

    nlp = load_pipeline(options.model)
    console.Console().note("Building the wheel and trying it out, which takes about ten seconds")
    wheel, earlier = package(
        nlp,
        options.output,
        name=options.name,
        version=options.version,
        public_text=options.public_text,
        test=options.test,
    )
    console.good(f"Wrote {wheel} ({wheel.stat().st_size / 1e6:.1f} MB)")
    if earlier:
        console.Console().note(about_earlier(wheel, earlier))
    else:
        console.Console().note(f"Install it with: pip install {wheel}")
