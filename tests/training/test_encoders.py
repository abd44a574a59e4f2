"""Word boxes, transformers and the GPU. The transformers are tiny, with random weights."""

import json
import os
import zipfile

import numpy as np
import pytest
import spacy
import torch
from conftest import (
    QUICK,
    ROOT,
    build,
    found,
    metrics_in,
    python,
    refuse,
    sample_rows,
    succeed,
    unpacked,
    write_jsonl,
)
from thinc.compat import has_cupy_gpu
from tiny_encoders import tiny_encoder

import nersmith
from nersmith.runtime.predictions import Page

RECEIPTS = ROOT / "assets/sample-receipts.conll"
WORDS = ["12", "34"]
LEFT, RIGHT = [100, 100, 160, 120], [800, 100, 860, 120]
has_gpu = torch.cuda.is_available() and has_cupy_gpu


def tiny_options(folder, kind, texts):
    tiny_encoder(folder, kind, texts)
    return (
        "--paths.encoder",
        folder,
        "--training.max_steps",
        "240",
        "--components.ner.model.window",
        "48",
        "--components.ner.model.threads",
        "1",
        "--training.optimizer.learn_rate",
        "0.004",
        "--components.ner.model.output_learn_scale",
        "2",
    )


def recipe(config, folder):
    """The data and the options. For boxes, only its place says whether a number is a price."""
    if config == "accurate":
        rows, options = sample_rows()[:60], ()
    elif config == "transformer":
        rows = sample_rows()[:60]
        options = tiny_options(folder / "encoder", "bert", [row["text"] for row in rows])
    else:
        rows = [
            {
                "tokens": [str(number), str(number + 7)],
                "ner_tags": ["B-COUNT", "B-PRICE"][::side],
                "bboxes": [LEFT, RIGHT][::side],
            }
            for number in range(10, 90)
            for side in [1 - 2 * (number % 3 == 0)]
        ]
        texts = [" ".join(row["tokens"]) for row in rows]
        options = QUICK if config == "fast" else tiny_options(folder / "encoder", "layoutlm", texts)
    data = write_jsonl(folder / "data.jsonl", rows)
    return data, (data, "--dev", data, "--config", config, "--output", folder, *options)


@pytest.fixture(scope="module", params=["fast", "layout"])
def boxed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    succeed("train", *recipe(request.param, folder)[1])
    return folder / "model-best"


def test_moving_only_the_boxes_changes_a_prediction(boxed):
    nlp = spacy.load(boxed)
    doc = nlp(nersmith.page(nlp, WORDS, [LEFT, RIGHT]))
    assert found(doc) == [("12", "COUNT"), ("34", "PRICE")]
    assert [span._.box for span in doc.ents] == [LEFT, RIGHT]
    assert found(nlp(nersmith.page(nlp, WORDS, [RIGHT, LEFT]))) == [
        ("12", "PRICE"),
        ("34", "COUNT"),
    ]
    assert nlp(nersmith.page(nlp, WORDS * 400, [LEFT, RIGHT] * 400)).ents[-1].start > 750


def test_input_without_boxes_is_refused(boxed, small, tmp_path):
    with pytest.raises(ValueError, match="boxes"):
        spacy.load(boxed)("12 34")
    assert "boxes" in refuse("predict", boxed, "12 34")
    assert "boxes" in refuse("evaluate", boxed, small, "--output", tmp_path)


TESSERACT = "level page_num block_num par_num line_num word_num left top width height conf text"
PAGES = {
    "a.csv": "sentence_id,words,x0,y0,x1,y1\n1,12,800,100,860,120\n1,34,100,100,160,120\n",
    "a.conll": "12 800 100 860 120\n34 100 100 160 120\n",
    "a.jsonl": json.dumps({"words": WORDS, "bboxes": [RIGHT, LEFT]}),
    "a.tsv": f"{TESSERACT}\n1 1 0 0 0 0 0 0 2000 500 -1 \n5 1 1 1 1 1 1600 50 120 10 96 12\n"
    "5 1 1 1 1 2 200 50 120 10 96 34\n".replace(" ", "\t"),
}


@pytest.mark.parametrize("name", PAGES)
def test_predict_reads_boxes(boxed, tmp_path, name):
    (tmp_path / name).write_text(PAGES[name])
    entities = json.loads(succeed("predict", boxed, tmp_path / name))["entities"]
    assert [(item["label"], item["box"]) for item in entities] == [
        ("PRICE", RIGHT),
        ("COUNT", LEFT),
    ]


def test_ner_model_takes_boxes(boxed):
    tags, _ = nersmith.NERModel("layoutlm", boxed).predict(
        [["12 34", *zip(RIGHT, LEFT, strict=True)]]
    )
    assert tags == [[{"12": "B-PRICE"}, {"34": "B-COUNT"}]]


def test_the_wheel_takes_boxes(boxed, tmp_path):
    script = (
        "import en_forms; nlp = en_forms.load();"
        f"doc = nlp(en_forms.page(nlp, {WORDS}, {[RIGHT, LEFT]}));"
        "print([(e.label_, e._.box) for e in doc.ents])"
    )
    said = python("-c", script, cwd=unpacked(boxed, tmp_path, "forms")).said
    assert said == f"{[('PRICE', RIGHT), ('COUNT', LEFT)]}\n"


def test_the_report_draws_the_page(boxed, tmp_path, open_page):
    succeed("evaluate", boxed, boxed.parent / "data.jsonl", "--output", tmp_path)
    words = open_page(tmp_path / "report.html").locator("svg.page").first.locator("rect").all()
    assert [word.get_attribute("x") for word in words] == ["100", "800"]
    assert len({word.get_attribute("fill") for word in words}) == 2


def test_a_transformer_learns_and_ships_without_torch(tmp_path):
    data, arguments = recipe("transformer", tmp_path)
    succeed("train", *arguments)
    succeed("evaluate", tmp_path / "model-best", data, "--output", tmp_path / "scores")
    assert metrics_in(tmp_path / "scores")["ents_f"] > 0.6
    text = " ".join(row["text"] for row in sample_rows()[:60])
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp(text).ents[-1].end_char > 0.9 * len(text)
    ner = nlp.get_pipe("ner")
    batch = ner.split([Page(text), Page(""), Page("asthma\ngout")])
    shipped, trained = ner.encoder.tag_scores(batch), ner.learner.tag_scores(batch)
    assert np.abs(shipped - trained).mean() < 0.05 * np.abs(trained).mean()
    script = "import spacy, sys; spacy.load(sys.argv[1])('a')"
    python("-c", script, tmp_path / "model-best", env=os.environ | {"OMP_NUM_THREADS": ""})
    with zipfile.ZipFile(build(tmp_path / "model-best", tmp_path, "deep")) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    requirements = json.loads(files["en_deep/meta.json"])["requirements"]
    assert not [name for name in requirements if "torch" in name or "transformers" in name]
    for path in (tmp_path, ROOT):
        assert not [name for name, content in files.items() if os.fsencode(path) in content]


def test_a_missing_encoder_is_named(small, tmp_path):
    options = ("--config", "transformer", "--paths.encoder", tmp_path / "nowhere")
    assert "nowhere" in refuse("train", small, "--output", tmp_path, *options)


@pytest.mark.skipif(has_gpu, reason="there is a GPU")
def test_asking_for_an_absent_gpu_is_an_error(small, trained, tmp_path):
    assert "GPU 0 cannot be used" in refuse("train", small, "--output", tmp_path, "--gpu-id", "0")
    assert "GPU 0 cannot be used" in refuse("device")
    assert "GPU 0 cannot be used" in refuse("predict", trained, small, "--gpu-id", "0")


@pytest.mark.skipif(not has_gpu, reason="needs a GPU and CuPy")
@pytest.mark.parametrize("config", ["fast", "accurate", "transformer", "layout"])
def test_a_model_trained_on_a_gpu_runs_there_and_on_a_cpu(tmp_path, config):
    data, arguments = recipe(config, tmp_path)
    python("-m", "nersmith", "train", *arguments, "--gpu-id", "0")
    evaluate = ("-m", "nersmith", "evaluate", tmp_path / "model-best", data, "--output")
    python(*evaluate, tmp_path / "gpu", "--gpu-id", "0")
    python(*evaluate, tmp_path / "cpu", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    on_gpu, on_cpu = (metrics_in(tmp_path / name)["ents_f"] for name in ("gpu", "cpu"))
    assert 0.6 < on_cpu == pytest.approx(on_gpu, abs=0.05)
