import pytest

from nersmith.runtime.document_pass import harmonise, without_foreign_abbreviations
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("heart failure (HF); HF", [(0, 2, 0), (3, 4, 1)], [(0, 2, 0), (3, 4, 0), (6, 7, 0)]),
        ("heart rate (HR); HR", [(3, 4, 0), (6, 7, 0)], []),
        ("some drugs (ASA); ASA", [(3, 4, 0)], [(3, 4, 0), (6, 7, 0)]),
        ("drug-induced lupus (DIL); DIL", [(3, 4, 1)], [(3, 4, 1), (5, 6, 1), (8, 9, 1)]),
        ("he has lupus (ICU); ICU", [(2, 3, 1)], [(2, 3, 1)]),
        ("heart failure (hf); hf", [(0, 2, 0)], [(0, 2, 0), (3, 4, 0), (6, 7, 0)]),
        ("Heart failure (hf); hf", [(0, 2, 0)], [(0, 2, 0)]),
        ("gout, gout", [(0, 1, 1)], [(0, 1, 1), (2, 3, 1)]),
        ("lead lead lead lead lead", [(0, 1, 0)], [(0, 1, 0)]),
    ],
)
def test_a_texts_entities_are_made_to_agree(text, before, after):
    words = Splitter()([Page(text)]).words.strings[1:-1]
    assert harmonise(without_foreign_abbreviations(before, words), words, ()) == after
