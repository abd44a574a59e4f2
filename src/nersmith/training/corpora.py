"""The corpora that spaCy's training loop reads: from a DocBin, or straight from memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import batched
from pathlib import Path
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.training import Example

from nersmith.data.docbin import annotated_doc, read_docbin
from nersmith.data.documents import Document
from nersmith.runtime.docs import make_doc
from nersmith.runtime.splitting import Splitter
from nersmith.training.component import TrainableRecognizer
from nersmith.training.examples import Carrier
from nersmith.training.refusals import as_config_error

_TEXTS_AT_ONCE = 500


class Corpus:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        # spaCy builds a reader anew for initialising and for training, and calls it for each pass.
        self.examples: WeakKeyDictionary[Language, dict[int, list[Example]]] = WeakKeyDictionary()

    @cached_property
    def word_count(self) -> int:
        groups = batched((item.page for item in self.documents), _TEXTS_AT_ONCE, strict=False)
        return sum(len(Splitter()(pages).words) - len(pages) - 1 for pages in groups)


_held: dict[str, Corpus] = {}


@contextmanager
def held(documents: Sequence[Document]) -> Iterator[str]:
    """A name that a config can give as a path, so that the texts need not go to disk."""
    corpus = Corpus(documents)
    _held[name := f"corpus-in-memory-{id(corpus)}"] = corpus
    try:
        yield name
    finally:
        del _held[name]
        corpus.examples.clear()


def corpus_at(path: Path) -> Corpus:
    if str(path) in _held:
        return _held[str(path)]
    return _read(path.resolve(), path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=2)
def _read(path: Path, changed: int | None) -> Corpus:
    return Corpus(read_docbin(path))


class CorpusReader:
    """With `passage_words` it gives passages to learn from, and without, whole texts."""

    def __init__(self, path: Path, *, passage_words: int) -> None:
        self._path, self._passage_words = path, passage_words

    def __call__(self, nlp: Language) -> list[Example]:
        with as_config_error():
            corpus = corpus_at(self._path)
            known = corpus.examples.setdefault(nlp, {})
            if self._passage_words not in known:
                known[self._passage_words] = self._examples(nlp, corpus.documents)
            return known[self._passage_words]

    def _examples(self, nlp: Language, documents: Sequence[Document]) -> list[Example]:
        match nlp.pipeline:
            case [(_, TrainableRecognizer() as recognizer)] if self._passage_words:
                targets = recognizer.targets_for(documents)
                return [
                    Carrier(nlp, document, passage)
                    for document, target in zip(documents, targets, strict=True)
                    for passage in target.passages(self._passage_words)
                ]
            case [(_, TrainableRecognizer())]:
                return [Carrier(nlp, document) for document in documents]
        # Other components need real Docs.
        return [Example(make_doc(nlp, item.page), annotated_doc(nlp, item)) for item in documents]
