"""Every figure says what it is, and is of the weights and the data that it names."""

import json
import zipfile

import pytest
import spacy
from conftest import QUICK, SAMPLE, build, metrics_in, refuse, sample_rows, succeed, write_jsonl

import nersmith
from nersmith.data.documents import Document, Entity, fingerprint
from nersmith.evaluation.comparison import compare
from nersmith.evaluation.evaluate import summarised
from nersmith.runtime.predictions import Prediction

EASY = [{"text": "Metformin is for diabetes.", "entities": [[0, 9, "DRUG"], [17, 25, "CONDITION"]]}]


def card(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(
            next(name for name in archive.namelist() if name.endswith("README.md"))
        ).decode()


def test_texts_seen_in_training_are_not_scored(trained, unseen):
    whole, apart = (
        nersmith.evaluate(spacy.load(trained), data).metrics for data in (SAMPLE, unseen)
    )
    assert (whole["basis"], whole["left_out"], whole["ents_f"]) == ("gold", 780, apart["ents_f"])


def test_a_score_on_training_text_is_not_called_f1(trained, tmp_path, open_page):
    seen = json.loads((trained / "seen-texts.json").read_text())["train"]
    rows = [row for row in sample_rows()[:60] if fingerprint(row["text"]) in seen]
    data, output = write_jsonl(tmp_path / "seen.jsonl", rows), tmp_path / "out"
    said = refuse("evaluate", trained, data, "--output", output, "--min-f1", "0.1")
    assert "not its accuracy" in said and "--min-f1 needs" in said
    assert "F1" not in said and "f1" not in (output / "labels.csv").read_text()
    assert "F1" not in open_page(output / "report.html").inner_text("#scores")


def test_the_card_has_the_largest_evaluation_of_these_very_weights(model, unseen, tmp_path):
    for name, data in (("test", unseen), ("easy", write_jsonl(tmp_path / "easy.jsonl", EASY))):
        succeed("evaluate", model, data, "--output", tmp_path / name)
    text = card(build(model, tmp_path / "a", "m"))
    assert "test data (120 documents)" in text
    assert f"{100 * metrics_in(tmp_path / 'test')['ents_f']:.1f}" in text
    nlp = spacy.load(model)
    nlp.get_pipe("ner").threshold = 0.99
    assert "## Scores" not in card(nersmith.package(nlp, tmp_path / "b", name="m", version="1.0"))


@pytest.mark.parametrize("with_terms", [False, True])
def test_the_curve_is_what_each_threshold_gives(trained, unseen, tmp_path, with_terms):
    nlp = spacy.load(trained)
    nlp.get_pipe("ner").threshold = 0.4
    if with_terms:
        words = ("pain", "mg", "scan", "cancer")
        nlp.add_pipe("nersmith_entity_ruler_v1").add_patterns(
            [{"label": "DRUG", "pattern": w} for w in words]
        )
    nlp.to_disk(tmp_path / "model")
    curve = nersmith.evaluate(tmp_path / "model", unseen).metrics["precision_recall"]
    for point in (curve[0], curve[16]):
        nlp.get_pipe("ner").threshold = point["threshold"]
        predictions = {
            (number, span.start_char, span.end_char, span.label_)
            for number, doc in enumerate(nlp.pipe(row["text"] for row in sample_rows()[780:]))
            for span in doc.ents
        }
        gold = {(n, *span) for n, row in enumerate(sample_rows()[780:]) for span in row["entities"]}
        right = len(predictions & gold)
        assert (point["p"], point["r"]) == (right / len(predictions), right / len(gold))


def test_a_label_that_one_group_has_keeps_a_sensible_interval():
    results = [
        compare(Document("a", [Entity(0, 1, label)], group=group), [Prediction(0, 1, label)])
        for group, label in [("first", "RARE")] * 12 + [(f"g{n}", "OTHER") for n in range(9)]
    ]
    assert summarised(results).metrics["ents_per_type"]["RARE"]["intervals"]["f"] == [0.7575, 1]


def test_a_small_corpus_is_learnt_whole_and_scored_by_its_folds(small, tmp_path):
    said = succeed("train", small, "--output", tmp_path, "--training.max_steps", "90")
    meta = json.loads((tmp_path / "model-best/meta.json").read_text())
    assert meta["nersmith"]["data"]["train"]["documents"] == 80
    assert "cross-validated" in said and "dev F1" not in said
    assert 0.3 < meta["performance"]["ents_f"] < meta["nersmith"]["history"][-1]["dev_f"] - 0.05
    succeed(
        "evaluate", tmp_path / "model-best", small, "--output", tmp_path / "e", "--min-f1", "0.3"
    )
    metrics = metrics_in(tmp_path / "e")
    assert (metrics["basis"], metrics["ents_f"]) == (
        "cross-validation",
        pytest.approx(meta["performance"]["ents_f"]),
    )


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (("--training.optimizer.learn_rate", "5", *QUICK), "learn_rate"),
        (("--config", "stock", "--training.max_steps", "10"), "max_steps"),
    ],
)
def test_a_failed_training_leaves_the_earlier_model(model, tmp_path, options, remedy):
    earlier = model.rename(tmp_path / "model-best") / "meta.json"
    before = earlier.read_bytes()
    said = refuse("train", SAMPLE, "--output", tmp_path, *options)
    assert remedy in said and "any earlier model is as it was" in said
    assert earlier.read_bytes() == before


def test_no_text_means_none_in_messages_or_earlier_files(trained, tmp_path):
    rows = [*sample_rows()[780:820], {"text": "Zbyszko slept", "entities": [[0, 8, "DRUG"]]}]
    evaluate = (
        "evaluate",
        trained,
        write_jsonl(tmp_path / "a.jsonl", rows),
        "--output",
        tmp_path / "out",
    )
    succeed(*evaluate)
    assert "Zbyszko" in (tmp_path / "out/test.account.csv").read_text()
    assert "Zbyszko" not in succeed(*evaluate, "--no-text")
    assert not [
        path for path in (tmp_path / "out").iterdir() if "Zbyszko" in path.read_text("utf-8")
    ]
    write_jsonl(tmp_path / "a.jsonl", [{"text": "Zbyszko slept", "entities": [[0, 99, "DRUG"]]}])
    assert "Zbyszko" not in refuse(*evaluate, "--no-text")


def test_hebrew_is_drawn_from_right_to_left(trained, tmp_path, open_page):
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": "הרכבת נוסעת לחיפה"}, {"text": "Fine."}])
    succeed("predict", trained, data, "--output", tmp_path / "out.html")
    drawn = open_page(tmp_path / "out.html").locator(".entities").all()
    assert [one.evaluate("e => getComputedStyle(e).direction") for one in drawn] == ["rtl", "ltr"]
