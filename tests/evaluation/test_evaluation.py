import random

import pytest
import spacy
from conftest import metrics_in, read_csv, refuse, sample_rows, succeed, write_jsonl
from nervaluate import Evaluator
from spacy.scorer import get_ner_prf
from spacy.tokens import DocBin
from spacy.training import Example

import nersmith
from nersmith.data.documents import Document, Entity
from nersmith.evaluation.comparison import compare
from nersmith.evaluation.curves import calibration
from nersmith.evaluation.evaluate import summarised
from nersmith.runtime.predictions import Prediction

HOSTILE = "=<img src=x onerror=alert(1)>"
NOTE = "Ada took aspirin for chest pain in Oslo </script><script>alert(2)</script>"
GOLD = [[0, 3, HOSTILE], [9, 16, "DRUG"], [21, 31, "SIGN"], [35, 39, "CITY"]]


@pytest.fixture
def ruled(tmp_path):
    """A pipeline that is not ours, and data on which it makes one mistake of each kind."""
    nlp = spacy.blank("en")
    pairs = {"Ada": HOSTILE, "took": "DRUG", "pain": "SIGN", "Oslo": "DRUG"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": word} for word, label in pairs.items()]
    )
    nlp.to_disk(tmp_path / "ruled")
    return tmp_path / "ruled", write_jsonl(
        tmp_path / "gold.jsonl", [{"text": NOTE, "entities": GOLD}]
    )


def test_scores_agree_with_nervaluate_and_spacy():
    chance, nlp = random.Random(0), spacy.blank("en")
    text = " ".join("w" * 30)

    def some_spans():
        """At most one in each run of five words, so that overlaps pair up in one way."""
        starts = [run + chance.randrange(3) for run in range(0, 30, 5) if chance.random() < 0.7]
        return [(2 * at, 2 * at + chance.choice((1, 3)), chance.choice("AB")) for at in starts]

    gold, guessed = ([some_spans() for _ in range(200)] for _ in range(2))
    metrics = summarised(
        [
            compare(
                Document(text, [Entity(*span) for span in one]), [Prediction(*s) for s in other]
            )
            for one, other in zip(gold, guessed, strict=True)
        ]
    ).metrics

    sides = [
        [[{"start": a, "end": b - 1, "label": name} for a, b, name in row] for row in side]
        for side in (gold, guessed)
    ]
    theirs = Evaluator(*sides, tags=["A", "B"], loader="dict").evaluate()["overall"]
    assert 0 < metrics["ents_f"] == pytest.approx(theirs["strict"].f1)
    assert metrics["partial"]["p"] == pytest.approx(theirs["partial"].precision)
    assert metrics["partial"]["r"] == pytest.approx(theirs["partial"].recall)

    def doc(spans):
        return Example.from_dict(nlp(text), {"entities": spans}).reference

    spacys = get_ner_prf([Example(doc(a), doc(b)) for a, b in zip(guessed, gold, strict=True)])
    for name in "prf":
        assert metrics[f"ents_{name}"] == pytest.approx(spacys[f"ents_{name}"])
        assert metrics["ents_per_type"]["A"][name] == pytest.approx(
            spacys["ents_per_type"]["A"][name]
        )


def test_an_interval_narrows_with_more_examples():
    right = compare(Document("a", [Entity(0, 1, "A")]), [Prediction(0, 1, "A")])
    few, many = (summarised([right] * count).metrics["intervals"]["f"] for count in (30, 3000))
    assert few[0] < 0.9 < 0.99 < many[0]


def test_the_calibration_error():
    document = Document("a", [Entity(0, 1, "A")])
    results = [compare(document, [Prediction(0, 1, label, 0.95)]) for label in "AAAB"]
    assert calibration(results)["calibration"]["expected_error"] == pytest.approx(0.2)


def test_scores_survive_a_docbin_and_processes(nlp):
    texts = [row["text"] for row in sample_rows()[:40]]

    def scores(docs):
        return [span._.score for doc in docs for span in doc.ents]

    expected = scores(map(nlp, texts))
    assert 0 < min(expected) < max(expected) <= 1
    assert scores(nlp.pipe(texts, n_process=2, batch_size=10)) == expected
    stored = DocBin().from_bytes(DocBin(docs=nlp.pipe(texts)).to_bytes())
    assert scores(stored.get_docs(nlp.vocab)) == expected


def test_a_threshold_trades_recall_for_precision(trained, unseen, tmp_path):
    for name, options in (("all", ()), ("sure", ("--threshold", "0.9"))):
        succeed("evaluate", trained, unseen, "--output", tmp_path / name, *options)
    everything, sure = metrics_in(tmp_path / "all"), metrics_in(tmp_path / "sure")
    assert sure["ents_p"] > everything["ents_p"] and sure["ents_r"] < everything["ents_r"]
    novelty = everything["recall_by_novelty"]
    assert novelty["seen"]["r"] > novelty["unseen"]["r"] > 0


def test_the_report_filters_mistakes_and_keeps_text_as_text(ruled, tmp_path, open_page):
    succeed("evaluate", *ruled, "--output", tmp_path / "out", "--color", "DRUG=#ff0000")
    assert set(metrics_in(tmp_path / "out")["mistakes"].values()) == {1}
    assert f"'{HOSTILE}" in [row["label"] for row in read_csv(tmp_path / "out/labels.csv")]
    page = open_page(tmp_path / "out/report.html")
    assert "quotes your texts" in page.inner_text("body > :first-child")
    assert page.locator("img").count() == 0
    assert HOSTILE in page.locator(".entities mark").first.inner_text()
    drug = page.locator(".entities mark", has_text="aspirin")
    assert drug.evaluate("mark => getComputedStyle(mark).backgroundColor") == "rgb(255, 0, 0)"
    rows = page.locator("#mistakes tbody tr:visible")
    assert rows.count() == 4
    page.select_option("[name=label]", "DRUG")
    assert rows.count() == 3
    page.select_option("[name=kind]", "missed")
    assert rows.locator("mark").all_inner_texts() == ["aspirin"]
    assert page.locator("svg.chart").count() == 0


def test_our_own_model_gets_five_charts(trained, unseen, tmp_path, open_page):
    succeed("evaluate", trained, unseen, "--output", tmp_path)
    assert open_page(tmp_path / "report.html").locator("svg.chart").count() == 5


def test_no_file_quotes_a_text_if_so_asked(ruled, tmp_path):
    succeed("evaluate", *ruled, "--output", tmp_path / "out", "--no-text")
    written = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir())
    assert "DRUG" in written
    assert not any(word in written for word in ("Ada", "aspirin", "Oslo"))


def test_two_models_are_compared(trained, ruled, small, tmp_path):
    succeed("evaluate", trained, small, "--output", tmp_path, "--compare", ruled[0])
    comparison = metrics_in(tmp_path)["comparison"]
    low, high = comparison["interval"]
    assert 0.5 < low <= comparison["difference"] <= high


def test_the_gate_fails_but_leaves_the_report(ruled, tmp_path):
    assert "below the 90" in refuse("evaluate", *ruled, "--output", tmp_path, "--min-f1", "0.9")
    assert (tmp_path / "report.html").exists()
    succeed("evaluate", *ruled, "--output", tmp_path, "--min-f1", "0.2")


def test_a_model_that_predicts_nothing_gets_a_diagnosis(small):
    (cause,) = nersmith.evaluate(spacy.blank("en"), small).metrics["diagnosis"]
    assert "sets entities" in cause


def test_a_span_that_the_tokenizer_cannot_express_is_a_miss(ruled):
    data = [("Ada took B12", {"entities": [(9, 10, "DRUG")]})]
    metrics = nersmith.evaluate(ruled[0], data).metrics
    assert (metrics["gold"], metrics["ents_r"]) == (1, 0)
