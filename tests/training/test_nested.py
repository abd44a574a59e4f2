"""Entities inside entities, through the whole product."""

import json

import pytest
import spacy
from conftest import metrics_in, python, read_csv, succeed, unpacked, write_jsonl
from spacy.cli.evaluate import evaluate
from spacy.tokens import DocBin

import nersmith

CITIES = [
    "Leeds",
    "York",
    "Oslo",
    "Paris",
    "Rome",
    "Milan",
    "Texas",
    "Ohio",
    "Utah",
    "Lima",
    "Cairo",
    "Delhi",
    "Kent",
    "Bath",
    "Bern",
]
TEXT = "She left the University of Dublin for Madrid."
ALL = [("University of Dublin", "ORG"), ("Dublin", "LOC"), ("Madrid", "LOC")]


def row(lead, kind, city, other):
    text = f"{lead} the {kind} of {city} for {other}."
    start = len(lead) + 5
    end = start + len(f"{kind} of {city}")
    spans = [[start, end, "ORG"], [end - len(city), end, "LOC"], [end + 5, len(text) - 1, "LOC"]]
    return {"text": text, "entities": spans}


def rows(lead):
    kinds = ("University", "Bank", "Museum", "Council")
    return [
        row(lead, kind, city, CITIES[at - 3]) for kind in kinds for at, city in enumerate(CITIES)
    ]


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    data = write_jsonl(
        folder / "data.jsonl", rows("She left") + rows("He quit") + rows("They left")
    )
    succeed("train", data, "--output", folder, "--training.max_steps", "120")
    return folder / "model-best"


def test_a_doc_has_all_spans_with_scores_and_the_outermost_as_ents(nested):
    nlp = spacy.load(nested)
    doc = next(DocBin().from_bytes(DocBin(docs=[nlp(TEXT)]).to_bytes()).get_docs(nlp.vocab))
    assert [(span.text, span.label_) for span in doc.spans["sc"]] == ALL
    assert all(0 < span._.score <= 1 for span in doc.spans["sc"])
    assert [(span.text, span.label_) for span in doc.ents] == ALL[::2]
    assert not nlp("").ents and not nlp("the").spans["sc"]


def test_flat_data_gives_no_span_group(nlp):
    assert not nlp("She takes metformin.").spans


def test_every_output_has_all_spans(nested, tmp_path, open_page):
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": TEXT}])
    entities = json.loads(succeed("predict", nested, data))["entities"]
    assert [(entity["text"], entity["label"]) for entity in entities] == ALL
    assert list(nersmith.predict(nested, [TEXT]).label) == [label for _, label in ALL]
    for suffix in ("csv", "html"):
        succeed("predict", nested, data, "--output", tmp_path / f"out.{suffix}")
    assert [(row["text"], row["label"]) for row in read_csv(tmp_path / "out.csv")] == ALL
    assert open_page(tmp_path / "out.html").locator("mark mark").all_text_contents() == [
        "DublinLOC"
    ]
    script = f"import en_n, json; print(json.dumps(next(en_n.tag([{TEXT!r}]))))"
    assert (
        json.loads(python("-c", script, cwd=unpacked(nested, tmp_path / "site", "n")).said)
        == entities
    )


def test_inner_and_outer_are_scored_apart(nested, tmp_path, open_page):
    test = rows("We left")
    succeed(
        "evaluate",
        nested,
        write_jsonl(tmp_path / "few.jsonl", test[:5]),
        "--output",
        tmp_path / "out",
    )
    depths = metrics_in(tmp_path / "out")["by_depth"]
    assert [(one["gold"], one["right"]) for one in depths.values()] == [(10, 10), (5, 5)]
    assert "Inner spans" in open_page(tmp_path / "out/report.html").inner_text("main")
    succeed("convert", write_jsonl(tmp_path / "all.jsonl", test), "--output", tmp_path / "t.spacy")
    assert evaluate(str(nested), tmp_path / "t.spacy")["spans_sc_f"] == 1


def test_an_update_and_a_student_keep_nesting(nested, tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", rows("I left") + rows("You quit"))
    raw = write_jsonl(tmp_path / "raw.jsonl", [{"text": row["text"]} for row in rows("Ann left")])
    steps = ("--training.max_steps", "120")
    succeed("train", data, "--base", nested, "--output", tmp_path / "update", *steps)
    succeed("train", "--texts", raw, "--teacher", nested, "--output", tmp_path / "student", *steps)
    for name in ("update", "student"):
        doc = spacy.load(tmp_path / name / "model-best")(TEXT)
        assert [(span.text, span.label_) for span in doc.spans["sc"]] == ALL
