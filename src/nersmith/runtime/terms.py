"""A term list as a stage of tagging: phrases, regular expressions and token patterns."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any, NamedTuple

import regex

from .ordinary_words import ORDINARY_WORDS
from .patterns import compiled, time_limit
from .predictions import RULE, Page, Prediction, by_depth, with_inner
from .splitting import Splitter
from .stages import Stage
from .token_rules import CHARACTER_BY_CHARACTER
from .words import Words

_PATTERNS, _SETTINGS = "patterns.jsonl", "cfg"  # as spaCy's entity ruler names them
_LETTER = rf"[\p{{L}}--{CHARACTER_BY_CHARACTER}]"
_WITHIN_WORD = regex.compile(rf"[{_LETTER}\p{{N}}]{{2}}", regex.VERSION1)
_WITHIN_RUN = regex.compile(rf"{_LETTER}{{2}}|\p{{N}}{{2}}", regex.VERSION1)
_NEIGHBOURS = 6  # the words on either side that show whether a passage is in capitals
_PHRASES_AT_ONCE = 5_000


class Match(NamedTuple):
    start: int
    end: int
    pattern: int  # its index
    words: slice


class TermMatcher(Stage):
    """Phrases match whole words, in any letter case and spacing.

    A phrase in capitals that spells an ordinary word, such as ALL, matches only where its
    capitals stand out. Unless `overwrite_ents`, a match gives way to a longer entity.
    """

    file_names = (_PATTERNS, _SETTINGS)

    def __init__(
        self, *, overwrite_ents: bool = False, lang: str = "xx", stop_words: Collection[str] = ()
    ) -> None:
        self.overwrite_ents, self._lang = overwrite_ents, lang
        self._stop_words = set(stop_words)
        self._keeps_to_tokens = False
        self.clear()

    def clear(self) -> None:
        self.patterns: list[dict[str, Any]] = []
        self._phrases: dict[tuple[str, ...], list[int]] = {}
        self._sizes: dict[str, set[int]] = {}  # of the phrases that begin with each word
        self._abbreviations: set[int] = set()
        self._expressions: dict[int, regex.Pattern] = {}
        self._token_patterns: dict[int, Any] = {}
        self._match_tokens: Callable[[str], Iterable[tuple[int, int, int]]] | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({pattern["label"] for pattern in self.patterns}))

    @property
    def needs_tokens(self) -> bool:
        return self._keeps_to_tokens

    @property
    def splitter(self) -> Splitter:
        return Splitter(whole_numbers=not self._keeps_to_tokens, short_lines_end_items=False)

    def add_patterns(self, patterns: Iterable[Mapping[str, Any]]) -> None:
        """Each has a `label`, a `pattern` as in spaCy or else a `regex`, and perhaps an `id`."""
        phrases = []
        for index, pattern in enumerate(list(patterns), len(self.patterns)):
            self.patterns.append(dict(pattern))
            if "regex" in pattern:
                self._expressions[index] = compiled(pattern["regex"])
            elif isinstance(pattern["pattern"], str):
                phrases.append((index, Page(pattern["pattern"])))
            else:
                self._token_patterns[index], self._match_tokens = pattern["pattern"], None
        for some in batched(phrases, _PHRASES_AT_ONCE, strict=False):
            batch = self.splitter([page for _, page in some])
            for (index, _), rows in zip(some, batch.rows, strict=True):
                if words := batch.words.strings[rows]:
                    self._add_phrase(index, words)

    def _add_phrase(self, index: int, words: list[str]) -> None:
        key = tuple(map(str.casefold, words))
        self._phrases.setdefault(key, []).append(index)
        self._sizes.setdefault(key[0], set()).add(len(key))
        is_ordinary = key[0] in ORDINARY_WORDS or key[0] in self._stop_words or len(key[0]) == 1
        if len(key) == 1 and is_ordinary and words[0].isupper():
            self._abbreviations.add(index)

    def annotate(
        self, pages: Sequence[Page], earlier: Sequence[list[Prediction]]
    ) -> list[list[Prediction]]:
        return [
            self.added_to(entities, words, self.matches(page.text, words))
            for page, words, entities in zip(pages, self.split(pages), earlier, strict=True)
        ]

    def split(self, pages: Sequence[Page]) -> list[Words]:
        batch = self.splitter([Page(page.text) for page in pages])
        return [batch.words[rows] for rows in batch.rows]

    def matches(self, text: str, words: Words) -> list[Match]:
        """All of them, longest first; then an abbreviation before the ordinary word."""
        found = [*self._by_phrases(words)]
        for start, end, index in self._by_characters(text):
            selected = text[start:end]
            start += len(selected) - len(selected.lstrip())
            end = start + len(selected.strip())
            if start < end and (covered := words.covering(start, end)).start < covered.stop:
                found.append(Match(start, end, index, covered))

        def rank(match: Match) -> tuple:
            is_plain = "regex" not in (pattern := self.patterns[match.pattern]) and (
                isinstance(pattern["pattern"], str) and match.pattern not in self._abbreviations
            )
            return match.words.start - match.words.stop, match.start, is_plain, match.pattern

        return sorted(found, key=rank)

    def _by_phrases(self, words: Words) -> Iterator[Match]:
        folded = list(map(str.casefold, words.strings))
        for first in [at for at, word in enumerate(folded) if word in self._sizes]:
            for size in self._sizes[folded[first]]:
                last = first + size
                indices = self._phrases.get(tuple(folded[first:last]))
                if indices and last <= len(folded) and _is_whole(words, first, last):
                    start, end = int(words.starts[first]), int(words.ends[last - 1])
                    for index in indices:
                        if index not in self._abbreviations or _stands_out(words, first):
                            yield Match(start, end, index, slice(first, last))

    def _by_characters(self, text: str) -> Iterator[tuple[int, int, int]]:
        for index, pattern in self._expressions.items():
            with time_limit(repr(pattern.pattern), len(text)) as seconds:
                spans = [found.span() for found in pattern.finditer(text, timeout=seconds)]
            for span in spans:  # seven digits are not found within ten
                if not any(edge and _WITHIN_RUN.match(text, edge - 1) for edge in span):
                    yield *span, index
        if self._token_patterns:
            if self._match_tokens is None:
                from .token_patterns import TokenPatterns

                self._match_tokens = TokenPatterns(self._token_patterns, self._lang)
            yield from self._match_tokens(text)

    def choose(self, matches: list[Match], words: Words, entities: list[Prediction]) -> list[Match]:
        """The matches that overlap neither a better match nor one of `entities` that is longer."""
        sizes = [0] * len(words)
        for entity in entities if matches else ():
            covered = words.covering(entity.start, entity.end)
            sizes[covered] = [covered.stop - covered.start] * len(sizes[covered])
        chosen = []
        for match in matches:
            size = match.words.stop - match.words.start
            if max(sizes[match.words]) <= size:
                sizes[match.words] = [len(words) + 1] * size
                chosen.append(match)
        return sorted(chosen, key=lambda match: match.start)

    def added_to(
        self, entities: list[Prediction], words: Words, matches: list[Match]
    ) -> list[Prediction]:
        """A match that is one of the `entities` already leaves it with its score."""
        if not matches:
            return entities
        outer, inner = by_depth(entities)
        known = {entity[:3]: entity for entity in outer}
        covered, result = bytearray(int(words.ends[-1])), []
        for start, end, index, _ in self.choose(
            matches, words, [] if self.overwrite_ents else outer
        ):
            label, name = self.patterns[index]["label"], self.patterns[index].get("id") or ""
            found = known.get((start, end, label)) or Prediction(start, end, label, None, RULE)
            result.append(found._replace(id=name))
            covered[start:end] = b"\1" * (end - start)
        result += [entity for entity in outer if 1 not in covered[entity.start : entity.end]]
        return with_inner(result, inner)

    def to_files(self) -> dict[str, bytes]:
        lines = "".join(json.dumps(pattern) + "\n" for pattern in self.patterns)
        settings = {
            "lang": self._lang,
            "stop_words": sorted(self._stop_words.intersection(self._sizes)),
            "keeps_to_tokens": self._keeps_to_tokens,
        }
        return {_PATTERNS: lines.encode(), _SETTINGS: json.dumps(settings).encode()}

    def from_files(self, files: dict[str, bytes]) -> None:
        settings = json.loads(files[_SETTINGS])
        self._lang = settings.get("lang", self._lang)
        self._stop_words.update(settings.get("stop_words", ()))
        self._keeps_to_tokens = settings.get("keeps_to_tokens", True)
        self.clear()
        self.add_patterns(map(json.loads, files[_PATTERNS].splitlines()))


def _is_whole(words: Words, first: int, last: int) -> bool:
    """Our words part letters from digits, but the term B is not in B12."""
    return not any(
        0 < edge < len(words)
        and not words.spaces[edge]
        and _WITHIN_WORD.match(words.strings[edge - 1][-1] + words.strings[edge][0])
        for edge in (first, last)
    )


def _stands_out(words: Words, at: int) -> bool:
    """Whether the word is in capitals, and the words on at least one side of it are not."""
    strings = words.strings
    word = strings[at]
    if not word.isupper() or (len(word) == 1 and (not at or strings[at - 1] in ".!?")):
        return False
    before, after = strings[max(0, at - _NEIGHBOURS) : at], strings[at + 1 : at + 1 + _NEIGHBOURS]
    touching = [*([] if words.line_starts[at] else before[-1:]), *after[:1]]
    in_a_run = any(other.isupper() and len(other) > 1 for other in touching)
    return not in_a_run and any(other.islower() for other in (*before, *after))
