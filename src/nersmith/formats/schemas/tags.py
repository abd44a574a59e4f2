"""Tags to runs of words, in IO, IOB1, IOB2, BIOES, BMES and BILOU alike."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from nersmith.data.records import Place, listed, shorten
from nersmith.errors import NoAnnotations

PREFIXED = re.compile(r"([BIESLUMbieslum])[-_](.+)|([BIESLUM])")
_SUFFIXED = re.compile(r"(.+)[-_]([BIESLUM])")
OUTSIDE = ("O", "o")
UNKNOWN = "-"  # as spaCy writes a word whose tag is missing
_UNNAMED = "ENTITY"
_BEGINS, _ENDS = "BSU", "ESLU"
_CHUNKS = {
    "NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC",
    "PC",
}  # fmt: skip
_PARTS_OF_SPEECH = {
    "NN", "NNS", "NNP", "VB", "VBD", "VBZ", "VBN", "VBP", "DT", "IN", "JJ", "RB", "PRP", "NOUN",
    "PROPN", "VERB", "ADJ", "ADP", "DET", "PUNCT", "PRON", "AUX",
}  # fmt: skip


def is_tag(cell: str) -> bool:
    return cell in OUTSIDE or bool(PREFIXED.fullmatch(cell) or _SUFFIXED.fullmatch(cell))


def split_tags(text: str) -> list[str]:
    """A sentence's tags in one string. PaddleNLP sets them apart with the character 2."""
    if "\2" in text or ("," in text and " " not in text.replace(", ", ",").strip()):
        return [tag.strip() for tag in text.split("\2" if "\2" in text else ",")]
    return text.split()


def are_grammar(tags: Collection[str]) -> bool:
    """Whether these distinct tags are parts of speech or chunks, and so name no entities."""
    labelled = [tag for tag in tags if tag not in OUTSIDE]
    chunks = {tag[2:] for tag in labelled if tag[1:2] == "-" and tag[2:] in _CHUNKS}
    if not chunks.isdisjoint(("NP", "NC", "VP")) and all(tag[2:] in chunks for tag in labelled):
        return True
    return len(_PARTS_OF_SPEECH.intersection(labelled)) >= max(2, len(labelled) / 5)


class TagScheme:
    """Reads one column of tags. All have a position, as in B-DRUG or DRUG-B, or none does."""

    def __init__(self, tags: Iterable[str], names: Sequence[str], *, called: str = "tags") -> None:
        distinct = set(tags)
        self._called = called
        self._numbered = bool(distinct) and all(tag.lstrip("-").isdecimal() for tag in distinct)
        self._names = {str(number): name for number, name in enumerate(names)}
        labelled = set(names if self._numbered else distinct) - {*OUTSIDE, UNKNOWN, ""}
        self.labelled = labelled
        prefixed = [tag for tag in labelled if PREFIXED.fullmatch(tag)]
        suffixed = [tag for tag in labelled if _SUFFIXED.fullmatch(tag)]
        self._suffixed = len(prefixed) < len(suffixed) > len(labelled) / 2 and any(
            tag[-1] in "BI" for tag in suffixed
        )
        # Without any B- or I-, a label such as E-MAIL is just a label.
        self.has_positions = self._suffixed or (
            len(prefixed) == len(labelled) > 0 or any(tag[0] in "BIbi" for tag in prefixed)
        )
        self._parsed: dict[str, tuple[str, str]] = {}

    def refuse_grammar(self, place: Place) -> None:
        if are_grammar(self.labelled):
            raise place.error(
                f"the {self._called} are parts of speech or chunks ({listed(sorted(self.labelled))}"
                "), and no others name entities. To learn these, name them with --tag-column.",
                NoAnnotations,
            )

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
            continues = open_until == index - 1 and prefix not in _BEGINS
            if continues and runs[-1][2].casefold() == label.casefold():
                runs[-1] = (runs[-1][0], index, runs[-1][2])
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
        if not self.has_positions and tag != "0":
            return "I", tag
        if self._suffixed and (match := _SUFFIXED.fullmatch(tag)):
            return match[2], match[1]
        if not self._suffixed and (match := PREFIXED.fullmatch(tag)):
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
