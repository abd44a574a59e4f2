"""Read a command's data, and tell the user what became of it."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from nersmith.cli import console
from nersmith.corpus.loading import Loader
from nersmith.corpus.policy import Policy, check_account
from nersmith.documents import Document
from nersmith.errors import NersmithError
from nersmith.formats.options import ReadOptions
from nersmith.report.tables import account_rows, write_findings


def load_parts(
    inputs: Mapping[str, list[Path]], options: argparse.Namespace, account_file: Path
) -> dict[str, list[Document]]:
    """Read each list of paths as one corpus. `account_file` is written even if that fails."""
    loader = Loader(
        ReadOptions(
            format=options.format,
            encoding=options.encoding,
            tag_names=options.tag_names,
            tag_column=options.tag_column,
            page_size=options.page_size and tuple(options.page_size),
        ),
        Policy(
            rename=dict(options.rename),
            drop=frozenset(options.drop),
            unopened=options.unopened,
            max_set_aside=options.max_set_aside,
            group=options.group,
        ),
    )
    loaded = {part: loader.load(paths) for part, paths in inputs.items()}
    loader.check_label_options()
    for part, (_, account) in loaded.items():
        console.note(f"{', '.join(map(str, inputs[part]))}: {account.documents:,} document(s)")
        for reason, count in account.left_out.items():
            console.note(f"Left out: {count:,} text(s), {reason}")
        console.show_table(account_rows(account))
    if findings := [finding for _, account in loaded.values() for finding in account.findings]:
        write_findings(findings, account_file)
        console.note(f"Each repair and problem is listed in {account_file}")
    else:
        account_file.unlink(missing_ok=True)
    for _, account in loaded.values():
        check_account(account, loader.policy)
    return {part: documents for part, (documents, _) in loaded.items()}


def check_language(lang: str) -> None:
    from spacy.util import get_lang_class

    try:
        get_lang_class(lang)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise NersmithError(
            f"spaCy has no language {lang!r}. Give a code such as en or zh, or xx for any other."
        ) from error
