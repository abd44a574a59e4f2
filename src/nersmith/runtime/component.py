"""The stages as spaCy components, as far as tagging goes."""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example

from .boxes import NO_BOXES
from .docs import earlier_predictions, on_token_edges, page_of, set_predictions, words_of
from .errors import TaggingError
from .extras import add_extensions
from .predictions import Prediction
from .recognizer import Recognizer
from .settings import OVERRIDABLE
from .stages import Stage
from .terms import TermMatcher
from .tokenizer import LONGEST_TEXT
from .words import Batch, in_groups

FACTORY_META: dict[str, Any] = {
    "assigns": ["doc.ents", "token.ent_iob", "token.ent_type"],
    "default_score_weights": {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
}
_TOKENS_AT_ONCE = 20_000


class Component(Stage, Pipe):
    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp, self.vocab, self.name = nlp, nlp.vocab, name
        add_extensions()

    def __reduce__(self) -> tuple:
        return _unpickled, (type(self),), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    @property
    def nests(self) -> bool:
        return False

    def __call__(self, doc: Doc) -> Doc:
        self._tag([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batched(stream, batch_size, strict=False):
            try:
                for group in in_groups(docs, len, _TOKENS_AT_ONCE):
                    self._tag(group)
            except Exception as error:
                self.get_error_handler()(self.name, self, list(docs), error)
            else:
                yield from docs

    def _tag(self, docs: list[Doc]) -> None:
        if docs := [doc for doc in docs if len(doc)]:
            earlier = list(map(earlier_predictions, docs))
            if self.needs_tokens:
                found = self._annotate_tokens(docs, earlier)
            else:
                found = self.annotate(list(map(page_of, docs)), earlier)
            for doc, predictions in zip(docs, found, strict=True):
                set_predictions(doc, predictions, nested=self.nests)

    def _annotate_tokens(
        self, docs: list[Doc], earlier: list[list[Prediction]]
    ) -> list[list[Prediction]]:
        """As `annotate`, for a stage that `needs_tokens`."""
        raise NotImplementedError

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.to_files())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.from_files(srsly.msgpack_loads(data))
        return self._loaded()

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        files = self.to_files()
        for name in self.file_names:
            if name in files:
                Path(path, name).write_bytes(files[name])
            else:
                Path(path, name).unlink(missing_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.read_folder(Path(path))
        return self._loaded()

    def _loaded(self) -> Self:
        """spaCy's limit on a text's length guards the memory of its own components alone."""
        if all(isinstance(part, Stage) for _, part in self.nlp.components):
            self.nlp.max_length = LONGEST_TEXT
        return self


def _unpickled(kind: type[Component]) -> Component:
    add_extensions()
    return kind.__new__(kind)


class RecognizerComponent(Recognizer, Component):
    def __init__(self, nlp: Language, name: str, **overrides: Any) -> None:
        Recognizer.__init__(self, **overrides)
        Component.__init__(self, nlp, name)

    @property
    def nests(self) -> bool:
        return self.settings.nested

    def change(self, **settings: Any) -> None:
        super().change(**settings)
        for name in (name for name, part in self.nlp.components if part is self):
            self.nlp.get_pipe_config(name).update(dict.fromkeys(settings.keys() & OVERRIDABLE))

    def _annotate_tokens(
        self, docs: list[Doc], earlier: list[list[Prediction]]
    ) -> list[list[Prediction]]:
        texts = list(map(words_of, docs))
        if self.needs_boxes and any(words.boxes is None and len(words) for words in texts):
            raise TaggingError(NO_BOXES)
        for words in () if self.needs_boxes else texts:
            words.boxes = None
        batch = Batch.of(texts)
        return self.annotate_words(batch, self.encoder.tag_scores(batch), earlier)


class TermComponent(TermMatcher, Component):
    def __init__(self, nlp: Language, name: str, *, overwrite_ents: bool) -> None:
        TermMatcher.__init__(
            self,
            overwrite_ents=overwrite_ents,
            lang=nlp.lang or "xx",
            stop_words=nlp.Defaults.stop_words,
        )
        Component.__init__(self, nlp, name)

    def _annotate_tokens(
        self, docs: list[Doc], earlier: list[list[Prediction]]
    ) -> list[list[Prediction]]:
        pages, results = list(map(page_of, docs)), []
        for doc, page, words, entities in zip(docs, pages, self.split(pages), earlier, strict=True):
            starts, ends = on_token_edges(doc)
            matches = self.matches(page.text, words)
            matches = [one for one in matches if one.start in starts and one.end in ends]
            results.append(self.added_to(entities, words, matches))
        return results
