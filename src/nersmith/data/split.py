"""Train, dev and test parts that stay put as a corpus grows."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

from nersmith.data.documents import Document, fingerprint
from nersmith.errors import NersmithError

TRAIN, DEV, TEST = "train", "dev", "test"
_RANGES = {DEV: (0.0, 0.1), TEST: (0.1, 0.2)}


@dataclass
class Split:
    parts: dict[str, list[Document]]
    notes: list[str] = field(default_factory=list)


def split(documents: list[Document], given: dict[str, list[Document] | None], seed: int) -> Split:
    """Make each part that is not `given` from a tenth of the documents; the rest is for training.

    A document's part follows from the seed and its own group or text, and from nothing else.
    """
    wanted = [name for name, part in given.items() if part is None]
    prints = [fingerprint(document.text) for document in documents]
    units = [document.group or text for document, text in zip(documents, prints, strict=True)]
    draws = {unit: draw(seed, unit) for unit in units}
    if len(draws) <= len(wanted):
        raise NersmithError(
            f"{len(draws)} distinct text(s) or group(s) cannot be split into {TRAIN} and "
            f"{' and '.join(wanted)}. Add examples, or name a file for each part."
        )
    homes = {
        unit: next((name for name in wanted if _RANGES[name][0] <= drawn < _RANGES[name][1]), TRAIN)
        for unit, drawn in draws.items()
    }
    result = Split({TRAIN: [], **{name: part or [] for name, part in given.items()}})
    for name in (TRAIN, *wanted):
        sizes = Counter(homes.values())
        if not sizes[name]:
            homes[
                min((unit for unit in draws if sizes[homes[unit]] > 1), key=draws.__getitem__)
            ] = name
            result.notes.append(
                f"The corpus is so small that chance left {name} empty. It borrows one example, "
                "which will move back as the corpus grows."
            )

    # One text can stand in two groups, or in a part that was given. Its first home keeps it.
    owners = {
        fingerprint(document.text): name for name, part in given.items() for document in part or ()
    }
    repeats = 0
    for document, text, unit in zip(documents, prints, units, strict=True):
        if owners.setdefault(text, homes[unit]) == homes[unit]:
            result.parts[homes[unit]].append(document)
        else:
            repeats += 1
    if repeats:
        result.notes.append(f"{repeats:,} text(s) are left out because another part has them too.")
    if empty := [name for name, part in result.parts.items() if not part]:
        raise NersmithError(
            f"Every text of {empty[0]} also stands in another part, so none is left. "
            "Give each part texts of its own."
        )
    return result


def draw(seed: int, unit: str) -> float:
    digest = hashlib.blake2b(f"{seed} {unit}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) / 2**64
