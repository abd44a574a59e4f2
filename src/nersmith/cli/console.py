"""How a command ends."""

import sys
from typing import NoReturn

from nersmith.steps.console import Console, printable, printer

__all__ = ["Console", "fail", "good"]


def good(message: str) -> None:
    print(printer().good(printable(message)))


def fail(message: str, status: int = 1) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
