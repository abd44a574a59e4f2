"""The token rules as a spaCy tokenizer."""

from collections.abc import Callable, Iterable
from typing import Self

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from .token_rules import find_tokens

_CACHED_CHUNKS = 200_000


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


def make_tokenizer_factory() -> Callable[[Language], RuleTokenizer]:
    return lambda nlp: RuleTokenizer(nlp.vocab)
