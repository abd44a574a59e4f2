"""The frozen encoder, and raw text that teaches the fast model."""

import json
import os
import zipfile

import numpy as np
import pytest
import spacy
import torch
import transformers
from conftest import (
    ROOT,
    build,
    found,
    metrics_in,
    python,
    refuse,
    sample_rows,
    succeed,
    write_jsonl,
)  # fmt: skip
from tiny_encoders import tiny_encoder

from nersmith import evaluate
from nersmith.data.documents import fingerprint
from nersmith.model.seen import Seen
from nersmith.runtime.frozen import FROZEN_GRAPH, FrozenEncoder
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter
from nersmith.training.frozen.graph import read_graph
from nersmith.training.frozen.layers import TorchBert
from nersmith.training.frozen.pretrained import frozen_files
from nersmith.training.hub import DEFAULT, encoder_for, name_and_revision, tables_for

NOTE = "She takes metformin for diabetes."
FOUND = [("metformin", "DRUG"), ("diabetes", "CONDITION")]
TEXTS = [row["text"] for row in sample_rows()]
STEPS = ("--training.max_steps", "120")


def made(folder):
    return json.loads((folder / "meta.json").read_text())["nersmith"]


def test_the_graph_computes_what_transformers_does():
    source = encoder_for(DEFAULT, "en")
    name, revision = name_and_revision(source)
    text = "Warfarin was stopped after a subarachnoid haemorrhage"
    inputs = transformers.AutoTokenizer.from_pretrained(name, revision=revision)(
        f" {text}", return_tensors="pt"
    )
    with torch.no_grad():
        model = transformers.AutoModel.from_pretrained(name, revision=revision)
        hidden = model(**inputs, output_hidden_states=True).hidden_states
    by_piece = torch.cat([hidden[2][0], hidden[3][0]], dim=1).numpy()
    owners = np.array([-1 if word is None else word for word in inputs.word_ids()])
    expected = np.array([by_piece[owners == word].mean(axis=0) for word in range(7)])
    files = frozen_files(source, (2, 3), 64)
    ((_, states),) = FrozenEncoder(files).states(Splitter()([Page(text)]).words[1:-1])
    on_device = TorchBert(read_graph(files[FROZEN_GRAPH], (2, 3)), torch.device("cpu"))
    for ours, theirs in ((states, expected), (on_device(inputs.input_ids[0].numpy()), by_piece)):
        assert np.abs(ours - theirs).mean() < 0.1 * np.abs(theirs).mean()


def test_each_language_gets_pinned_models_that_know_it():
    for lang in ("en", "es", "zh"):
        for source in (*tables_for(DEFAULT, lang), encoder_for(DEFAULT, lang)):
            assert len(name_and_revision(source)[1]) == 40
    assert "xlm" in encoder_for(DEFAULT, "es") and "multilingual" in tables_for(DEFAULT, "he")[0]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), "bert", TEXTS, layers=12)


@pytest.fixture(scope="module")
def taught(tmp_path_factory, small, encoder):
    """With raw text that also has the annotated and the test texts."""
    folder = tmp_path_factory.mktemp("taught")
    (folder / "raw.txt").write_text("\n".join(TEXTS[:500]), encoding="utf-8")
    test = write_jsonl(folder / "test.jsonl", sample_rows()[400:600])
    options = ("--texts", folder / "raw.txt", "--test", test, "--paths.encoder", encoder, *STEPS)
    return folder / "out", succeed("train", small, "--output", folder / "out", *options)


def test_both_models_are_shown_and_the_student_gets_no_f1(taught):
    output, said = taught
    lines = {line.split()[0]: line for line in said.splitlines() if line.strip()}
    teacher, student = (
        next(line for name, line in lines.items() if name.endswith(end))
        for end in ("model-teacher", "model-best")
    )
    assert (
        "Words a second" in said
        and "cross-validated" in said
        and "agreement with the teacher" in said
    )
    assert teacher != student
    assert (made(output / "model-teacher")["basis"], made(output / "model-best")["basis"]) == (
        "cross-validation",
        "teacher",
    )
    assert said.splitlines()[-1].startswith("Next: annotate more examples of")
    assert found(spacy.load(output / "model-best")(NOTE)) == FOUND
    assert not (output / "model-best/ner" / FROZEN_GRAPH).exists()
    assert not [path for path in output.iterdir() if path.name.startswith(".") and path.is_dir()]


def test_raw_text_that_is_test_text_is_not_learnt_from(taught, small, tmp_path):
    output, said = taught
    learnt = Seen.read(output / "model-best").train
    assert "Left out 180 raw text(s)" in said
    assert learnt.isdisjoint(map(fingerprint, TEXTS[400:600])) and len(learnt) > 350
    said = succeed("evaluate", output / "model-best", small, "--output", tmp_path)
    assert "Its teacher has" in said and "Precision" not in said
    assert metrics_in(tmp_path)["basis"] == "training"


def test_the_wheel_holds_only_the_layers_used_and_reads_any_length(taught, tmp_path):
    teacher = taught[0] / "model-teacher"
    with zipfile.ZipFile(build(teacher, tmp_path, "accurate")) as wheel:
        graph = wheel.read(next(name for name in wheel.namelist() if name.endswith(FROZEN_GRAPH)))
        assert "torch" not in str(json.loads(wheel.read("en_accurate/meta.json"))["requirements"])
    assert b"8.up.rounded" in graph and b"9.up.rounded" not in graph
    nlp = spacy.load(teacher)
    long = nlp(f"{NOTE} " * 600)
    assert found(long).count(FOUND[1]) == 600 and len(long.ents) <= 1_200


def test_a_run_goes_on_from_its_teacher_and_takes_terms(taught, small, few, encoder, tmp_path):
    output, said = taught
    assert f"--teacher {output / 'model-teacher'}" in said
    options = (
        "--texts",
        output.parent / "raw.txt",
        "--teacher",
        output / "model-teacher",
        "--raw-words",
        "2000",
    )
    terms = ("--terms", ROOT / "assets/sample-terms.tsv", "--paths.encoder", encoder)
    said = succeed("train", small, "--dev", few, "--output", tmp_path, *options, *terms, *STEPS)
    assert "second teacher" in said and "--raw-words allows more" in said
    assert (
        made(tmp_path / "model-best")["basis"] == "gold"
        and not (tmp_path / "model-teacher").exists()
    )
    assert spacy.load(tmp_path / "model-best").pipe_names == ["ner", "entity_ruler"]


def test_any_spacy_pipeline_can_teach(tmp_path):
    teacher = spacy.blank("en")
    drugs = {
        row["text"][a:b]
        for row in sample_rows()
        for a, b, label in row["entities"]
        if label == "DRUG"
    }
    teacher.add_pipe("entity_ruler").add_patterns(
        [{"label": "MED", "pattern": drug} for drug in drugs]
    )
    teacher.to_disk(tmp_path / "ruler")
    raw = ROOT / "assets/sample-notes.csv"
    succeed(
        "train",
        "--texts",
        raw,
        "--teacher",
        tmp_path / "ruler",
        "--output",
        tmp_path / "out",
        *STEPS,
    )
    assert found(spacy.load(tmp_path / "out/model-best")(NOTE)) == [("metformin", "MED")]


def test_an_accurate_model_is_updated_and_its_folds_encode_once(taught, tmp_path, monkeypatch):
    runs = []
    run = FrozenEncoder._run
    monkeypatch.setattr(FrozenEncoder, "_run", lambda *given: runs.append(1) or run(*given))
    data = write_jsonl(tmp_path / "data.jsonl", sample_rows()[600:630])
    base = taught[0] / "model-teacher"
    succeed("train", data, "--base", base, "--output", tmp_path / "out", *STEPS)
    test = write_jsonl(tmp_path / "test.jsonl", sample_rows()[700:])
    # The encoder here is random, so the model is weak.
    assert evaluate(tmp_path / "out/model-best", test).metrics["ents_f"] > 0.4
    assert list((tmp_path / "out/model-best").glob(f"*/{FROZEN_GRAPH}"))
    runs.clear()
    encoder = spacy.load(base).config["paths"]["encoder"]
    options = ("--config", "accurate", "--paths.encoder", encoder, "--training.max_steps", "30")
    succeed("audit", data, "--output", tmp_path / "audit", "--folds", "3", *options)
    assert len(runs) == 30


def test_fetch_carries_the_encoder_in(small, few, encoder, tmp_path):
    carried = tmp_path / "carried"
    said = succeed(
        "fetch",
        "--config",
        "accurate",
        "--encoder",
        encoder,
        "--table",
        encoder,
        "--output",
        carried,
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    options = said.partition("Train with ")[2].split()
    assert options == ["--paths.word_table", str(carried), "--paths.encoder", str(carried)]
    options += ["--config", "accurate", "--components.ner.model.table_width", "32", *STEPS]
    python(
        "-m", "nersmith", "train", small, "--dev", few, "--output", tmp_path, *options, env=offline
    )
    assert (tmp_path / "model-best/ner" / FROZEN_GRAPH).exists()


def test_what_cannot_work_is_refused(small, encoder, tmp_path):
    train = ("train", small, "--output", tmp_path)
    accurate = (*train, "--config", "accurate", "--paths.encoder")
    assert "goes with --texts" in refuse(*train, "--teacher", "x")
    assert "from a teacher" in refuse(*train, "--texts", small, "--config", "stock")
    assert "has 12 layers" in refuse(*accurate, encoder, "--components.ner.model.layers", "[13]")
    assert "--config transformer" in refuse(
        *accurate, tiny_encoder(tmp_path / "other", "layoutlm", TEXTS[:9])
    )
