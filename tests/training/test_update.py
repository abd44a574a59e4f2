import spacy
from conftest import (
    LEARNT,
    ROOT,
    found,
    python,
    refuse,
    sample_rows,
    spans,
    stock_pipeline,
    succeed,
    unpacked,
    write_jsonl,
)

import nersmith

UPDATE = ROOT / "assets/sample-update.jsonl"
STEPS = ("--training.max_steps", "180")
TEXTS = [row["text"] for row in sample_rows()[::4]]


def kept_share(before, after, new_label):
    """Of the earlier entities that no entity of the new label overlaps."""
    kept = []
    for old, new in zip(before.pipe(TEXTS), after.pipe(TEXTS), strict=True):
        added = [span for span in spans(new) if span[2] == new_label]
        for span in spans(old):
            if not any(start < span[1] and span[0] < end for start, end, _ in added):
                kept.append(span in spans(new))
    return sum(kept) / len(kept)


def test_a_new_label_costs_no_old_one(trained, nlp, unseen, tmp_path):
    said = succeed("train", UPDATE, "--base", trained, "--output", tmp_path, *STEPS)
    assert "the update changes" in said
    updated = spacy.load(tmp_path / "model-best")
    assert found(updated("The surgeon stopped metformin.")) == [
        ("surgeon", "CLINICIAN"),
        ("metformin", "DRUG"),
    ]
    assert kept_share(nlp, updated, "CLINICIAN") == 1
    before, after = (nersmith.evaluate(model, unseen).metrics for model in (nlp, updated))
    assert after["ents_f"] > before["ents_f"] - 0.03
    for label, scores in before["ents_per_type"].items():
        assert after["ents_per_type"][label]["f"] > scores["f"] - 0.015


def test_labels_that_new_data_never_uses_are_not_taught_as_absent(trained, nlp, tmp_path):
    rows = [
        row | {"entities": [span for span in row["entities"] if span[2] == "DRUG"]}
        for row in sample_rows()[::3]
    ]
    data = write_jsonl(tmp_path / "drugs.jsonl", rows)
    succeed("train", data, "--base", trained, "--output", tmp_path, "--unopened", "keep", *STEPS)
    assert kept_share(nlp, spacy.load(tmp_path / "model-best"), "DRUG") > 0.93


def test_a_few_more_texts_do_not_overwrite_what_many_taught(trained, nlp, few, tmp_path):
    data = write_jsonl(tmp_path / "more.jsonl", sample_rows()[LEARNT:][:12])
    succeed("train", data, "--dev", few, "--base", trained, "--output", tmp_path)
    assert kept_share(nlp, spacy.load(tmp_path / "model-best"), None) > 0.9


def test_a_stock_pipeline_keeps_its_other_components(tmp_path):
    base = stock_pipeline()
    succeed("train", UPDATE, "--base", base, "--output", tmp_path, *STEPS)
    before, after = spacy.load(base), spacy.load(tmp_path / "model-best")
    for old, new in zip(before.pipe(TEXTS), after.pipe(TEXTS), strict=True):
        assert {(t.idx, t.tag_, t.dep_, t.head.idx) for t in old} <= {
            (t.idx, t.tag_, t.dep_, t.head.idx) for t in new
        }
    assert after.max_length == before.max_length
    assert kept_share(before, after, "CLINICIAN") >= 0.97
    script = (
        "import spacy; doc = spacy.load('en_more')('The surgeon flew to Paris.');"
        "print(*(e.label_ for e in doc.ents), doc[2].lemma_)"
    )
    folder = unpacked(tmp_path / "model-best", tmp_path / "site", "more")
    assert python("-c", script, cwd=folder).said == "CLINICIAN GPE fly\n"


def test_a_wheel_cannot_be_the_base(tmp_path):
    said = refuse("train", UPDATE, "--base", "en_x-1.0-py3-none-any.whl", "--output", tmp_path)
    assert "model-best folder" in said
