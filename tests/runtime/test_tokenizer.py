import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from nersmith.data.edges import Edges
from nersmith.runtime.token_rules import TOKEN, find_tokens
from nersmith.runtime.tokenizer import RuleTokenizer


@pytest.mark.parametrize(
    "tokens",
    [
        "5|mg|/|kg",
        "IL|-|2|R|α",
        "snake|_|case",
        "cafe\u0301|,|nai\u0308ve",
        "दवाई|।",
        "北|京|大|学|ABC",
        "く|す|り|。",
        "서|울|에|서",
        "ย|า|นี้",
        "аспирин|aspirin",
        "ok|👩‍⚕️|!",
    ],
)
def test_where_it_splits(tokens):
    doc = RuleTokenizer(Vocab())(tokens.replace("|", ""))
    assert [token.text for token in doc] == tokens.split("|")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.sampled_from("ab1 \n\t\xa0-_é\u0301北α😀\u200d")))
def test_no_text_is_lost_and_the_policy_knows_the_edges(text):
    doc = RuleTokenizer(Vocab())(text)
    assert doc.text == text
    words = [token for token in doc if not token.text.isspace()]
    inside = {offset for word in words for offset in range(word.idx + 1, word.idx + len(word))}
    assert {offset for offset in range(len(text)) if offset not in Edges(text)} == inside


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text(st.characters(max_codepoint=127)))
def test_the_short_way_for_ascii_finds_the_same_tokens(text):
    assert [m.span() for m in find_tokens(text)] == [m.span() for m in TOKEN.finditer(text)]
