"""Read annotations in any supported format and write a DocBin."""

import argparse
from pathlib import Path

from nersmith.cli import console
from nersmith.cli.arguments import seed
from nersmith.cli.reading import add_data_options, reader_from
from nersmith.errors import NersmithError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a file, folder or zip")
    add("--output", type=Path, required=True, help="X.spacy; with --split, a folder")
    add("--lang", default="en", help="the language that training will assume (default: en)")
    add("--split", action="store_true", help="write train.spacy, dev.spacy and test.spacy")
    for part in ("dev", "test"):
        add(f"--{part}", type=Path, help=f"with --split: the {part} data, if not a tenth of INPUT")
    add("--seed", type=seed, default=0, help="of the split (default: 0)")
    add_data_options(parser)


def run(options: argparse.Namespace) -> None:
    from contextlib import ExitStack

    from nersmith.data.advice import advise
    from nersmith.data.split import split
    from nersmith.files import replacing
    from nersmith.formats.sources import ACCOUNT_SUFFIX
    from nersmith.steps.data import check_language, protect_inputs

    named = {"dev": options.dev, "test": options.test}
    if options.split:
        targets = {part: options.output / f"{part}.spacy" for part in ("train", *named)}
        account_file = options.output / f"spans{ACCOUNT_SUFFIX}"
    else:
        if any(named.values()):
            raise NersmithError("--dev and --test go with --split. Add it, or convert each alone.")
        if options.output.suffix != ".spacy" or options.output.is_dir():
            raise NersmithError(f"--output must name a .spacy file, not {options.output}.")
        targets = {"train": options.output}
        account_file = options.output.with_suffix(ACCOUNT_SUFFIX)
    # project.yml cannot leave an option out, so naming INPUT again means "take it from there".
    inputs = {"train": options.inputs}
    inputs |= {part: [path] for part, path in named.items() if path and path not in options.inputs}
    protect_inputs([path for paths in inputs.values() for path in paths], list(targets.values()))

    reader = reader_from(options)
    parts = reader.annotated(inputs, account_file)
    if options.split:
        result = split(parts["train"], {part: parts.get(part) for part in named}, options.seed)
        parts = result.parts
        reader.reporter.warn(result.notes)
    reader.reporter.warn(advise(parts))

    from nersmith.data.docbin import write_docbin

    if options.lang != "en":
        check_language(options.lang)
        for documents in parts.values():
            documents[0].lang = options.lang
    with ExitStack() as drafts:
        for part, target in targets.items():
            write_docbin(
                reader.reporter.track(parts[part], "Writing"),
                drafts.enter_context(replacing(target)),
            )
    for part, target in targets.items():
        console.good(f"Wrote {len(parts[part]):,} document(s) to {target}")
