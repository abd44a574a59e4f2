"""The GPU's code paths, on a stand-in. That covers neither cuDNN, autocast nor CuPy."""

import os
import runpy

import pytest
import spacy
import torch
from conftest import ROOT, found, sample_rows
from thinc import util
from tiny_encoders import tiny_encoder

from nersmith.data.documents import Document, Entity
from nersmith.runtime.bilstm import CONTEXT, STRETCH
from nersmith.training.recipe import Recipe
from nersmith.training.run import fit

DEVICE = runpy.run_path(os.environ.get("OTHER_DEVICE", ROOT / "tests/other_device.py"))
ROWS = sample_rows()[:12]


@pytest.mark.parametrize("config", ["fast", "accurate", "transformer"])
def test_a_model_learns_and_tags_there_and_ships_to_the_cpu(config, tmp_path, monkeypatch):
    texts = [row["text"] for row in ROWS]
    documents = [Document(row["text"], [Entity(*span) for span in row["entities"]]) for row in ROWS]
    encoder = str(tiny_encoder(tmp_path / "encoder", "bert", texts))
    small = {"word_table": encoder, "table_width": 16, "window": 8, "consistency": 0.1}
    settings = {
        "fast": small,
        "accurate": small | {"encoder": encoder, "layers": [1]},
        "transformer": {"encoder": encoder, "quantise": False},
    }[config]
    overrides = {
        f"{'paths' if name in ('word_table', 'encoder') else 'components.ner.model'}.{name}": value
        for name, value in settings.items()
    }
    overrides |= {"training.max_steps": 40, "training.optimizer.learn_rate": 0.004}
    # torch has no fused Adam for this device.
    monkeypatch.setattr(
        torch.optim, "Adam", lambda groups, fused, Adam=torch.optim.Adam: Adam(groups)
    )
    lengths = []
    with monkeypatch.context() as patch, DEVICE["Mode"]():
        patch.setattr(util, "get_torch_default_device", lambda: DEVICE["OTHER"])
        nlp = fit(documents, (), Recipe(config=config, overrides=overrides), workplace=tmp_path)
        ner = nlp.get_pipe("ner")
        assert ner.learner.output.weight.device == DEVICE["OTHER"]
        there = [found(doc) for doc in nlp.pipe(texts)]
        if config == "fast":
            ner.learner.network.lstm.register_forward_pre_hook(
                lambda _, given: lengths.append(given[0].shape[1])
            )
            nlp("a " * (STRETCH + 200))
            assert len(lengths) > 1 and max(lengths) <= STRETCH + 2 * CONTEXT
        ner.export()
        nlp.to_disk(tmp_path / "model")
    assert sum(map(len, there)) > 10
    assert [found(doc) for doc in spacy.load(tmp_path / "model").pipe(texts)] == there
