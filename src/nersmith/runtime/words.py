"""What the network sees of a Doc: its words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.attrs import ENT_IOB, IS_SPACE, ORTH, SPACY
from spacy.tokens import Doc

from .extras import extras, score_of
from .layout import boxes_at

BOUNDARY = 0  # spaCy's id for the empty string: the word before and after every text
_ATTRIBUTES = [ORTH, IS_SPACE, ENT_IOB, SPACY]
_WORDS_AT_ONCE = 20_000


@dataclass(slots=True)
class Words:
    """The tokens that are not white space, so that spacing cannot break an entity."""

    orths: np.ndarray
    positions: np.ndarray  # each word's index in the Doc
    line_starts: np.ndarray  # whether a line break stands before each word
    spaces: np.ndarray  # whether white space follows each word
    taken: Sequence[int] = ()  # the words that others have put in an entity, or blocked
    boxes: np.ndarray | None = None
    has_tags: bool = False  # whether another component has been over the text

    @classmethod
    def of(cls, doc: Doc) -> Words:
        orths, is_space, tags, spaces = doc.to_array(_ATTRIBUTES).T
        line_starts = np.zeros(len(orths) + 1, dtype=bool)
        for position in is_space.nonzero()[0].tolist():
            line_starts[position + 1] = not {"\n", "\r"}.isdisjoint(doc[position].text)
            spaces[position - 1] = True
        positions = (is_space == 0).nonzero()[0]
        taken: Sequence[int] = ()
        if has_tags := bool(np.count_nonzero(tags)):
            is_taken = tags % 2  # B or I
            for span in doc.ents:  # another of our recognisers may be less sure than this one
                is_taken[span.start : span.end] = score_of(span) is None
            taken = is_taken[positions].nonzero()[0].tolist()
        return cls(
            orths[positions],
            positions,
            line_starts[positions],
            spaces[positions],
            taken,
            boxes_at(doc, positions, extras(doc).get("boxes", ())),
            has_tags,
        )


def in_groups[Item](items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Enough words to spread numpy's overhead, and few enough to need little memory."""
    group: list[Item] = []
    words = 0
    for item in items:
        words += size(item)
        if group and words > _WORDS_AT_ONCE:
            yield group
            group, words = [], size(item)
        group.append(item)
    if group:
        yield group
