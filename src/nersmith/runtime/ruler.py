"""spaCy's entity ruler, matching terms as people mean them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import regex
from spacy.attrs import IS_SPACE, ORTH
from spacy.language import Language, create_tokenizer
from spacy.pipeline import EntityRuler
from spacy.tokens import Doc, Span

from .extras import RULE, add_extensions, add_findings
from .ordinary_words import ORDINARY_WORDS
from .token_rules import CHARACTER_BY_CHARACTER
from .tokenizer import RuleTokenizer

type Match = tuple[int, int, int]  # the label's id, the first token and the one after the last

_WITHIN_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}]--{CHARACTER_BY_CHARACTER}]{{2}}", regex.VERSION1)
_NEIGHBOURS = 6  # the tokens on either side that show whether a passage is in capitals


class TermRuler(EntityRuler):
    """Phrases match whole words, in any letter case and spacing.

    A phrase in capitals that spells an ordinary word, such as ALL, matches only where its
    capitals stand out. With `overwrite_ents` false, a match gives way to a longer entity.
    """

    def __init__(self, nlp: Language, name: str, *, overwrite_ents: bool) -> None:
        super().__init__(nlp, name, phrase_matcher_attr="LOWER", overwrite_ents=overwrite_ents)
        add_extensions()

    def add_patterns(self, patterns: Any) -> None:
        with self.nlp.select_pipes(disable=self.nlp.pipe_names):  # or each phrase is tagged
            super().add_patterns(patterns)
        vars(self).pop("_abbreviations", None)

    @cached_property
    def _abbreviations(self) -> set[tuple[int, int]]:
        """The ids of the label and of the lower case of each phrase that needs its capitals."""
        ordinary = ORDINARY_WORDS | self.nlp.Defaults.stop_words
        spellings: dict[bool, set[tuple[int, int]]] = {True: set(), False: set()}
        for label, phrases in self.phrase_patterns.items():
            for word in (phrase[0] for phrase in phrases if len(phrase) == 1):
                if word.lower_ in ordinary or (len(word) == 1 and word.is_upper):
                    spellings[word.is_upper].add((self.nlp.vocab.strings[label], word.lower))
        return spellings[True] - spellings[False]

    @cached_property
    def _usual_tokenizer(self) -> Any:
        return create_tokenizer()(self.nlp)

    def match(self, doc: Doc) -> list[Match]:
        """Longest first; then an abbreviation before the ordinary word."""
        ranked = {(start - end, start, False, label) for label, start, end in self._by_tokens(doc)}
        for label, start, end in self._by_phrases(doc):
            short = end - start == 1 and (label, doc[start].lower) in self._abbreviations
            if _is_whole(doc, start, end) and (not short or _stands_out(doc, start)):
                ranked.add((start - end, start, not short, label))
        return [(label, start, start - size) for size, start, _, label in sorted(ranked)]

    def _by_phrases(self, doc: Doc) -> list[Match]:
        orths, is_space = doc.to_array([ORTH, IS_SPACE]).T
        if not is_space.any():
            return self.phrase_matcher(doc)
        positions = (is_space == 0).nonzero()[0]
        matches = self.phrase_matcher(Doc(doc.vocab, words=orths[positions].tolist()))
        places = positions.tolist()
        return [(label, places[start], places[end - 1] + 1) for label, start, end in matches]

    def _by_tokens(self, doc: Doc) -> Iterator[Match]:
        """Token patterns are written for spaCy's usual tokens, in which 2.5 or B12 is one."""
        if not self.token_patterns:
            return
        usual = (
            self._usual_tokenizer(doc.text)
            if isinstance(self.nlp.tokenizer, RuleTokenizer)
            else doc
        )
        for found in self.matcher(usual, as_spans=True):
            if span := doc.char_span(found.start_char, found.end_char):
                yield found.label, span.start, span.end

    def choose(self, doc: Doc, matches: list[Match], entities: list[Span]) -> list[Span]:
        """The matches that overlap neither a better match nor one of `entities` that is longer."""
        sizes = [0] * len(doc)
        for entity in entities:
            sizes[entity.start : entity.end] = [len(entity)] * len(entity)
        chosen = []
        for label, start, end in matches:
            if max(sizes[start:end]) <= end - start:
                sizes[start:end] = [len(doc) + 1] * (end - start)
                name, identifier = self._ent_ids.get(label, (label, 0))
                chosen.append(Span(doc, start, end, name, span_id=identifier))
        return sorted(chosen, key=lambda span: span.start)

    def set_annotations(self, doc: Doc, matches: list[Match]) -> None:
        if not matches:
            return
        entities = list(doc.ents)
        chosen = self.choose(doc, matches, [] if self.overwrite else entities)
        covered = {token for span in chosen for token in range(span.start, span.end)}
        kept = [span for span in entities if covered.isdisjoint(range(span.start, span.end))]
        doc.set_ents(kept + chosen)
        known = {(span.start, span.end, span.label) for span in entities}
        new = (span for span in chosen if (span.start, span.end, span.label) not in known)
        add_findings(doc, [(s.start_char, s.end_char, s.label_, None, RULE) for s in new])


def _is_whole(doc: Doc, start: int, end: int) -> bool:
    """Our tokens part letters from digits, but the term B is not in B12."""
    for edge in (start, end):
        if 0 < edge < len(doc) and not (before := doc[edge - 1]).whitespace_:
            touching = before.text[-1] + doc[edge].text[0]
            if _WITHIN_WORD.match(touching):
                return False
    return True


def _stands_out(doc: Doc, position: int) -> bool:
    """Whether the word is in capitals, and the words on at least one side of it are not."""
    word = doc[position]
    if not word.is_upper or (len(word) == 1 and (not position or doc[position - 1].text in ".!?")):
        return False
    after = doc[position + 1 : position + 1 + _NEIGHBOURS]
    if len(after) and after[0].is_space:
        after = after[1:]
    before = doc[max(0, position - _NEIGHBOURS) : position]
    in_a_run = any(token.is_upper and len(token) > 1 for token in (*before[-1:], *after[:1]))
    return not in_a_run and any(token.is_lower for token in (*before, *after))
