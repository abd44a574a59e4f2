import spacy
from conftest import (
    ROOT,
    found,
    needed,
    python,
    refuse,
    sample_rows,
    spans,
    succeed,
    unpacked,
    write_jsonl,
)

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


def test_a_new_label_costs_no_old_one(trained, nlp, tmp_path):
    succeed("train", UPDATE, "--base", trained, "--output", tmp_path, *STEPS)
    updated = spacy.load(tmp_path / "model-best")
    assert found(updated("The surgeon stopped metformin.")) == [
        ("surgeon", "CLINICIAN"),
        ("metformin", "DRUG"),
    ]
    assert kept_share(nlp, updated, "CLINICIAN") == 1


def test_labels_that_new_data_never_uses_are_not_taught_as_absent(trained, nlp, tmp_path):
    rows = [
        row | {"entities": [span for span in row["entities"] if span[2] == "DRUG"]}
        for row in sample_rows()[::3]
    ]
    data = write_jsonl(tmp_path / "drugs.jsonl", rows)
    succeed("train", data, "--base", trained, "--output", tmp_path, "--unopened", "keep", *STEPS)
    assert kept_share(nlp, spacy.load(tmp_path / "model-best"), "DRUG") > 0.97


def test_a_stock_pipeline_keeps_its_other_components(tmp_path):
    base = needed(next(ROOT.glob(".tools/en_core_web_sm/en_core_web_sm-*"), None), "en_core_web_sm")
    succeed("train", UPDATE, "--base", base, "--output", tmp_path, *STEPS)
    before, after = spacy.load(base), spacy.load(tmp_path / "model-best")
    for old, new in zip(before.pipe(TEXTS), after.pipe(TEXTS), strict=True):
        assert [(t.text, t.tag_, t.dep_, t.head.i) for t in old] == [
            (t.text, t.tag_, t.dep_, t.head.i) for t in new
        ]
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
