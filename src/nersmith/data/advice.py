"""What in a corpus will hurt training, or flatter its scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from nersmith.data.documents import Document, fingerprint
from nersmith.data.records import shorten

FEW_EXAMPLES = 20


def advise(parts: Mapping[str, list[Document]]) -> list[str]:
    """Warnings about the parts of a split, of which the first is for training."""
    counts = {
        name: Counter(entity.label for document in part for entity in document.entities)
        for name, part in parts.items()
    }
    labels = sorted(set().union(*counts.values()))
    training = next(iter(counts.values()))
    warnings = list(_about_spelling(labels))
    if rare := [
        f"{label} ({count})" for label, count in sorted(training.items()) if count < FEW_EXAMPLES
    ]:
        warnings.append(
            f"Fewer than {FEW_EXAMPLES} examples to learn from: {_listed(rare)}. Annotate more, or "
            "use --rename or --drop."
        )
    for name, found in counts.items():
        if missing := [label for label in labels if label not in found]:
            effect = "learnt" if found is training else "scored there"
            warnings.append(f"Missing from {name}, and so not {effect}: {_listed(missing)}.")
    if len(parts) > 1:
        texts = {
            name: {fingerprint(document.text) for document in part} for name, part in parts.items()
        }
        groups = {
            name: {document.group for document in part} - {None} for name, part in parts.items()
        }
        for kind, members in (("text", texts), ("group", groups)):
            for one, other in combinations(parts, 2):
                if shared := len(members[one] & members[other]):
                    warnings.append(
                        f"{shared:,} {kind}(s) are in both {one} and {other}, which flatters the "
                        f"score on {other}."
                    )
    return warnings


def _about_spelling(labels: list[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for label in labels:
        spellings[label.casefold()].append(label)
    for first, *others in spellings.values():
        if others:
            yield (
                f"The labels {_listed([first, *others])} differ only in letter case. If they are "
                f"one, add --rename {others[0]}={first}."
            )
    if tags := [label for label in labels if label.startswith(("B-", "I-"))]:
        yield (
            f"The labels {_listed(tags)} look like the tags of single words, and each is learnt "
            "as a label of its own. Export the data with a tag a word, or with whole spans."
        )


def _listed(names: list[str]) -> str:
    return ", ".join(name if name.isprintable() else shorten(name) for name in names[:12]) + (
        f" and {len(names) - 12} more" if len(names) > 12 else ""
    )
