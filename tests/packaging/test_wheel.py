import json
import zipfile

import pytest
import spacy
from conftest import build, install, python, refuse, sample_rows, spans, succeed, write_jsonl

RARE = "Zbyszkowianka"
NOTE = "She takes metformin for diabetes."
TAG = """
import importlib.util, json, socket, sys, spacy
socket.socket = None
models = [spacy.load(name) for name in sys.argv[2:]]
found = [[(e.start_char, e.end_char, e.label_) for e in nlp(sys.argv[1]).ents] for nlp in models]
print(json.dumps([found, [bool(importlib.util.find_spec(name)) for name in ("torch", "nersmith")]]))
"""


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def card(wheel):
    return next(
        data.decode() for name, data in contents(wheel).items() if name.endswith("METADATA")
    )


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """Models of both kinds trained on a rare name, in a folder with a telling name."""
    folder = tmp_path_factory.mktemp("ward-nine")
    rows = [
        {"text": f"{RARE} slept {hours} hours.", "entities": [[0, 13, "NAME"]]}
        for hours in range(9)
    ]
    data = write_jsonl(folder / "secret-notes.jsonl", rows + sample_rows()[:60])
    # With the word tables, so that a clean environment's own `tokenizers` is put to use.
    succeed("train", data, "--output", folder / "fast", "--training.max_steps", "90")
    succeed("train", data, "--output", folder / "stock", "--config", "stock",
            "--training.max_steps", "200", "--training.eval_frequency", "200")  # fmt: skip
    test = write_jsonl(folder / "secret-test.jsonl", sample_rows()[60:110])
    succeed("evaluate", folder / "stock/model-best", test, "--output", folder / "scores")
    return {
        kind: (
            folder / kind / "model-best",
            build(folder / kind / "model-best", folder / kind, kind),
        )
        for kind in ("fast", "stock")
    }


@pytest.fixture(scope="module")
def wheel(trained, tmp_path_factory):
    return build(trained, tmp_path_factory.mktemp("wheel"), "en_clinic")


def test_wheels_run_together_in_an_empty_environment(wheel, trained, private, clean_python):
    assert wheel.name == "en_clinic-1.10-py3-none-any.whl"
    assert "Requires-Python: >=3.14\n" in card(wheel)
    assert wheel.stat().st_size < 20e6
    install(clean_python, wheel, *(built for _, built in private.values()))
    said = python(
        "-I", "-c", TAG, NOTE, "en_clinic", "en_fast", "en_stock", executable=clean_python
    ).said
    found, present = json.loads(said)
    models = [trained, *(model for model, _ in private.values())]
    assert found == [[list(span) for span in spans(spacy.load(model)(NOTE))] for model in models]
    assert found[0]
    assert present == [False, False]
    script = (
        f"import en_clinic, json, sys; tagged = list(en_clinic.tag([{NOTE!r}, None]));"
        "print(json.dumps([*tagged, 'spacy' in sys.modules]))"
    )
    tagged = json.loads(python("-I", "-c", script, executable=clean_python).said)
    assert tagged == [json.loads(succeed("predict", trained, NOTE))["entities"], [], False]


def test_a_wheel_loads_beside_nersmith(wheel, trained, tmp_path):
    python("-m", "pip", "install", "--no-deps", "--target", tmp_path, wheel)
    (one, other), present = json.loads(
        python("-c", TAG, NOTE, "en_clinic", trained, cwd=tmp_path).said
    )
    assert one == other != []
    assert present == [True, True]


@pytest.mark.parametrize("kind", ["fast", "stock"])
def test_no_training_text_or_path_travels(private, kind):
    model, built = private[kind]
    assert RARE in (model.parents[1] / "secret-notes.jsonl").read_text(encoding="utf-8")
    for name, data in contents(built).items():
        for secret in (RARE, RARE[2:10], "ward-nine", "secret-", str(model.parents[2])):
            assert secret.lower().encode() not in data.lower(), name


def test_the_card_says_which_data_its_scores_are_from(private):
    assert "cross-validated: each of the 69" in card(private["fast"][1])
    assert "on the test data (50 documents)" in card(private["stock"][1])
    assert 'spacy.load("en_fast")' in card(private["fast"][1])
    assert "- NAME" in card(private["fast"][1])


@pytest.mark.parametrize(("name", "version"), [("my model", "1.0"), ("fine", "one")])
def test_a_bad_name_or_version_is_refused(trained, tmp_path, name, version):
    said = refuse("package", trained, "--output", tmp_path, "--name", name, "--version", version)
    assert "my_model" in said or "'one' is not a version" in said
    assert not list(tmp_path.iterdir())


def test_other_weights_under_one_version_keep_the_earlier_wheel(private, trained, tmp_path):
    options = ("--output", tmp_path, "--name", "m", "--version", "1.0.0")
    assert "force-reinstall" not in succeed("package", trained, *options) + succeed(
        "package", trained, *options
    )
    first = next(tmp_path.glob("*.whl")).read_bytes()
    assert "pip install --force-reinstall" in succeed("package", private["fast"][0], *options)
    assert [path.read_bytes() for path in tmp_path.glob("earlier/*/en_m-1.0.0-*.whl")] == [first]
    assert next(tmp_path.glob("*.whl")).read_bytes() != first
