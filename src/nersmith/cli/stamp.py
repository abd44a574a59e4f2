"""Write the hashes of some files, so that a workflow's step runs again when one changes."""

import argparse
from pathlib import Path

from nersmith.cli.arguments import optional_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=optional_path, metavar="FILE", help="may be empty")
    parser.add_argument("--output", type=Path, required=True, metavar="X.json")


def run(options: argparse.Namespace) -> None:
    from nersmith.files import protecting, write_json
    from nersmith.model.sources import hash_sources

    with protecting(options.files):
        write_json(options.output, hash_sources(options.files))
