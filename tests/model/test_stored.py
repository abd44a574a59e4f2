"""What a release stored opens in every later one. The files in stored/ are never made again."""

import json
import shutil

import pytest
import spacy
from conftest import ROOT, found, mentions, refuse, succeed

from nersmith.data.docbin import read_docbin

STORED = ROOT / "tests/stored"
NOTE = "She takes metformin for diabetes."


def test_a_corpus_of_format_1():
    plain, partly, boxed = read_docbin(STORED / "corpus-1.spacy")
    assert mentions([plain, boxed]) == [("aspirin", "DRUG"), ("4.20", "TOTAL")]
    assert (plain.group, plain.lang, plain.inexpressible) == ("p1", "de", [(0, 2, "PART")])
    assert (partly.weak, partly.partial_labels) == (
        True,
        [(0, 12, 0.5, None), (5, 12, 1, ("S-A", "S-B"))],
    )
    assert boxed.boxes == [(0, 4, 10, 20, 30, 40)]


@pytest.mark.parametrize("name", ["model-1", "model-2"])
def test_a_model_tags_and_trains_on(name, small, tmp_path):
    expected = json.loads((STORED / f"{name}.json").read_text(encoding="utf-8"))
    nlp = spacy.load(STORED / name)
    for text, entities in expected.items():
        doc = nlp(text)
        assert found(doc) == [(words, label) for words, label, _ in entities]
        assert [span._.score for span in doc.ents] == pytest.approx(
            [row[2] for row in entities], abs=0.02
        )
    succeed(
        "train",
        small,
        "--base",
        STORED / name,
        "--output",
        tmp_path,
        "--training.max_steps",
        "6",
    )
    updated = spacy.load(tmp_path / "model-best")
    assert ("3 mg", "DOSE") in found(updated("Warfarin 3 mg tonight, please."))


def test_a_newer_format_is_refused(tmp_path):
    model = shutil.copytree(STORED / "model-1", tmp_path / "model")
    manifest = model / "ner/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    assert "upgrade nersmith" in refuse("predict", model, NOTE)
