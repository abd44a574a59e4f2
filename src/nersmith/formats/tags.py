"""Tags to runs of words, in IO, IOB1, IOB2, BIOES and BILOU alike."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from nersmith.data.records import Place, shorten

PREFIXED = re.compile(r"([BIESLUMbieslum])[-_](.+)|([BIESLU])")
OUTSIDE = ("O", "o")
UNKNOWN = "-"  # as spaCy writes a word whose tag is missing
_UNNAMED = "ENTITY"
_BEGINS, _ENDS = "BSU", "ESLU"


class TagScheme:
    """Reads one file's tags. Either they have prefixes, as in B-DRUG, or none does."""

    def __init__(self, tags: Iterable[str], names: Sequence[str], *, called: str = "tags") -> None:
        counts = Counter(tags)
        self._called = called
        self._numbered = bool(counts) and all(tag.lstrip("-").isdecimal() for tag in counts)
        self._names = {str(number): name for number, name in enumerate(names)}
        if self._numbered:
            counts = Counter(names)
        labelled = {
            tag: count for tag, count in counts.items() if tag not in (*OUTSIDE, UNKNOWN, "")
        }
        prefixed = {tag: count for tag, count in labelled.items() if PREFIXED.fullmatch(tag)}
        # Without any B- or I-, a label such as E-MAIL is just a label.
        self._prefixed = bool(prefixed) and (
            len(prefixed) == len(labelled) or any(tag[0] in "BIbi" for tag in prefixed)
        )
        self._parsed: dict[str, tuple[str, str]] = {}

    def runs(
        self, tags: Sequence[str], place_of: Callable[[int], Place]
    ) -> list[tuple[int, int, str]]:
        """(first word, last word, label). An unknown tag is a run with the empty label."""
        runs: list[tuple[int, int, str]] = []
        open_until = -2
        for index, tag in enumerate(tags):
            if tag == "O":
                continue
            if tag not in self._parsed:
                self._parsed[tag] = self._parse(tag, place_of(index))
            prefix, label = self._parsed[tag]
            if prefix == "O":
                continue
            if open_until == index - 1 and prefix not in _BEGINS and runs[-1][2] == label:
                runs[-1] = (runs[-1][0], index, label)
            else:
                runs.append((index, index, label))
            open_until = -2 if prefix in _ENDS else index
        return runs

    def _parse(self, tag: str, place: Place) -> tuple[str, str]:
        if self._numbered:
            tag = self._name(tag, place)
        if tag in OUTSIDE:
            return "O", ""
        if tag == UNKNOWN:
            return "I", ""
        if not tag:
            raise place.error("the word has no tag. Write O if it is outside every entity.")
        if not self._prefixed and tag != "0":
            return "I", tag
        if match := PREFIXED.fullmatch(tag):
            return (match[1] or match[3]).upper(), (match[2] or "").strip() or _UNNAMED
        raise place.error(
            f"{shorten(tag)} is not a tag like the file's others: the letter O, or a prefix and "
            "a label as in B-DRUG. Mend the tag, or the columns if they have slipped."
        )

    def _name(self, number: str, place: Place) -> str:
        if not self._names:
            raise place.error(
                f"the {self._called} are numbers, which mean nothing without their names. List "
                "them in order, as in --tag-names O,B-PER,I-PER."
            )
        if number.startswith("-"):
            return UNKNOWN
        if number not in self._names:
            raise place.error(
                f"the tag {number} is past the {len(self._names)} names in --tag-names, which "
                "count from 0. Complete the list."
            )
        return self._names[number]
