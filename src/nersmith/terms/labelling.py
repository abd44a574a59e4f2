"""Label texts from a glossary, and count what matched."""

from collections import Counter
from collections.abc import Iterator

from spacy.util import get_lang_class

from nersmith.data.documents import Document, Entity, PartialLabel
from nersmith.runtime.predictions import Page, Prediction
from nersmith.runtime.tags import tag_names
from nersmith.runtime.terms import TermMatcher
from nersmith.terms.glossary import Entry


def stop_words(lang: str) -> set[str]:
    return get_lang_class(lang).Defaults.stop_words


class Labeller:
    def __init__(self, entries: list[Entry], lang: str) -> None:
        self.entries, self.lang = entries, lang
        self.matches: Counter[int] = Counter()  # by entry
        self._seen: set[int] = set()  # also those matched only within longer ones
        self._matcher = TermMatcher(lang=lang, stop_words=stop_words(lang))
        self._matcher.add_patterns(entry.as_pattern() for entry in entries)

    def find(self, text: str, entities: list[Prediction]) -> Iterator[tuple[Entity, int]]:
        """What the ruler would add to a text that has these entities, each with its entry."""
        (words,) = self._matcher.split([Page(text)])
        matches = self._matcher.matches(text, words)
        self._seen.update([match.pattern for match in matches])
        for start, end, index, _ in self._matcher.choose(matches, words, entities):
            yield Entity(start, end, self.entries[index].term.label), index

    def label(self, text: str) -> Document:
        document = Document(text, weak=True)
        for entity, index in self.find(text, []):
            self.matches[index] += 1
            labels = self.entries[index].labels
            if len(labels) == 1:
                document.entities.append(entity)
            else:
                tags = tuple(tag_names(labels)[1:])
                document.partial_labels.append(PartialLabel(entity.start, entity.end, 1.0, tags))
        return document

    def never_seen(self) -> list[Entry]:
        return [entry for index, entry in enumerate(self.entries) if index not in self._seen]
