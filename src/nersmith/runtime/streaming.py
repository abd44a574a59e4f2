"""A whole pipeline from texts to plain values, in memory that does not grow with their number."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from configparser import ConfigParser
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .names import factory_name, ruler_name
from .predictions import Page, Prediction, as_plain
from .recognizer import Recognizer
from .settings import OVERRIDABLE
from .stages import CHARACTERS_AT_ONCE, Stage
from .terms import TermMatcher
from .words import in_groups

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_COST_OF_A_TEXT = 20  # in characters, so that a run of empty texts is not gathered without end
# Up to here spaCy keeps new words, which is much faster for the frequent ones that come first.
_KEPT_STRINGS = 150_000


class Tagger:
    """Runs our own stages on text directly. Any other pipeline is run by spaCy, through Docs."""

    def __init__(
        self,
        components: dict[str, Any],
        factories: dict[str, str],
        *,
        path: Path | None,
        meta: dict[str, Any],
        nlp: Language | None = None,
    ) -> None:
        self.components, self.factories = components, factories  # in order, by name
        self.path, self.meta, self.nlp = path, meta, nlp
        self._most_strings = len(nlp.vocab.strings) + _KEPT_STRINGS if nlp else 0
        self._is_full = False

    @classmethod
    def of(cls, nlp: Language) -> Tagger:
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        return cls(dict(nlp.pipeline), factories, path=nlp.path, meta=nlp.meta, nlp=nlp)

    @classmethod
    def load(cls, model: str | Path) -> Tagger:
        """A folder or an installed pipeline. spaCy is imported only if it is needed."""
        if (folder := _data_folder(model)) and (tagger := cls._without_spacy(folder)):
            return tagger
        import spacy

        return cls.of(spacy.load(model))

    @classmethod
    def _without_spacy(cls, folder: Path) -> Tagger | None:
        config = ConfigParser(interpolation=None)
        config.read(folder / "config.cfg", encoding="utf-8")
        stages: dict[str, Stage] = {}
        factories = {}
        with suppress(KeyError, json.JSONDecodeError):  # as with a variable: spaCy can read it
            disabled = json.loads(config["nlp"]["disabled"])
            for name in (n for n in json.loads(config["nlp"]["pipeline"]) if n not in disabled):
                given = {k: json.loads(value) for k, value in config[f"components.{name}"].items()}
                factories[name] = given["factory"]
                if factories[name].endswith(factory_name("")):
                    stages[name] = Recognizer(**{key: given.get(key) for key in OVERRIDABLE})
                elif factories[name].endswith(ruler_name("")):
                    stages[name] = TermMatcher(overwrite_ents=given["overwrite_ents"])
                else:
                    return None
            for name, stage in stages.items():
                stage.read_folder(folder / name)
            if stages and not any(stage.needs_tokens for stage in stages.values()):
                meta = json.loads((folder / "meta.json").read_bytes())
                return cls(stages, factories, path=folder, meta=meta)
        return None

    @property
    def recognizers(self) -> dict[str, Any]:
        """Ours, also those that run on a wheel's own copy of the code."""
        return self._made_by(factory_name(""))

    @property
    def rulers(self) -> dict[str, Any]:
        return self._made_by(ruler_name(""), "entity_ruler")

    def _made_by(self, *endings: str) -> dict[str, Any]:
        return {
            n: part for n, part in self.components.items() if self.factories[n].endswith(endings)
        }

    @property
    def labels(self) -> set[str]:
        """Of every component."""
        return {name for part in self.components.values() for name in getattr(part, "labels", ())}

    @property
    def needs_boxes(self) -> bool:
        return any(part.needs_boxes for part in self.recognizers.values())

    @property
    def makes_docs(self) -> bool:
        return self.nlp is not None and not all(
            isinstance(part, Stage) and not part.needs_tokens for part in self.components.values()
        )

    @property
    def longest_text(self) -> int:
        """In characters."""
        return self.nlp.max_length if self.nlp and self.makes_docs else sys.maxsize

    @contextmanager
    def changed(self, *, threshold: float, more_bias: float = 0) -> Iterator[None]:
        """For a while, give every recogniser other settings."""
        before = [
            (part, part.settings)
            for part in self.components.values()
            if isinstance(part, Recognizer)
        ]
        try:
            for part, kept in before:
                part.settings = replace(
                    kept, threshold=threshold, entity_bias=kept.entity_bias + more_bias
                )
            yield
        finally:
            for part, kept in before:
                part.settings = kept

    def without(self, names: Collection[str]) -> Tagger:
        kept = {name: part for name, part in self.components.items() if name not in names}
        return Tagger(kept, self.factories, path=self.path, meta=self.meta, nlp=self.nlp)

    def predictions(self, pages: Sequence[Page]) -> list[list[Prediction]]:
        if self.makes_docs:
            from .docs import predictions_of

            with self.docs(pages) as docs:
                return list(map(predictions_of, docs))
        results = []
        for group in in_groups(pages, page_size, CHARACTERS_AT_ONCE):
            found: list[list[Prediction]] = [[] for _ in group]
            for stage in self.components.values():
                found = stage.annotate(group, found)
            results += found
        return results

    @contextmanager
    def docs(self, pages: Sequence[Page]) -> Iterator[list[Doc]]:
        """For a tagger made `of` a pipeline. The Docs are void afterwards."""
        from .docs import make_doc

        nlp = self.nlp
        assert nlp is not None
        left_out = [name for name in nlp.pipe_names if name not in self.components]
        self._is_full = self._is_full or len(nlp.vocab.strings) > self._most_strings
        with nlp.memory_zone() if self._is_full else nullcontext():
            docs = [make_doc(nlp, page) for page in pages]
            yield list(nlp.pipe(docs, disable=left_out, batch_size=64))

    def stream(self, pages: Iterable[Page]) -> Iterator[tuple[Page, list[Prediction]]]:
        for group in in_groups(pages, page_size, CHARACTERS_AT_ONCE):
            yield from zip(group, self.predictions(group), strict=True)

    def tag(self, texts: Iterable[str | Page]) -> Iterator[list[dict[str, Any]]]:
        """For each text, its entities as `predict` writes them."""
        return (as_plain(*pair) for pair in self.stream(as_pages(texts)))

    def entities(self, texts: Iterable[str]) -> list[list[dict[str, Any]]]:
        return list(self.tag(texts))


@cache
def load_tagger(model: str) -> Tagger:
    """Once in each process."""
    return Tagger.load(model)


def as_pages(texts: Iterable[Any]) -> Iterator[Page]:
    """A missing text, as pandas gives it, is an empty one."""
    if isinstance(texts, str):
        raise TypeError("This takes several texts. Put the text in a list.")

    def as_page(text: Any) -> Page:
        if isinstance(text, str):
            return Page(text)
        if isinstance(text, tuple):
            return Page(*text)
        if str(text) in ("None", "nan", "<NA>"):
            return Page("")
        raise TypeError(f"Expected a text, but got a {type(text).__name__}.")

    return map(as_page, texts)


def page_size(page: Page) -> int:
    return len(page.text) + _COST_OF_A_TEXT


def _data_folder(model: str | Path) -> Path | None:
    """As for spaCy, an installed name comes before a folder of that name."""
    spec = find_spec(model) if isinstance(model, str) and model.isidentifier() else None
    if spec and spec.origin:
        return next(Path(spec.origin).parent.glob(f"{model}-*/"), None)
    return Path(model)
