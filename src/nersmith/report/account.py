"""The account of what became of each span, as a table and as a CSV file."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from nersmith.data.account import Account, AccountRow, Outcome
from nersmith.report.tables import ALL, Rows, write_csv


def account_rows(account: Account) -> Rows:
    counts = [
        (label, [found[outcome] for outcome in Outcome])
        for label, found in sorted(account.counts.items())
    ]
    counts.append((ALL, [account.total(outcome) for outcome in Outcome]))
    return [["Label", "Read", *(outcome.capitalize() for outcome in Outcome)]] + [
        [label, *(f"{count:,}" for count in (sum(row), *row))] for label, row in counts
    ]


def write_account(account: Iterable[AccountRow], path: Path) -> None:
    header = ["file", "where", "outcome", "label", "start", "end", "text", "cause", "action"]
    rows = (
        (
            found.place.file, f"{found.place.unit} {found.place.number}" * bool(found.place.number),
            found.outcome, found.label, found.start, found.end, found.selected, found.cause,
            found.action,
        )
        for found in account
    )  # fmt: skip
    write_csv(chain([header], rows), path)
