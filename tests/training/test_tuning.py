import spacy

from nersmith.data.documents import Document, Entity
from nersmith.training.tuning import tune


def test_a_label_that_is_always_wrong_on_dev_loses_its_confidence(trained):
    nlp = spacy.load(trained)
    texts = [f"She takes metformin for diabetes, day {day}." for day in range(200)]
    assert [span.label_ for span in nlp(texts[0]).ents] == ["DRUG", "CONDITION"]
    dev = [Document(text, [Entity(10, 19, "DRUG")]) for text in texts]
    ner = nlp.get_pipe("ner")
    ner.threshold = 0
    tune(nlp, ner, dev, [])
    drug, condition = ner.calibration[-len(ner.labels) :][
        [ner.labels.index(label) for label in ("DRUG", "CONDITION")]
    ]
    assert drug > 0 > condition
    tune(nlp, ner, dev, ["threshold"])
    assert [span.label_ for span in nlp(texts[0]).ents] == ["DRUG"]
