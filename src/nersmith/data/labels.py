"""The label that each spelling in the data stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from nersmith.data.notes import Notes


def label_key(label: str) -> str:
    """Equal for labels that differ only in letter case or outer spaces."""
    return label.strip().casefold()


def usual_spellings(
    counts: Counter[str], notes: Notes, preferred: Collection[str] = ()
) -> dict[str, str]:
    """Map each label to a preferred spelling of it, or else to the most frequent."""
    variants = defaultdict(list)
    for label in sorted(counts, key=lambda label: (label not in preferred, -counts[label])):
        variants[label_key(label)].append(label)
    usual: dict[str, str] = {}
    for spellings in variants.values():
        label = spellings[0].strip()
        usual |= dict.fromkeys(spellings, label)
        if len(spellings) > 1:
            notes.add(
                f"The labels {' and '.join(map(repr, spellings))} differ only in letter case or "
                f"outer spaces, and are read as one, {label}"
            )
    return usual


def final_labels(
    labels: Iterable[str], rename: Mapping[str, str], drop: Collection[str], notes: Notes
) -> tuple[dict[str, str], set[str]]:
    """What each label as given becomes, and which of them are dropped."""
    given = Counter(labels)
    by_key = {label_key(old): new for old, new in rename.items()}
    renamed = {
        label: rename.get(label.strip()) or by_key.get(label_key(label), label) for label in given
    }
    counts: Counter[str] = Counter()
    for label, count in given.items():
        counts[renamed[label]] += count
    usual = usual_spellings(counts, notes, rename.values())
    unwanted = set(map(label_key, drop))
    dropped = {old for old, new in renamed.items() if {label_key(old), label_key(new)} & unwanted}
    return {old: usual[new] for old, new in renamed.items()}, dropped
