"""Read a step's data, and tell the user what became of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nersmith.data.documents import Document, fingerprint
from nersmith.data.notes import Notes
from nersmith.data.policy import Policy, check_account
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.files import discard
from nersmith.formats.options import FORMATS, OFFSETS, READING_OPTIONS, ReadOptions
from nersmith.formats.term_lists import Term, read_terms
from nersmith.formats.texts import Text, TextOptions, read_texts
from nersmith.report.account import account_rows, write_account
from nersmith.steps.reporter import Reporter

type Data = Path | Any  # or a DataFrame, or a list of tuples, records, Docs or texts


@dataclass(frozen=True)
class Reader:
    """The user's options for reading, and whom to tell."""

    options: TextOptions = field(default_factory=TextOptions)
    policy: Policy = field(default_factory=Policy)
    reporter: Reporter = field(default_factory=Reporter)

    def annotated(
        self, inputs: Mapping[str, Sequence[Data]], account_file: Path | None
    ) -> dict[str, list[Document]]:
        """Read each list of inputs as one corpus. `account_file` is written even if that fails."""
        from nersmith.formats.loading import Loader  # which tagging plain texts does not wait for

        loader = Loader(self.options.reading, self.policy)
        loaded = dict(zip(inputs, loader.load_parts(inputs.values()), strict=True))
        loader.check_label_options()
        for part, (_, account) in loaded.items():
            names = ", ".join(
                str(data) if isinstance(data, Path) else part for data in inputs[part]
            )
            self.reporter.note(f"{names}: {account.documents:,} document(s)")
            for reason, count in account.left_out.items():
                self.reporter.note(f"Left out: {count:,} text(s), {reason}")
            self.reporter.table(account_rows(account))
        accounts = [account for _, account in loaded.values()]
        self._tell(dict.fromkeys(note for account in accounts for note in account.notes))
        rows = [row for account in accounts for row in account.rows]
        if account_file is None:
            self.reporter.warn(f"{row}; {row.action}" for row in rows)
        elif rows:
            write_account(rows, account_file)
            self.reporter.note(f"Each repair and problem is listed in {account_file}")
        else:
            discard(account_file)
        for account in accounts:
            check_account(account, self.policy)
        return {part: documents for part, (documents, _) in loaded.items()}

    def annotated_if_so(self, data: Data, account_file: Path | None) -> list[Document] | None:
        """None if the data is plain texts."""
        if self.options.column or self.options.where:
            return None
        try:
            return self.annotated({"data": [data]}, account_file)["data"]
        except NoAnnotations:
            return None

    def stream(self, data: Data, *, with_boxes: bool = False) -> Iterator[Text]:
        """Every text, as it is read. What was left out is reported after the last."""
        notes = Notes()
        yield from read_texts(data, self.options, with_boxes=with_boxes, notes=notes)
        self._tell(notes)

    def terms(self, data: Data) -> list[Term]:
        notes = Notes()
        terms = read_terms(data, self.options.reading.encoding, notes)
        self._tell(notes)
        return terms

    def texts(self, data: Data) -> list[str]:
        """Without the empty and the repeated ones."""
        kept: dict[str, str] = {}
        empty = read = 0
        for read, text in enumerate(self.stream(data), 1):  # noqa: B007
            if text.problem:
                raise text.problem
            if text.text.strip():
                kept.setdefault(fingerprint(text.text), text.text)
            else:
                empty += 1
        name = data if isinstance(data, Path) else "The data"
        if not kept:
            raise NersmithError(f"{name}: there are no texts in it. Check the path and --column.")
        repeated = read - empty - len(kept)
        self.reporter.note(
            f"{name}: {len(kept):,} text(s); skipped {empty:,} empty and {repeated:,} repeated"
        )
        return list(kept.values())

    def _tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.reporter.note(note)


def make_reader(reporter: Reporter, **options: Any) -> Reader:
    if unknown := sorted(options.keys() - set(READING_OPTIONS)):
        raise NersmithError(
            f"{unknown[0]} is not an option. There are {', '.join(READING_OPTIONS)}."
        )
    choices = {"format": FORMATS, "offsets": OFFSETS, "unopened": ("keep", "drop")}
    for name, allowed in choices.items():
        if options.get(name) not in (None, *allowed):
            raise NersmithError(
                f"{name} must be one of {', '.join(allowed)}, not {options[name]!r}."
            )

    def given(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names if options.get(name) is not None}

    def listed(name: str) -> list[Any]:
        value = options.get(name) or ()
        if isinstance(value, str | int):
            return [value]
        return list(value.items() if isinstance(value, Mapping) else value)

    reading = ReadOptions(
        tag_column=tuple(dict.fromkeys(map(str, listed("tag_column")))),
        **given("format", "encoding", "tag_names", "page_size", "select", "offsets"),
    )
    texts = TextOptions(
        reading=reading, where=listed("where"), required=listed("keep"), **given("column")
    )
    policy = Policy(
        rename=dict(listed("rename")),
        drop=frozenset(listed("drop")),
        **given("unopened", "max_set_aside", "group"),
    )
    return Reader(texts, policy, reporter)
