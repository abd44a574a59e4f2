import pytest
from spacy.vocab import Vocab

from nersmith.runtime.document_pass import harmonise, without_foreign_abbreviations
from nersmith.runtime.tokenizer import RuleTokenizer


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("heart failure (HF); HF", [(0, 2, 0), (3, 4, 1)], [(0, 2, 0), (3, 4, 0), (6, 7, 0)]),
        ("heart rate (HR); HR", [(3, 4, 0), (6, 7, 0)], []),
        ("some drugs (ASA); ASA", [(3, 4, 0)], [(3, 4, 0), (6, 7, 0)]),
        ("drug-induced lupus (DIL); DIL", [(3, 4, 1)], [(3, 4, 1), (5, 6, 1), (8, 9, 1)]),
        ("he has lupus (ICU); ICU", [(2, 3, 1)], [(2, 3, 1)]),
        ("gout, gout", [(0, 1, 1)], [(0, 1, 1), (2, 3, 1)]),
        ("lead lead lead lead lead", [(0, 1, 0)], [(0, 1, 0)]),
    ],
)
def test_a_texts_entities_are_made_to_agree(text, before, after):
    doc = RuleTokenizer(Vocab())(text)
    orths, strings = [token.orth for token in doc], doc.vocab.strings
    kept = without_foreign_abbreviations(before, orths, strings)
    assert harmonise(kept, orths, (), strings) == after
