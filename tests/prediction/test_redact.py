import json

import pandas
import pytest
import spacy
from conftest import (
    ROOT,
    metrics_in,
    nersmith,
    python,
    read_csv,
    read_jsonl,
    refuse,
    sample_rows,
    succeed,
    unpacked,
    write_jsonl,
)  # fmt: skip

import nersmith as api
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recall import THRESHOLDS, RecallTable
from nersmith.runtime.redaction import with_recurrences

NOTE = "She takes metformin for diabetes."
LOOSE = ("--recall", "0.5")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(
        f"patient_id,ward,text\n7781234,=A1,{NOTE}\n7781235,B,\n7781236,C,{NOTE},x,y\n7781237,D,{NOTE}\n"
    )
    return path


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_only_the_redacted_text_and_kept_columns_are_written(trained, table, tmp_path, suffix):
    output = tmp_path / "out" / f"x.{suffix}"
    status, said = nersmith("redact", trained, table, "--output", output, "--keep", "ward", *LOOSE)
    assert status == 3 and "number 3" in said and "95% interval" in said
    read = {
        "csv": read_csv,
        "jsonl": read_jsonl,
        "parquet": lambda path: pandas.read_parquet(path).to_dict("records"),
    }
    rows = read[suffix](output)
    assert [list(row) for row in rows] == [["number", "ward", "text"]] * 3
    assert [(int(row["number"]), row["text"]) for row in rows] == [
        (1, "She takes [DRUG] for [CONDITION]."), (2, ""), (4, "She takes [DRUG] for [CONDITION]."),
    ]  # fmt: skip
    everything = said.encode() + b"".join(path.read_bytes() for path in output.parent.iterdir())
    assert b"metformin" not in everything and b"778123" not in everything


def test_files_are_numbered_unless_their_names_are_kept(trained, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/Ada Okafor.txt").write_bytes(f"{NOTE}\r\n".encode())
    redact = ("redact", trained, tmp_path / "in", *LOOSE, "--output")
    succeed(*redact, tmp_path / "a", "--mask", "--labels", "DRUG", "--key", tmp_path / "key.csv")
    assert (
        tmp_path / "a/000001.txt"
    ).read_bytes() == "She takes █████████ for diabetes.\r\n".encode()
    assert [(row["number"], row["id"]) for row in read_csv(tmp_path / "key.csv")] == [
        ("1", "Ada Okafor.txt")
    ]
    assert not [path for path in (tmp_path / "a").iterdir() if b"Okafor" in path.read_bytes()]
    succeed(*redact, tmp_path / "b", "--keep-names")
    assert "[DRUG]" in (tmp_path / "b/Ada Okafor.txt").read_text()
    assert "apart from the output" in refuse(
        *redact, tmp_path / "c", "--key", tmp_path / "c/key.csv"
    )


def test_the_text_cannot_be_kept_as_a_column(trained, table, tmp_path):
    assert "copy whole" in refuse(
        "redact", trained, table, "--output", tmp_path / "x.csv", "--keep", "text"
    )
    assert not (tmp_path / "x.csv").exists()


@pytest.mark.parametrize("recall", [0.6, 0.9])
def test_what_is_said_to_be_hidden_is_hidden(trained, unseen, recall):
    rows = sample_rows()[780:]
    frame = api.redact(trained, [row["text"] for row in rows], recall=recall, mask=True, dev=unseen)
    hidden = [
        set(masked[start:end]) <= {"█", " "}
        for row, masked in zip(rows, frame.text, strict=True)
        for start, end, _ in row["entities"]
    ]
    assert sum(hidden) / len(hidden) == frame.attrs["recall"] > frame.attrs["interval"][0] >= recall
    others = [
        masked[at] == "█"
        for row, masked in zip(rows, frame.text, strict=True)
        for at, character in enumerate(row["text"])
        if character.isalnum() and not any(start <= at < end for start, end, _ in row["entities"])
    ]
    assert sum(others) / len(others) == pytest.approx(frame.attrs["other_text"], abs=1e-4)


def test_too_little_data_errs_towards_hiding_and_says_what_is_enough(trained, tmp_path):
    hidden = [90, 95, 100, *[100] * (len(THRESHOLDS) - 3)]
    choice = RecallTable(100, 100, 10, hidden, hidden, [0.01] * len(hidden)).choose(0.99)
    assert not choice.is_supported and choice.threshold < THRESHOLDS[2] / 3
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": NOTE}])
    said = succeed("redact", trained, data, "--output", tmp_path / "x.csv")
    assert "errs towards hiding" in said and "About 1,522 distinct" in said


def test_an_entity_is_hidden_wherever_it_recurs_as_whole_words():
    text = "Okafor came. OKAFOR, Okaforov and Al, al, Also Al."
    spans = with_recurrences(text, [Prediction(0, 6, "N"), Prediction(34, 36, "N")])
    assert [text[start:end] for start, end, _ in sorted(spans)] == ["Okafor", "OKAFOR", "Al", "Al"]


def test_a_model_without_a_measured_recall_asks_for_data(unseen, tmp_path):
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": "Warfarin 3 mg tonight, please."}])
    redact = (
        "redact",
        ROOT / "tests/stored/model-2",
        data,
        "--output",
        tmp_path / "x.jsonl",
        *LOOSE,
    )
    assert "--dev" in refuse(*redact)
    succeed(*redact, "--dev", unseen)
    assert "3 mg" not in read_jsonl(tmp_path / "x.jsonl")[0]["text"]


def test_the_wheel_redacts_as_the_command_does(trained, tmp_path):
    texts = [row["text"] for row in sample_rows()[780:]]
    script = (
        "import en_r, json, sys;"
        "print(json.dumps(list(en_r.redact(json.load(sys.stdin), recall=0.8))))"
    )
    said = python("-c", script, cwd=unpacked(trained, tmp_path, "r"), input=json.dumps(texts)).said
    assert json.loads(said) == list(api.redact(trained, texts, recall=0.8).text)


def test_the_report_shows_the_curve_each_miss_and_each_pattern(trained, tmp_path, open_page):
    nlp = spacy.load(trained)
    nlp.add_pipe("nersmith_entity_ruler_v1").add_patterns([{"label": "MRN", "regex": "[0-9]{7}"}])
    nlp.to_disk(tmp_path / "model")
    text = "The 1234567 and 7654321 of 12345678."
    rows = [{"text": text, "entities": [[4, 11, "MRN"], [24, 26, "MRN"]]}, *sample_rows()[780:]]
    (tmp_path / "model/seen-texts.json").write_bytes((trained / "seen-texts.json").read_bytes())
    succeed(
        "evaluate",
        tmp_path / "model",
        write_jsonl(tmp_path / "a.jsonl", rows),
        "--output",
        tmp_path / "out",
    )
    metrics = metrics_in(tmp_path / "out")
    assert metrics["rules"] == [
        {"label": "MRN", "regex": "[0-9]{7}", "matches": 2, "p": 0.5, "added": 1}
    ]
    curve, page = metrics["redaction"]["curve"], open_page(tmp_path / "out/report.html")
    for name in ("hidden", "clean_notes", "other_text"):
        values = [point[name] for point in curve]
        assert values == sorted(values) and values[0] < values[-1]
    point = next(one for one in curve if one["threshold"] == metrics["redaction"]["threshold"])
    assert (
        page.locator("#leaks tbody tr").count()
        == round((1 - point["hidden"]) * metrics["gold"])
        > 0
    )
    assert "Notes with no leak" in page.inner_text("#redaction")


def test_a_recall_that_costs_most_of_the_text_is_named(trained, tmp_path, monkeypatch):
    everything = [9_000] * len(THRESHOLDS)
    table = RecallTable(9_000, 9_000, 10, everything, everything, [0.9] * len(THRESHOLDS))
    monkeypatch.setattr("nersmith.steps.redact._measured", lambda *_: table)
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": NOTE}])
    said = succeed("redact", trained, data, "--dev", data, "--output", tmp_path / "x.csv")
    assert "90.00% of the other" in said and "lower --recall" in said
