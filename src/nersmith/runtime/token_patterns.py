"""spaCy's token patterns, on the usual tokens of a language and with a bound on time.

spaCy's Matcher cannot be interrupted, and REGEX or an open-ended OP can keep it busy for ever. So
it gets only the patterns without those. Of the others it tests single tokens, and a regular
expression with a timeout finds their sequences.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import regex
from spacy.matcher import Matcher
from spacy.tokens import Doc

from .patterns import compiled, time_limit
from .tokenizer import blank

type TokenPattern = list[dict[str, Any]]

_KEPT_STRINGS = 200_000


class TokenPatterns:
    def __init__(self, patterns: Mapping[int, TokenPattern], lang: str) -> None:
        self._patterns, self._lang = patterns, lang
        self._start_afresh()

    def __reduce__(self) -> tuple:
        return type(self), (self._patterns, self._lang)

    def _start_afresh(self) -> None:
        self._nlp = blank(self._lang)
        self._matcher = Matcher(self._nlp.vocab, validate=False)
        self._bounded = {}
        for index, pattern in self._patterns.items():
            tokens = [{key.upper(): value for key, value in token.items()} for token in pattern]
            if any(_expressions(token) or token.get("OP", "!") not in "!?" for token in tokens):
                self._bounded[index] = _BoundedPattern(tokens, Matcher(self._nlp.vocab))
            else:
                self._matcher.add(f"pattern {index}", [tokens])

    def __call__(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each match's first character, the one after its last, and its pattern's key."""
        if len(self._nlp.vocab.strings) > _KEPT_STRINGS:
            self._start_afresh()
        doc = self._nlp.tokenizer(text)
        found = [
            (start, end, int(doc.vocab.strings[key].split()[1]))
            for key, start, end in (self._matcher(doc) if len(self._matcher) else ())
        ]
        found += [(*span, key) for key, pattern in self._bounded.items() for span in pattern(doc)]
        for start, end, key in found:
            yield doc[start].idx, doc[end - 1].idx + len(doc[end - 1]), key


class _BoundedPattern:
    """A Doc is written as a comma for each token, then a 1 or 0 for each part of the pattern."""

    def __init__(self, tokens: TokenPattern, matcher: Matcher) -> None:
        self._tokens, self._matcher = tokens, matcher
        self._expressions = [_expressions(token) for token in tokens]
        parts = []
        for at, token in enumerate(tokens):
            tests = {
                name: {k: v for k, v in test.items() if k.upper() != "REGEX"}
                if isinstance(test, dict)
                else test
                for name, test in token.items()
                if name != "OP"
            }
            matcher.add(f"part {at}", [[{n: test for n, test in tests.items() if test != {}}]])
            operator = token.get("OP", "")
            wanted, repeats = ("0", "") if operator == "!" else ("1", operator)
            parts.append(f"(?:,.{{{at}}}{wanted}.{{{len(tokens) - at - 1}}}){repeats}")
        self._sequence = regex.compile("".join(parts))

    def __call__(self, doc: Doc) -> list[tuple[int, int]]:
        width = 1 + len(self._tokens)
        marks = np.full((len(doc), width), ord("0"), dtype=np.uint8)
        marks[:, 0] = ord(",")
        with time_limit(self._tokens, 6 * len(doc)) as seconds:
            for key, at, _ in self._matcher(doc):
                part = int(doc.vocab.strings[key].split()[1])
                marks[at, 1 + part] += all(
                    pattern.search(getattr(doc[at], attribute), timeout=seconds)
                    for attribute, pattern in self._expressions[part]
                )
            line = marks.tobytes().decode()
            found = self._sequence.finditer(line, overlapped=True, timeout=seconds)
            return [(one.start() // width, one.end() // width) for one in found if one[0]]


def _expressions(token: dict[str, Any]) -> list[tuple[str, regex.Pattern]]:
    """Each regular expression that must be found, with the token's attribute to search."""
    return [
        ("text" if name == "TEXT" else f"{name.lower()}_", compiled(_as_one(value)))
        for name, test in token.items()
        if isinstance(test, dict)
        for key, value in test.items()
        if key.upper() == "REGEX"
    ]


def _as_one(value: str | dict[str, list[str]]) -> str:
    if isinstance(value, str):
        return value
    return "^" + "".join(
        f"(?{'!' if key.upper() == 'NOT_IN' else '='}.*(?:{'|'.join(listed)}))"
        for key, listed in value.items()
    )
