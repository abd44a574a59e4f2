import json
import sys

import pandas
import pytest
from conftest import (
    SAMPLE,
    found,
    mentions,
    nersmith,
    program,
    python,
    read_csv,
    read_jsonl,
    refuse,
    sample_rows,
    succeed,
    unpacked,
    write_jsonl,
)
from spacy.tokens import DocBin

from nersmith.runtime import word_vectors
from nersmith.spark import with_entities

NOTE = "She takes metformin for diabetes."
FOUND = [("metformin", "DRUG"), ("diabetes", "CONDITION")]


def pairs(row):
    return [(entity["text"], entity["label"]) for entity in row["entities"]]


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(f'note_id,ward,text\n007,=A1,{NOTE}\n008,B,\n009,C,"<b>{NOTE}</b>"\n')
    return path


def test_json_lines_keep_ids_columns_and_empty_texts(trained, table, tmp_path, convert):
    succeed("predict", trained, table, "--output", tmp_path / "out.jsonl", "--keep", "ward")
    first, empty, _ = rows = read_jsonl(tmp_path / "out.jsonl")
    assert (first["note_id"], first["ward"], first["text"], pairs(first)) == (
        "007",
        "=A1",
        NOTE,
        FOUND,
    )
    assert (empty["note_id"], empty["entities"]) == ("008", [])
    assert mentions(convert(tmp_path / "out.jsonl")) == [
        pair for row in rows for pair in pairs(row)
    ]


def test_the_other_outputs(trained, table, tmp_path, nlp, open_page):
    for suffix in ("csv", "parquet"):
        succeed("predict", trained, table, "--output", tmp_path / f"out.{suffix}", "--keep", "ward")
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["ward"], row["text"]) for row in rows[:3]] == [
        ("'=A1", "metformin"),
        ("'=A1", "diabetes"),
        ("B", ""),
    ]
    frame = pandas.read_parquet(tmp_path / "out.parquet")
    assert (len(frame), frame.note_id[0], frame.start[0]) == (len(rows), "007", 10)
    for suffix in ("spacy", "html"):
        succeed("predict", trained, table, "--output", tmp_path / f"out.{suffix}")
    first, empty, _ = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert (found(first), len(empty)) == (FOUND, 0)
    assert first.ents[0]._.score == float(rows[0]["score"])
    page = open_page(tmp_path / "out.html")
    assert "metformin" in page.locator("mark").first.inner_text()
    assert "<b>" in page.inner_text("main")


def test_a_sentence_standard_input_and_a_folder(trained, tmp_path):
    assert pairs(json.loads(succeed("predict", trained, NOTE))) == FOUND
    said = python("-m", "nersmith", "predict", trained, "-", input=f"\n{NOTE}\n").said
    assert [pairs(json.loads(line)) for line in said.splitlines()] == [[], FOUND]
    (tmp_path / "a.txt").write_bytes(f"Seen.\r\n{NOTE}".encode())
    row = json.loads(succeed("predict", trained, tmp_path))
    assert (row["id"], row["entities"][0]["start"]) == ("a.txt", 17)


def test_a_json_array_under_another_name(trained, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps([{"text": NOTE}], indent=2))
    assert pairs(json.loads(succeed("predict", trained, tmp_path / "in.jsonl"))) == FOUND


def test_a_bad_row_does_not_cost_the_run(trained, tmp_path):
    good = json.dumps({"text": NOTE}).encode()
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([good, good[:20], b'{"text": "\xe9"}', good]))
    status, said = nersmith(
        "predict", trained, tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl"
    )
    assert status == 3 and "line 2" in said
    assert [row["id"] for row in read_jsonl(tmp_path / "out.jsonl")] == [1, 4]
    assert [row["id"] for row in read_jsonl(tmp_path / "out.rejects.jsonl")] == [2, 3]


def test_a_misspelt_column_is_refused_and_nothing_is_written(trained, table, tmp_path):
    said = refuse("predict", trained, table, "--output", tmp_path / "out.csv", "--keep", "wrad")
    assert "'wrad'" in said and "ward" in said
    assert list(tmp_path.iterdir()) == [table]


def test_neither_processes_nor_forgetting_words_change_a_result(trained, tmp_path, monkeypatch):
    data = write_jsonl(tmp_path / "in.jsonl", sample_rows() * 3)
    expected = succeed("predict", trained, data)
    assert python("-m", "nersmith", "predict", trained, data, "--processes", "2").said == expected
    monkeypatch.setattr(word_vectors, "_CACHED_CHARACTERS", -1)
    assert succeed("predict", trained, data) == expected


def test_the_least_sure_come_first_and_read_back_as_doccano(trained, tmp_path, convert):
    succeed("predict", trained, SAMPLE, "--output", tmp_path / "next.jsonl", "--least-sure", "20")
    rows = read_jsonl(tmp_path / "next.jsonl")
    doubts = [row["doubt"] for row in rows]
    assert len(rows) == 20 and doubts == sorted(doubts, reverse=True) and doubts[0] > 0.4
    documents = convert(tmp_path / "next.jsonl", "--format", "doccano", "--unopened", "keep")
    assert [list(map(list, item.entities)) for item in documents] == [row["label"] for row in rows]


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::FutureWarning")
def test_spark_gives_what_predict_gives(trained, tmp_path, monkeypatch):
    from pyspark.sql import SparkSession

    program("java")
    texts = [None, "", *(row["text"] for row in sample_rows()[:200])]
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    expected = [
        json.loads(line)["entities"] for line in succeed("predict", trained, data).splitlines()
    ]
    monkeypatch.setenv("PYTHONPATH", str(unpacked(trained, tmp_path / "site", "clinic")))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.master("local[1]").config(
        map={
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": False,
        }
    )
    with builder.getOrCreate() as spark:
        frame = spark.createDataFrame([(text,) for text in texts], "text string")
        for model in ("en_clinic", trained):
            rows = with_entities(frame, model).collect()
            assert [row.asDict(recursive=True)["entities"] for row in rows] == expected
