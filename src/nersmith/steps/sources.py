"""All that a model is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RAW_WORDS = 300_000  # used by default


@dataclass(frozen=True, kw_only=True)
class Sources:
    data: Sequence[Any] = ()  # annotations; with `terms`, perhaps plain texts
    dev: Any = None
    test: Any = None  # only so that its texts are not learnt from as raw text
    terms: Sequence[Any] = ()
    rules_first: bool = False
    texts: Sequence[Any] = ()  # raw
    raw_words: int = RAW_WORDS
    teacher: str | Path | None = None
    base: str | Path | None = None
    may_replace_base: bool = False

    @property
    def inputs(self) -> list[Any]:
        models = (self.teacher, None if self.may_replace_base else self.base)
        given = [*self.data, self.dev, self.test, *self.terms, *self.texts]
        return [*given, *(Path(model) for model in models if model)]
