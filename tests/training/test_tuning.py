import spacy

from nersmith.data.documents import Document, Entity
from nersmith.training.tuning import held_out, tuned


def test_a_label_that_is_always_wrong_on_dev_loses_its_confidence(trained):
    nlp = spacy.load(trained)
    texts = [f"She takes metformin for diabetes, day {day}." for day in range(200)]
    assert [span.label_ for span in nlp(texts[0]).ents] == ["DRUG", "CONDITION"]
    dev = [Document(text, [Entity(10, 19, "DRUG")]) for text in texts]
    ner = nlp.get_pipe("ner")
    ner.threshold = 0
    groups = list(held_out(ner, dev))
    by_label = tuned(ner.settings, groups, ["threshold"]).calibration[-len(ner.labels) :]
    drug, condition = (by_label[ner.labels.index(label)] for label in ("DRUG", "CONDITION"))
    assert drug > 0 > condition
    ner.settings = tuned(ner.settings, groups, [])
    assert [span.label_ for span in nlp(texts[0]).ents] == ["DRUG"]
