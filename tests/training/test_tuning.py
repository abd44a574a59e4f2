import pytest
import spacy

from nersmith.data.documents import Document, Entity
from nersmith.training.tuning import held_out, tuned


# A bias alone could remove the less certain of the two, but not the other.
@pytest.mark.parametrize("right", [Entity(10, 19, "DRUG"), Entity(24, 32, "CONDITION")])
def test_a_label_that_is_always_wrong_on_dev_loses_its_confidence(trained, right):
    nlp = spacy.load(trained)
    texts = [f"She takes metformin for diabetes, day {day}." for day in range(200)]
    assert [span.label_ for span in nlp(texts[0]).ents] == ["DRUG", "CONDITION"]
    ner = nlp.get_pipe("ner")
    groups = list(held_out(ner, [Document(text, [right]) for text in texts]))
    ner.settings = tuned(ner.settings, groups, [])
    assert [span.label_ for span in nlp(texts[0]).ents] == [right.label]
