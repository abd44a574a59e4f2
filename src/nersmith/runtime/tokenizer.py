"""The tokenizers of our pipelines: a language's usual one, or the fine token rules."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from spacy.language import Language, create_tokenizer
from spacy.tokenizer import Tokenizer
from spacy.util import get_lang_class, registry
from spacy.vocab import Vocab

from .token_rules import find_tokens

LONGEST_TEXT = 2**30 - 1  # what spaCy's tokenizer can index
_CACHED_CHUNKS = 200_000
_UNSPACED_LANGUAGES = ("ja", "th")


class RuleTokenizer(Tokenizer):
    """The rules belong to the registered name and are not saved.

    spaCy would compile them again with `re`, which knows neither scripts nor combining marks.
    """

    def __init__(self, vocab: Vocab, rules: dict | None = None) -> None:
        super().__init__(vocab, rules, infix_finditer=find_tokens, max_cache_size=_CACHED_CHUNKS)

    def __reduce__(self) -> tuple:
        return type(self), (self.vocab, self.rules)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return super().to_bytes(exclude=[*exclude, "infix_finditer"])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        self.infix_finditer = find_tokens
        return self


def make_rule_tokenizer() -> Callable[[Language], RuleTokenizer]:
    return lambda nlp: RuleTokenizer(nlp.vocab)


def make_usual_tokenizer() -> Callable[[Language], Any]:
    return _usual_tokenizer


def _usual_tokenizer(nlp: Language) -> Any:
    """spaCy's own for the language, unless that needs another package."""
    if nlp.lang == "zh":  # a token a character, by default
        return registry.tokenizers.get("spacy.zh.ChineseTokenizer")()(nlp)
    return RuleTokenizer(nlp.vocab) if nlp.lang in _UNSPACED_LANGUAGES else create_tokenizer()(nlp)


def blank(lang: str) -> Language:
    """A pipeline with only that tokenizer."""
    return get_lang_class(lang)(create_tokenizer=_usual_tokenizer, max_length=LONGEST_TEXT)
