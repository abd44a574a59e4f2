"""Make a project folder, with the workflows, configs and samples."""

import argparse
from pathlib import Path

from nersmith.cli import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.new import new_project

    new_project(options.folder, console.Console())
    console.good(f"Wrote {options.folder}. There, run: python -m spacy project run all")
