"""Where the tokenizer can cut a text."""

from functools import cached_property

from nersmith.runtime.token_rules import TOKEN


class Edges:
    """`offset in Edges(text)`. The text is tokenized only if two neighbours leave it open."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __contains__(self, offset: int) -> bool:
        if not 0 < offset < len(self._text):
            return offset in (0, len(self._text))
        pair = self._text[offset - 1 : offset + 1]
        if pair[0].isspace() or pair[1].isspace():
            return True
        if pair.isascii():
            return not (pair.isalpha() or pair.isdigit())
        return offset in self._starts

    @cached_property
    def _starts(self) -> set[int]:
        return {token.start() for token in TOKEN.finditer(self._text)}
