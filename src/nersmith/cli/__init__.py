"""The commands: the only layer that prints or exits.

A command imports what it needs when it runs, so that help and typing mistakes answer at once.
"""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper

from nersmith.cli import (
    annotate,
    audit,
    check,
    convert,
    crossval,
    device,
    evaluate,
    fetch,
    finish,
    new,
    package,
    predict,
    prepare,
    redact,
    stamp,
    train,
)
from nersmith.cli.arguments import split_overrides, unquoted
from nersmith.cli.console import fail
from nersmith.errors import NersmithError
from nersmith.runtime.errors import TaggingError

COMMANDS = {
    "convert": convert,
    "annotate": annotate,
    "train": train,
    "evaluate": evaluate,
    "crossval": crossval,
    "audit": audit,
    "package": package,
    "predict": predict,
    "redact": redact,
    "new": new,
    "device": device,
    "fetch": fetch,
    "stamp": stamp,
    "prepare": prepare,
    "finish": finish,
    "check": check,
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nersmith",
        description="From the annotations you have to a named-entity model you can pip install.",
        suggest_on_error=True,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = str(module.__doc__)
        module.add_arguments(
            commands.add_parser(
                name,
                help=summary.partition("\n")[0],
                description=summary,
                allow_abbrev=False,
                suggest_on_error=True,
            )
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. On failure, it raises SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    words = [unquoted(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    overrides: dict[str, object] = {}
    if words[:1] in (["train"], ["crossval"], ["audit"], ["prepare"]):
        words, overrides = split_overrides(words)
    options = build_parser().parse_args(words, argparse.Namespace(overrides=overrides))
    try:
        COMMANDS[options.command].run(options)
    except (NersmithError, TaggingError) as error:
        fail(str(error))
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        path = error.filename2 or error.filename
        fail(f"{path}: {error.strerror}. Check the path and the disk." if path else str(error))


def launch(*command: str) -> None:
    """Run the process's arguments as a command, after `command` if one is given."""
    gc.set_threshold(100_000)  # or importing spaCy, and reading a corpus, spend a fifth collecting
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    # After `_stop`, the tracker of the helpers would warn of the semaphores that it then removes.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    status = 1

    @atexit.register  # first, so that it runs after the libraries' own clean-up
    def leave() -> None:
        """Taking torch's and spaCy's modules apart, as Python would next, takes a second."""
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)

    try:
        main([*command, *sys.argv[1:]])
        status = 0
    except SystemExit as stop:
        status = int(stop.code or 0)


def _stop(number: int, _: object) -> None:
    """Leave no helper and no copy of the user's text, and end at once.

    An exception would have to pass through libraries, some of which crash if it comes mid-import.
    """
    import psutil

    from nersmith.files import clear_scratch_folders

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "resource_tracker" not in " ".join(child.cmdline()):  # it ends when it has tidied up
                child.kill()
    clear_scratch_folders()
    os.write(2, b"\nError: Interrupted.\n")
    os._exit(128 + number)
