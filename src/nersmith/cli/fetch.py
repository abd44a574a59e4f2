"""Download the pretrained word tables into a folder, to carry to a machine with no network."""

import argparse
from pathlib import Path

from nersmith.cli import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--table",
        action="append",
        help="a model on the Hugging Face hub; can be repeated (default: the config's)",
    )


def run(options: argparse.Namespace) -> None:
    from nersmith.training.bilstm import word_table

    tables = word_table.load_word_tables(options.table or word_table.DEFAULT_TABLES)
    word_table.save_word_tables(tables, options.output)
    console.good(f"Wrote {options.output}. Train with --{word_table.SETTING} {options.output}")
