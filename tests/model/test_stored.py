"""What a release stored opens in every later one. The files in stored/ are never made again."""

import json
import shutil

import pytest
import spacy
from conftest import ROOT, found, mentions, refuse, succeed

from nersmith.data.docbin import read_docbin
from nersmith.runtime.token_rules import TOKEN

STORED = ROOT / "tests/stored"
NOTE = "She takes metformin for diabetes."


def test_a_corpus_of_format_1():
    plain, partly, boxed = read_docbin(STORED / "corpus-1.spacy")
    assert mentions([plain, boxed]) == [("aspirin", "DRUG"), ("4.20", "TOTAL")]
    assert (plain.group, plain.lang, plain.inexpressible) == ("p1", "de", [(0, 2, "PART")])
    assert (partly.weak, partly.partial_labels) == (True, [(5, 12, 1, ("S-A", "S-B"))])
    assert boxed.boxes == [(0, 4, 10, 20, 30, 40)]


@pytest.mark.parametrize("name", ["model-1", "model-2"])
def test_a_model_tags_and_trains_on(name, small, few, tmp_path):
    expected = json.loads((STORED / f"{name}.json").read_text(encoding="utf-8"))
    nlp = spacy.load(STORED / name)
    for text, entities in expected.items():
        doc = nlp(text)
        assert [token.text for token in doc] == TOKEN.findall(text)
        assert found(doc) == [(words, label) for words, label, _ in entities]
        assert [span._.score for span in doc.ents] == pytest.approx(
            [row[2] for row in entities], abs=0.02
        )
    options = ("--dev", few, "--base", STORED / name, "--training.max_steps", "60")
    said = succeed("train", small, "--output", tmp_path, *options)
    assert said.index("`package` will refuse") < said.index("step")
    updated = spacy.load(tmp_path / "model-best")
    assert ("3 mg", "DOSE") in found(updated("Warfarin 3 mg tonight, please."))


def test_an_old_spelling_table_is_packaged_only_if_its_text_was_public(small, few, tmp_path):
    options = ("--dev", few, "--base", STORED / "model-2", "--training.max_steps", "60")
    succeed("train", small, "--output", tmp_path, *options)
    wheel = ("--output", tmp_path / "wheels", "--name", "old", "--version", "1.0.0")
    for model in (STORED / "model-1", tmp_path / "model-best"):
        assert "Train it again" in refuse("package", model, *wheel)
    assert not list(tmp_path.glob("wheels/*.whl"))
    succeed("package", STORED / "model-1", *wheel, "--public-text")


def test_a_newer_format_is_refused(tmp_path):
    model = shutil.copytree(STORED / "model-1", tmp_path / "model")
    manifest = model / "ner/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 4}))
    assert "upgrade nersmith" in refuse("predict", model, NOTE)
