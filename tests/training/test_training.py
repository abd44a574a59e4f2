import json
import os
import subprocess
import sys

import pytest
import spacy
from conftest import QUICK, SAMPLE, python, refuse, spans, succeed, write_jsonl

from nersmith.data.documents import Document, Entity, PartialLabel
from nersmith.training import schedule
from nersmith.training.recipe import Recipe
from nersmith.training.run import fit, has_declined

BRIEF = (*QUICK, "--training.max_steps", "60")


def weights(output):
    return (output / "model-best" / "ner" / "training.weights").read_bytes()


def test_the_same_seed_gives_the_same_weights(small, tmp_path):
    succeed("train", small, "--output", tmp_path / "a", *QUICK)
    python("-m", "nersmith", "train", small, "--output", tmp_path / "b", *QUICK)
    succeed("train", small, "--output", tmp_path / "c", "--seed", "1", *QUICK)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")
    made = json.loads((tmp_path / "c/model-best/meta.json").read_text())["nersmith"]
    assert (made["seed"], made["versions"]["spacy"]) == (1, spacy.__version__)
    assert len(made["data"]["train"]["sha256"]) == 64


@pytest.fixture(scope="module")
def last_weights(small, few, tmp_path_factory):
    """Trains briefly with some overrides."""

    def train(*overrides):
        output = tmp_path_factory.mktemp("brief")
        succeed("train", small, "--dev", few, "--output", output, *QUICK, *overrides)
        return weights(output)

    return train, train()


@pytest.mark.parametrize(
    "setting",
    [
        "training.optimizer.learn_rate=0.01",
        "training.optimizer.beta2=0.9",
        "training.optimizer.L2=0.1",
        "training.optimizer.grad_clip=0.1",
        "training.dropout=0.3",
        "training.accumulate_gradient=2",
        "training.before_update.warm_up=0.5",
        "components.ner.model.word_dropout=0",
        "components.ner.model.consistency=0",
        "components.ner.model.margin=0",
        "components.ner.model.recase=0",
        "components.ner.model.entity_swap=0",
    ],
)
def test_a_setting_takes_effect(last_weights, setting):
    train, default = last_weights
    assert train(f"--{setting}") != default


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("training.optimizer.use_averages=true", "use_averages"),
        ("training.optimizer.beta1=0", "Adam"),
        ("training.dropuot=0.1", "dropuot"),
        ("paths.word_tabel=x", "word_tabel"),
        ("components.ner.model.width=0", "width"),
        ("components.ner.model.margin=-1", "margin"),
        ("components.ner.model.depth=2", "depth"),
        ("training.dropout=1.5", "Dropout"),
        ("gpu-id=99", "--gpu-id"),
        ("lang=english", "english"),
    ],
)
def test_a_setting_is_refused(small, tmp_path, setting, named):
    assert named in refuse("train", small, "--output", tmp_path, *BRIEF, f"--{setting}")
    assert not (tmp_path / "model-best").exists()


def test_the_schedule_follows_the_corpus_and_ends_on_an_evaluation():
    steps = [
        schedule.total_steps(words, batch=800, passes=10, least=900, most=24_000)
        for words in (1_000, 123_456, 10**8)
    ]
    assert steps == [900, 1560, 24_000]
    assert all(
        count % schedule.evaluation_interval(count, evaluations=3) == 0 for count in (*steps, 101)
    )


def test_hints_steer_the_loss(tmp_path):
    """'gout' is marked in few of its texts: it is learnt only if the rest are not taught as O."""

    def found(*hints):
        marked = Document("He has gout now 9", [Entity(7, 11, "C")])
        rest = [
            Document(f"He has gout now {number}", partial_labels=list(hints)) for number in range(9)
        ]
        recipe = Recipe(overrides={"training.max_steps": 300, "paths.word_table": None})
        return spans(fit([marked, *rest], (), recipe, workplace=tmp_path)("He has gout now 3"))

    assert found() == []
    assert found(PartialLabel(7, 11)) == [(7, 11, "C")]
    assert found(PartialLabel(7, 11, 1.0, ("S-OTHER", "B-OTHER"))) == [(7, 11, "OTHER")]


def test_a_lucky_checkpoint_does_not_replace_the_last():
    assert not has_declined([0.829, 0.862, 0.851]) and not has_declined([])
    assert has_declined([0.829, 0.862, 0.79])


def test_the_word_table_can_be_carried_in(small, tmp_path):
    succeed("fetch", "--output", tmp_path / "table")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    offline.pop("HF_HUB_CACHE", None)
    train = ("train", small, "--training.max_steps", "60", "--output")
    status, said = python("-m", "nersmith", *train, tmp_path / "a", env=offline, check=False)
    assert status == 1
    assert "nersmith fetch" in said and "--paths.word_table null" in said
    assert "Traceback" not in said
    carried = ("--paths.word_table", tmp_path / "table")
    python("-m", "nersmith", *train, tmp_path / "a", *carried, env=offline)
    succeed(*train, tmp_path / "b")
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


def test_a_killed_run_leaves_the_previous_model(small, tmp_path):
    succeed("train", small, "--output", tmp_path, *BRIEF)
    before = weights(tmp_path)
    command = [sys.executable, "-m", "nersmith", "train", SAMPLE, "--output", tmp_path]
    command += ["--training.eval_frequency", "30", "--paths.word_table", "null"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert next(line for line in process.stdout if "left" in line and "dev F1" in line)
        process.kill()
    assert weights(tmp_path) == before
    assert spacy.load(tmp_path / "model-best").pipe_names == ["ner"]


def test_unspaced_text_is_tagged(tmp_path):
    cities = ["北京", "上海", "广州", "南京", "西安", "成都"]
    frames = ["他住在{}很多年。", "我们明天去{}看病。", "{}的医院很大。", "她从{}来。"]
    rows = [
        {"text": frame.format(city), "entities": [[frame.index("{"), frame.index("{") + 2, "LOC"]]}
        for city in cities
        for frame in frames
    ]
    succeed(
        "train",
        write_jsonl(tmp_path / "zh.jsonl", rows),
        "--output",
        tmp_path,
        "--lang",
        "zh",
        *QUICK,
    )
    nlp = spacy.load(tmp_path / "model-best")
    assert (nlp.lang, spans(nlp("我们住在上海。"))) == ("zh", [(4, 6, "LOC")])
