import pickle
import random

import numpy as np
import pytest
import spacy
from conftest import SAMPLE, sample_rows, spans, succeed
from spacy import displacy
from spacy.cli.apply import apply
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.util import minibatch

from nersmith.runtime.predictions import Page

NOTE = "She takes metformin for diabetes."


def test_the_textbook_loop(tmp_path):
    data = [
        ("Ana has gout.", {"entities": [(0, 3, "first name"), (8, 12, "I-Größe/x")]}),
        ("We saw Ben today.", {"entities": [(7, 10, "first name")]}),
        ("Nothing to report.", {"entities": []}),
    ]
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ner = nlp.add_pipe("nersmith_ner_v1", name="ner")
    ner.add_label("first name")
    examples = [Example.from_dict(nlp.make_doc(text), notes) for text, notes in data]
    history = []
    with nlp.select_pipes(enable="ner"):
        optimizer = nlp.initialize(lambda: examples)
        for _ in range(30):
            random.shuffle(examples)
            history.append({})
            for batch in minibatch(examples, 2):
                nlp.update(batch, drop=0.2, sgd=optimizer, losses=history[-1])
    assert min(losses["ner"] for losses in history[-5:]) < history[0]["ner"] / 3
    nlp.to_disk(tmp_path)
    for text, notes in data:
        assert spans(spacy.load(tmp_path)(text)) == notes["entities"]


def test_training_resumes_with_a_new_label(trained):
    nlp = spacy.load(trained)
    optimizer = nlp.resume_training()
    example = Example.from_dict(nlp.make_doc("Seen in Oslo."), {"entities": [(8, 12, "CITY")]})
    for _ in range(60):
        nlp.update([example], sgd=optimizer)
    assert spans(nlp("Seen in Oslo.")) == [(8, 12, "CITY")]


def test_the_shipped_network_is_the_trained_one(trained):
    ner = spacy.load(trained).get_pipe("ner")
    batch = ner.split([Page(NOTE), Page("Fever.\nNo cough"), Page(""), Page(f"{NOTE} " * 500)])
    shipped = ner.encoder.tag_scores(batch)
    ner.learner.network.line_start.data += 1  # the sample has no line break to learn it from
    expected = ner.learner.tag_scores(batch)
    is_word = ~batch.words.is_boundary
    exported = ner.learner.export().tag_scores(batch)
    np.testing.assert_allclose(exported[is_word], expected[is_word], atol=0.02)
    assert np.abs(exported - shipped)[batch.words.line_starts].max() > 0.1


def test_entities_set_before_it_are_kept(nlp):
    assert spans(nlp(NOTE)) == [(10, 19, "DRUG"), (24, 32, "CONDITION")]
    doc = nlp.make_doc(NOTE)
    doc.set_ents([Span(doc, 1, 3, "MINE")], default="unmodified")
    assert spans(nlp(doc)) == [(4, 19, "MINE"), (24, 32, "CONDITION")]


@pytest.mark.parametrize("text", ["", " ", "\n\n"])
def test_a_text_without_words(nlp, text):
    assert not nlp(text).ents
    assert [doc.ents for doc in nlp.pipe([text, text])] == [(), ()]


def test_a_text_past_spacys_own_limit(nlp):
    found = spans(nlp(f"{NOTE} " * 32_000))
    assert len(found) == 64_000
    assert found[-1] == (34 * 31_999 + 24, 34 * 31_999 + 32, "CONDITION")


def test_results_do_not_depend_on_how_texts_are_passed(nlp):
    texts = [row["text"] for row in sample_rows()[:100]]
    alone = [spans(nlp(text)) for text in texts]
    assert [spans(doc) for doc in nlp.pipe(texts, batch_size=7)] == alone
    assert [spans(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=20)] == alone
    assert [spans(doc) for doc in pickle.loads(pickle.dumps(nlp)).pipe(texts)] == alone


def test_spacys_own_tools(trained, nlp, tmp_path, capsys):
    corpus = tmp_path / "sample.spacy"
    succeed("convert", SAMPLE, "--output", corpus)
    assert evaluate(str(trained), corpus)["ents_f"] > 0.8
    apply(SAMPLE, tmp_path / "applied.spacy", str(trained), "text", 64, 1)
    applied = next(DocBin().from_disk(tmp_path / "applied.spacy").get_docs(nlp.vocab))
    assert spans(applied) == spans(nlp(applied.text))
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus), "paths.word_table": None}
    debug_data(trained / "config.cfg", config_overrides=paths, silent=False)
    assert "Corpus is loadable" in capsys.readouterr().out
    assert "DRUG" in displacy.render(nlp(NOTE), style="ent")
