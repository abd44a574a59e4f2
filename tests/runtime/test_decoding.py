"""The decoder and the loss, against enumerating every tag sequence."""

from itertools import product

import numpy as np
import pytest

from nersmith.runtime.crf import tag_probabilities
from nersmith.runtime.decoder import best_spans
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter
from nersmith.runtime.tags import tag_names
from nersmith.training.loss import loss_and_gradient

TAGS = tag_names(("A", "B"))


def follows(before, after):
    return (
        (after[0] in "IE" and after[2:] == before[2:]) if before[0] in "BI" else after[0] in "OBS"
    )


def sequences(length, closed):
    for sequence in product(range(len(TAGS)), repeat=length):
        names = ["O"] * closed + [TAGS[tag] for tag in sequence] + ["O"] * closed
        if all(map(follows, names, names[1:], strict=False)):
            yield sequence


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_the_decoder_finds_the_best_sequence(length):
    candidates = np.array(list(sequences(length, closed=True)))
    for seed in range(100):
        scores = np.random.default_rng(seed).normal(size=(length, len(TAGS))).astype(np.float32)
        tags = ["O"] * length
        for start, end, label in best_spans(scores):
            parts = "S" if end - start == 1 else "B" + "I" * (end - start - 2) + "E"
            tags[start:end] = [f"{part}-{'AB'[label]}" for part in parts]
        best = candidates[scores[np.arange(length), candidates].sum(axis=1).argmax()]
        assert tags == [TAGS[tag] for tag in best]


@pytest.mark.parametrize("seed", range(8))
def test_the_loss_is_the_likelihood_of_the_allowed_tags(seed):
    chance = np.random.default_rng(seed)
    scores = chance.normal(size=(1, 4, len(TAGS))) * chance.choice([1, 3])
    weights = chance.choice([1, 0.7, 0], size=(1, 4, 1))
    agreement = np.where(chance.random(scores.shape) < 0.4, 1, 1 - weights)
    agreement[:, :, 0] = 1  # so that some sequence is allowed
    candidates = np.array(list(sequences(4, closed=False)))

    def enumerated(scores):
        mass = np.exp(scores[0, np.arange(4), candidates].sum(axis=1))
        return -np.log(
            (mass * agreement[0, np.arange(4), candidates].prod(axis=1)).sum() / mass.sum()
        )

    loss, gradient = loss_and_gradient(scores, agreement)
    assert loss == pytest.approx(enumerated(scores))
    for index in np.ndindex(scores.shape):
        nudged = scores.copy()
        nudged[index] += 1e-6
        assert gradient[index] == pytest.approx((enumerated(nudged) - loss) / 1e-6, abs=1e-4)


def test_words_of_weight_zero_teach_nothing():
    scores = np.random.default_rng(0).normal(size=(2, 6, len(TAGS)))
    loss, gradient = loss_and_gradient(scores, np.ones(scores.shape))
    assert loss == pytest.approx(0)
    assert not gradient.any()


@pytest.mark.parametrize("seed", range(8))
def test_a_tags_probability_is_its_share_of_all_sequences(seed):
    batch = Splitter()([Page("a b c d"), Page("e f")])
    scores = np.random.default_rng(seed).normal(size=(len(batch.words), len(TAGS))) * 2
    found = tag_probabilities(batch, scores)
    for rows in batch.rows:
        length = rows.stop - rows.start
        candidates = np.array(list(sequences(length, closed=True)))
        mass = np.exp(scores[rows][np.arange(length), candidates].sum(axis=1))
        expected = [np.bincount(tags, mass, len(TAGS)) / mass.sum() for tags in candidates.T]
        np.testing.assert_allclose(found[rows], expected, atol=1e-5)


def test_a_teacher_that_the_student_agrees_with_halves_the_gradient():
    batch = Splitter()([Page("a b c")])
    scores = np.random.default_rng(0).normal(size=(5, len(TAGS)))
    scores[[0, -1], 1:] = -1e4
    agreement = np.eye(len(TAGS))[[[0, 0, 4, 0, 0]]]
    _, alone = loss_and_gradient(scores[None], agreement)
    _, taught = loss_and_gradient(scores[None], agreement, tag_probabilities(batch, scores)[None])
    assert np.abs(alone).max() > 0.1
    np.testing.assert_allclose(taught, alone / 2, atol=1e-4)
