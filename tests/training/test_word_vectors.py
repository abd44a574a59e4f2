"""The short ways to a word's vector and its gradient, against the plain ones."""

import shutil

import numpy as np
import pytest
import torch
from conftest import sample_rows
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from nersmith.errors import NersmithError
from nersmith.runtime.pieces import PieceTables
from nersmith.training.bilstm.hashed_table import HashedTable
from nersmith.training.bilstm.word_table import (
    WordTable,
    load_word_tables,
    save_word_tables,
)
from nersmith.training.hub import DEFAULT, tables_for

WORDS = [
    "",
    "the",
    "Aspirin",
    "mRNA",
    "hepatotoxicity",
    "x" * 120,
    "500",
    "-",
    "Größe",
    "北",
    "\u200d",
]


def learnt(pre_tokenizer, normalizer=None, added=()):
    splitter = Tokenizer(models.BPE(unk_token="?"))
    splitter.pre_tokenizer, splitter.normalizer = pre_tokenizer, normalizer
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=["?"], show_progress=False)
    splitter.train_from_iterator([row["text"] for row in sample_rows()], trainer)
    splitter.add_tokens(list(added))
    return splitter


def test_each_table_splits_words_as_its_whole_tokenizer_does():
    splitters = [
        *(table.splitter for table in load_word_tables(tables_for(DEFAULT, "en"))),
        learnt(pre_tokenizers.Metaspace(), normalizers.Lowercase()),
        learnt(pre_tokenizers.Whitespace(), added=["toxi"]),
        learnt(pre_tokenizers.Split(" ", "removed")),
    ]
    chance = np.random.default_rng(0)
    parts = [chance.normal(size=(s.get_vocab_size(), 3)).astype(np.float32) for s in splitters]
    saved = "\n".join(splitter.to_str() for splitter in splitters).encode()
    found = PieceTables(saved, np.concatenate(parts)).vectors(WORDS)
    for splitter, rows, vectors in zip(splitters, parts, found, strict=True):
        for word, vector in zip(WORDS, vectors, strict=True):
            ids = splitter.encode([word], is_pretokenized=True, add_special_tokens=False).ids
            assert vector == pytest.approx(rows[ids].sum(0) / max(1, len(ids)) ** 0.5, abs=1e-4)
    assert splitters[1].encode("the", add_special_tokens=False).tokens == ["Ġthe"]


def test_a_folder_holds_one_table_or_several(tmp_path):
    splitter = learnt(pre_tokenizers.Whitespace())
    size = splitter.get_vocab_size()
    shapes = [(size, 2), (size + 5, 3), (size - 1, 2)]
    tables = [WordTable(splitter, np.ones(shape, np.float32)) for shape in shapes]
    save_word_tables(tables, tmp_path / "tables")
    with pytest.raises(NersmithError, match="same model"):
        list(load_word_tables([str(tmp_path / "tables")]))
    shutil.rmtree(tmp_path / "tables/3")
    loaded = load_word_tables([str(tmp_path / "tables"), str(tmp_path / "tables/1")])
    assert [table.rows.shape for table in loaded] == [(size, 2), (size, 3), (size, 2)]


def test_hashed_rows_follow_their_gradient():
    chance = np.random.default_rng(0)
    plain = torch.zeros(300, 4, requires_grad=True)
    rows = torch.zeros(300, 4)
    table = HashedTable(rows)
    for _ in range(2):  # as with accumulate_gradient
        features, slope = (
            chance.integers(300, size=(20, 16)),
            torch.tensor(chance.normal(size=(20, 4))),
        )
        learnable = chance.random(features.shape) < 0.7
        (
            (plain[features] * torch.tensor(learnable)[:, :, None]).sum(dim=1) * slope
        ).sum().backward()
        (table.sums(features, learnable) * slope).sum().backward()
    table.step(0.1)
    expected = -0.1 * plain.grad / (plain.grad.square().mean(dim=1, keepdim=True).sqrt() + 1e-8)
    torch.testing.assert_close(rows, expected)
