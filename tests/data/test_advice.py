from conftest import SAMPLE
from writers import load

from nersmith.data.advice import advise, template
from nersmith.data.documents import Document, Entity


def filled(frame, name):
    start = frame.index("{}")
    return Document(frame.format(name), [Entity(start, start + len(name), "NAME")])


def many(frame, numbers):
    return [filled(frame, f"Name{number}") for number in numbers]


def test_a_template_is_the_text_without_its_entities():
    assert template(filled("Ask {} now", "Kit")) == template(filled("ask  {} now", "Bo Oake"))
    assert template(filled("Ask {} now", "Kit")) != template(filled("Ask now {}", "Kit"))


def test_texts_that_are_one_whole_entity():
    (warning,) = advise({"train": many("{}.", range(30)), "dev": many("{}", range(30, 35))})
    assert "nothing outside an entity is learnt" in warning


def test_held_out_texts_that_repeat_the_training_templates():
    train = many("Ask {} now", range(30))
    parts = {"train": train, "dev": many("Call {}", range(5)), "test": many("Ask {} now", [40, 41])}
    (warning,) = advise(parts)
    assert "in test are texts of train but for their entities" in warning
    assert "1 template(s)" in advise({"train": train})[0]


def test_ordinary_data_gets_no_such_warning():
    documents = load(SAMPLE).documents
    assert advise({"train": documents[:700], "dev": documents[700:]}) == []
