"""From annotations to what the loss reads."""

import random

import numpy as np
from conftest import sample_rows

from nersmith.data.documents import Document, Entity
from nersmith.runtime.settings import Settings
from nersmith.runtime.splitting import Splitter
from nersmith.runtime.tags import tag_names
from nersmith.training.augmentation import Augmenter
from nersmith.training.targets import TagSets, joined, labels_in, make_targets


def targets_of(*documents, nested=False):
    """And a function that gives a target's words with their tags."""
    settings = Settings(labels=sorted(labels_in(documents)), splitter=Splitter(), nested=nested)
    tag_sets = TagSets()
    targets = make_targets(documents, settings, tag_sets, {"the"})

    def tagged(target, layer=0):
        tags = tag_sets.matrix(settings.labels)[target.tag_sets[:, layer]].argmax(axis=1)
        names = [tag_names(settings.labels)[tag] for tag in tags]
        return list(zip(target.words.strings, names, strict=True))

    return targets, tagged


def long_document():
    document = Document("")
    for row in sample_rows()[:200]:
        shift = len(document.text)
        document.entities += [
            Entity(a + shift, b + shift, label) for a, b, label in row["entities"]
        ]
        document.text += row["text"] + " "
    return document


def test_passages_lose_nothing_and_cut_no_entity():
    (target,), tagged = targets_of(long_document())
    passages = list(target.passages(40))
    assert [pair for passage in passages for pair in tagged(passage)] == tagged(target)
    assert len(passages) > 30 and all(20 <= len(passage) <= 125 for passage in passages)
    assert all(passage.words.strings[-1] in ".?!" for passage in passages)
    assert sum(len(passage.mentions) for passage in passages) == len(target.mentions)
    for passage in passages:
        for first, last, label in passage.mentions:
            edges = {tagged(passage)[at][1] for at in (first, last - 1)}
            assert edges in ({f"S-{label}"}, {f"B-{label}", f"E-{label}"})


def test_a_text_with_no_full_stop_is_still_cut_outside_entities():
    text = "x y z " * 100
    (target,), _ = targets_of(Document(text, [Entity(at, at + 5, "A") for at in range(0, 600, 6)]))
    passages = list(target.passages(7))
    assert len(passages) > 5 and {passage.words.strings[0] for passage in passages} == {"x"}


def test_mention_replacement_keeps_labels_and_context():
    targets, tagged = targets_of(
        Document("Took aspirin for gout", [Entity(5, 12, "D"), Entity(17, 21, "C")]),
        Document("folic acid", [Entity(0, 10, "D")]),
    )
    augmenter = Augmenter()
    for target in targets:
        augmenter.remember(target)
    random.seed(0)
    varied = (
        joined([augmenter.vary(targets[0], swap_rate=1, recase_rate=0)])[0] for _ in range(20)
    )
    assert {" ".join(map("/".join, tagged(one)[1:-1])) for one in varied} == {
        "Took/O aspirin/S-D for/O gout/S-C",
        "Took/O folic/B-D acid/E-D for/O gout/S-C",
    }
    recased = (augmenter.vary(targets[1], swap_rate=0, recase_rate=1)[0] for _ in range(20))
    assert {one.words.strings[0] for one in recased} == {"folic", "FOLIC"}
    assert targets[1].words.strings == ["folic", "acid"]


def test_unmatched_words_are_doubted_by_rarity_and_abbreviations_are_labelled():
    text = "the heart failure (HF) zzz 12 HF " + "pain " * 50
    (target,), tagged = targets_of(Document(text, [Entity(4, 17, "C")], weak=True))
    weights = dict(zip(target.words.strings, target.weights[:, 0], strict=True))
    assert 0.7 < weights["zzz"] < weights["pain"] < weights["the"] == weights["12"] == 1
    assert [tag for word, tag in tagged(target) if word == "HF"] == ["S-C", "S-C"]


def test_an_entity_inside_a_word_teaches_nothing():
    (target,), _ = targets_of(Document("a nonsmoker", [Entity(5, 11, "A")]))
    np.testing.assert_array_equal(target.weights[:, 0], [1, 0])


def test_the_inner_layer_learns_only_within_entities():
    document = Document("an IL gene", [Entity(3, 10, "DNA")], nested=[Entity(3, 5, "P")])
    (target,), tagged = targets_of(document, nested=True)
    assert [tag for _, tag in tagged(target, 1)] == ["O", "S-P", "O"]
    np.testing.assert_array_equal(target.weights[:, 1], [0, 1, 1])


def test_a_swapped_date_may_come_in_another_form():
    (target,), _ = targets_of(Document("on 22/02/2007", [Entity(3, 13, "DATE")]))
    augmenter = Augmenter()
    augmenter.remember(target)
    random.seed(0)
    dates = [
        "".join(augmenter.vary(target, swap_rate=1, recase_rate=0)[1].words.strings)
        for _ in range(300)
    ]
    assert "22-2-07" in dates and dates.count("22/02/2007") > 200
