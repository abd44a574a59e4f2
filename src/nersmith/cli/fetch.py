"""Download the pretrained word table into a folder, to carry to a machine with no network."""

import argparse
from pathlib import Path

from nersmith.cli import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--table", help="a model on the Hugging Face hub (default: the config's)")


def run(options: argparse.Namespace) -> None:
    from nersmith.training.bilstm.word_table import DEFAULT_TABLE, SETTING, load_word_table

    load_word_table(options.table or DEFAULT_TABLE).save(options.output)
    console.good(f"Wrote {options.output}. Train with --{SETTING} {options.output}")
