"""Label texts from a glossary, and count what matched."""

from collections import Counter
from collections.abc import Iterator
from itertools import batched

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import get_lang_class

from nersmith.data.documents import Document, Entity, PartialLabel
from nersmith.runtime.decoder import PARTS
from nersmith.runtime.ruler import TermRuler
from nersmith.runtime.tokenizer import make_tokenizer_factory
from nersmith.terms.glossary import Entry
from nersmith.terms.weak import RARE_WORD_WEIGHT

_PATTERNS_AT_ONCE = 1_000


def blank(lang: str) -> Language:
    language = get_lang_class(lang)
    return language(create_tokenizer=make_tokenizer_factory(), max_length=2**30 - 1)


class Labeller:
    def __init__(self, entries: list[Entry], nlp: Language) -> None:
        self.entries, self.nlp = entries, nlp
        self.matches: Counter[int] = Counter()  # by entry
        self._seen: set[int] = set()  # the ruler's ids, also of matches within longer ones
        self._ruler = TermRuler(nlp, "terms", overwrite_ents=False)
        patterns = (
            pattern for index, entry in enumerate(entries) for pattern in entry.patterns(str(index))
        )
        # The ruler keeps each phrase's Doc, which is large, but reads only single words again.
        words: dict[str, list[Doc]] = {}
        for some in batched(patterns, _PATTERNS_AT_ONCE, strict=False):
            self._ruler.add_patterns(some)
            phrases = self._ruler.phrase_patterns
            words |= {key: docs for key, docs in phrases.items() if min(map(len, docs)) == 1}
            phrases.clear()
        self._ruler.phrase_patterns.update(words)

    def find(self, doc: Doc, entities: list[Span]) -> Iterator[tuple[Entity, int]]:
        """What the ruler would make of a Doc that has these entities, each with its entry."""
        matches = self._ruler.match(doc)
        self._seen.update([match[0] for match in matches])
        for span in self._ruler.choose(doc, matches, entities):
            yield Entity(span.start_char, span.end_char, span.label_), int(span.id_)

    def label(self, text: str) -> Document:
        document = Document(
            text, partial_labels=[PartialLabel(0, len(text), RARE_WORD_WEIGHT)], weak=True
        )
        for entity, index in self.find(self.nlp.make_doc(text), []):
            self.matches[index] += 1
            labels = self.entries[index].labels
            if len(labels) == 1:
                document.entities.append(entity)
            else:
                tags = tuple(f"{part}-{label}" for label in labels for part in PARTS)
                document.partial_labels.append(PartialLabel(entity.start, entity.end, 1.0, tags))
        return document

    def never_seen(self) -> list[Entry]:
        names = (self.nlp.vocab.strings[key] for key in self._seen)
        seen = {int(name.rpartition(self._ruler.ent_id_sep)[2]) for name in names}
        return [entry for index, entry in enumerate(self.entries) if index not in seen]
