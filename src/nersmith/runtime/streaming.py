"""From texts to plain values, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from .extras import box_around, extras, findings_by_span, set_extras

# Up to here new words are kept, which is much faster for the frequent ones that come first.
_KEPT_STRINGS = 150_000


class Tagger:
    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._limit = len(nlp.vocab.strings) + _KEPT_STRINGS
        self._is_full = False

    def run[Result](
        self, texts: Iterable[tuple[str, Sequence[Any]]], convert: Callable[[list[Doc]], Result]
    ) -> Result:
        """Each text comes with its boxes. The Docs are void after `convert` has seen them."""
        self._is_full = self._is_full or len(self.nlp.vocab.strings) > self._limit
        with self.nlp.memory_zone() if self._is_full else nullcontext():
            docs = []
            for text, boxes in texts:
                docs.append(self.nlp.make_doc(text))
                if boxes:
                    set_extras(docs[-1], boxes=boxes)
            return convert(list(self.nlp.pipe(docs)))

    def entities(self, texts: Iterable[str]) -> list[list[dict[str, Any]]]:
        return self.run(((text, ()) for text in texts), lambda docs: list(map(entities_of, docs)))


@cache
def load_tagger(model: str) -> Tagger:
    """Once in each process."""
    return Tagger(spacy.load(model))


def entities_of(doc: Doc) -> list[dict[str, Any]]:
    kept = extras(doc)
    known = findings_by_span(doc)
    entities = []
    for span in doc.ents:
        start, end, label = key = span.start_char, span.end_char, span.label_
        score, source = known[key][3:] if key in known else (None, None)
        entity = {
            "start": start,
            "end": end,
            "label": label,
            "text": span.text,
            "score": score,
            "source": source,
        }
        entities.append(entity | {"box": box_around(span)} if "boxes" in kept else entity)
    return entities
