"""Read inputs of any format and pass them through the policy."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nersmith.data.account import Account
from nersmith.data.documents import Document
from nersmith.data.notes import Notes
from nersmith.data.policy import Part, Policy, apply_policy
from nersmith.errors import NersmithError
from nersmith.formats.options import ReadOptions
from nersmith.formats.reading import read_records
from nersmith.formats.schemas.doccano import merge_members


@dataclass
class Loader:
    """Reads all the data of one command, with one set of options."""

    options: ReadOptions = field(default_factory=ReadOptions)
    policy: Policy = field(default_factory=Policy)
    _labels_seen: set[str] = field(default_factory=set)

    def load(self, inputs: Iterable[Path | Any]) -> tuple[list[Document], Account]:
        """Each input is a path or a DataFrame. Pass the account on to `check_account`."""
        return self.load_parts([inputs])[0]

    def load_parts(
        self, parts: Iterable[Iterable[Path | Any]]
    ) -> list[tuple[list[Document], Account]]:
        """Such as train, dev and test, which must agree on labels, affixes and nesting."""
        notes = Notes()
        return apply_policy([self._read(inputs, notes) for inputs in parts], self.policy, notes)

    def _read(self, inputs: Iterable[Path | Any], notes: Notes) -> Part:
        part, files = [], set()
        for data in inputs:
            records = read_records(data, self.options, notes)
            # Two files that are read together, such as brat's, may both have been named.
            if not isinstance(data, Path) or (records[0].place, len(records)) not in files:
                part.append(records)
                files.add((records[0].place, len(records)))
            else:
                notes.add("read once, although it is among the inputs twice", records[0].place.file)
        part = merge_members(part, notes)
        self._labels_seen.update(
            span.label.strip() for records in part for record in records for span in record.spans
        )
        return part

    def check_label_options(self) -> None:
        """After all is read: a label named in an option but found nowhere is a typing mistake."""
        unknown = set(self.policy.rename) - self._labels_seen
        unknown |= self.policy.drop - self._labels_seen - set(self.policy.rename.values())
        if unknown:
            raise NersmithError(
                f"--rename or --drop names {', '.join(sorted(unknown))}, but the data's labels are "
                f"{', '.join(sorted(self._labels_seen))}. Check the spelling."
            )
