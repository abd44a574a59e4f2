"""Words and their offsets, against the token rules as a plain regular expression."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nersmith.data.documents import Document, Entity
from nersmith.runtime.characters import normalised
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter
from nersmith.runtime.token_rules import TOKEN
from nersmith.training.word_edges import learn_splitter

PLAIN = Splitter(whole_numbers=False, short_lines_end_items=False)
TEXTS = st.lists(st.lists(st.sampled_from([*"abZ19 \n\t\xa0-.,_é北αя😀ﬁ", "e\u0301"])).map("".join))
ANYTHING = st.lists(
    st.lists(st.sampled_from("ab1 \n\r.é\u0301北\u200b\u00ad\ufeff\u2011\ud83d")).map("".join)
)


def words(text, splitter=None):
    return (splitter or Splitter())([Page(text)]).words.strings[1:-1]


def by_text(texts, splitter):
    batch = splitter(list(map(Page, texts)))
    parts = (batch.words[rows] for rows in batch.rows)
    return [
        list(zip(p.strings, p.starts, p.ends, p.line_starts, p.spaces, strict=True)) for p in parts
    ]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_words_are_those_of_the_token_rules(texts):
    for text, found in zip(texts, by_text(texts, PLAIN), strict=True):
        expected, done = [], 0
        for word in TOKEN.finditer(text):
            gap, done = text[done : word.start()], word.end()
            expected.append((normalised(word[0]), *word.span(), "\n" in gap, bool(gap)))
        assert found == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ANYTHING)
def test_offsets_select_the_word_whatever_the_other_texts(texts):
    invisible = dict.fromkeys(map(ord, "\u200b\u00ad\ufeff"))
    for text, found in zip(texts, by_text(texts, Splitter()), strict=True):
        assert [found] == by_text([text], Splitter())
        selected = [text[start:end].translate(invisible) for _, start, end, *_ in found]
        assert [word and normalised(word) for word in selected] == [row[0] for row in found]
        assert "".join(selected) == "".join(text.translate(invisible).split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.5 mg, 1,200 ml. 3.Then", "2.5|mg|,|1,200|ml|.|3|.|Then"),
        ("asp\u200birin hepa\u00adrin", "aspirin|heparin"),
        ("IL\u20112 cafe\u0301 \ufb01brosis it’s", "IL|-|2|café|fibrosis|it|'|s"),
        ("दवाई। 北京ABC", "दवाई|।|北|京|ABC"),
        ("asthma\ndiabetes\r\n\r\ngout", "asthma||diabetes||gout"),
    ],
)
def test_where_it_splits(text, expected):
    assert words(text) == expected.split("|")


@pytest.mark.parametrize("width", [50, 72, 80])
def test_wrapped_prose_has_no_items(width):
    prose = "She was given N-methyl-D-aspartate for chronic obstructive pulmonary disease. " * 30
    assert words(textwrap.fill(prose, width, break_on_hyphens=False)) == words(prose)


def marked(*texts):
    """Brackets are around the entity."""
    return [
        Document(
            text.replace("[", "").replace("]", ""),
            [Entity(text.index("["), text.index("]") - 1, "X")],
        )
        for text in texts
    ]


def test_edges_that_the_annotations_show_are_learnt():
    assert learn_splitter(marked("[Oslo]s Hafen", "[2.5] mg", "[北]京")) == Splitter(
        prefixes=[], suffixes=[]
    )
    genitive = learn_splitter(marked("[Oslo]s Hafen", "[Berlin]s Mitte", "[Anna]s Hut"))
    assert words("Wiens Ring ist es", genitive) == ["Wien", "s", "Ring", "ist", "es"]
    assert words("1,2", learn_splitter(marked("types 1,[2]"))) == ["1", ",", "2"]
    assert words("Elm\nLeeds", learn_splitter(marked("[1 Oak Road\nYork]"))) == ["Elm", "Leeds"]
