import json
import shutil

import pytest
import spacy
from conftest import (
    QUICK,
    ROOT,
    SAMPLE,
    found,
    mentions,
    metrics_in,
    python,
    read_csv,
    refuse,
    sample_rows,
    succeed,
    unpacked,
    write_jsonl,
)
from pandas import DataFrame
from spacy.tokens import Span

from nersmith.data.docbin import read_docbin

NOTES, TERMS = ROOT / "assets/sample-notes.csv", ROOT / "assets/sample-terms.tsv"
NOTE = "Gout after a hip  replacement."
MATCHED = [("Gout", "internalMedicine"), ("hip  replacement", "surgery")]
PAIRS = [
    ("internalMedicine", "gout"),
    ("internalMedicine", "angina"),
    ("surgery", "hip replacement"),
    ("surgery", "bypass"),
]
LISTS = {
    "label-first.tsv": "".join(f"{label}\t{term}\n" for label, term in PAIRS),
    "term-first.csv": "".join(f"{term},{label}\n" for label, term in PAIRS),
    "titled.csv": "Our list\n\nTerm;Category\n" + "".join(f"{t};{name}\r\n" for name, t in PAIRS),
    "typed.csv": "label,term\nsurgery,bypass\nsurgery,graft\nSurgery ,hip replacement\n"
    "internalMedicine,gout\n",
    "lists.json": '{"internalMedicine": ["gout"], "surgery": ["Hip Replacement"]}',
    "lists.yaml": "internalMedicine: [gout, NO]\nsurgery:\n  - hip replacement\n",
    "patterns.jsonl": '{"label": "internalMedicine", "pattern": [{"TEXT": {"REGEX": "^Go.t"}}]}\n'
    '{"label": "surgery", "pattern": [{"LOWER": "hip"}, {"LOWER": "replacement"}]}\n',
}


@pytest.fixture
def annotate(tmp_path):
    def run(texts, terms, *options):
        if isinstance(texts, str):
            (tmp_path / "texts.txt").write_text(texts, encoding="utf-8")
            texts = tmp_path / "texts.txt"
        if isinstance(terms, dict):
            terms = write_jsonl(tmp_path / "terms.json", [terms])
        output = tmp_path / "out.spacy"
        run.said = succeed("annotate", texts, "--terms", terms, "--output", output, *options)
        return mentions(read_docbin(output))

    return run


@pytest.mark.parametrize("name", LISTS)
def test_a_list_in_each_form(annotate, tmp_path, name):
    (tmp_path / name).write_text(LISTS[name], encoding="utf-8")
    assert annotate(NOTE, tmp_path / name) == MATCHED


def test_a_folder_with_a_file_for_each_label(annotate, tmp_path):
    (tmp_path / "lists").mkdir()
    for label, term in PAIRS[::2]:
        (tmp_path / "lists" / f"{label}.txt").write_text(f"{term}\n\n")
    assert annotate(NOTE, tmp_path / "lists") == MATCHED


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_rows_are_filtered_and_empty_and_repeated_ones_counted(annotate, tmp_path, suffix):
    frame = DataFrame(
        {"ward": [" Ortho", "ortho", "Ortho", "Eyes"], "body": [NOTE, None, NOTE, "gout"]}
    )
    path = tmp_path / f"notes.{suffix}"
    options = {"orient": "records", "lines": True} if suffix == "jsonl" else {"index": False}
    getattr(frame, {"xlsx": "to_excel", "jsonl": "to_json"}.get(suffix, f"to_{suffix}"))(
        path, **options
    )
    terms = {label: [term] for label, term in PAIRS[::2]}
    assert annotate(path, terms, "--where", "ward=Ortho") == MATCHED
    assert "skipped 1 empty and 1 repeated" in annotate.said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She has ALL, and all is as before with her AS.", ["ALL", "AS"]),
        ("all is as before with her copd.", ["copd"]),
        ("ALL IS AS BEFORE WITH HER COPD.", ["COPD"]),
        ("Chronic kidney disease, not kidney stones; COPD2.", ["Chronic kidney disease", "kidney"]),
    ],
)
def test_what_matches(annotate, text, expected):
    terms = {"C": ["ALL", "AS", "COPD", "kidney", "chronic kidney disease"]}
    assert [words for words, _ in annotate(text, terms)] == expected


def test_unseen_and_disputed_terms_are_reported(annotate, tmp_path):
    terms = {"DRUG": ["insulin", "aspirin", "codeine"], "TEST": ["Insulin"]}
    assert annotate("Took insulin and aspirin.", terms) == [("aspirin", "DRUG")]
    rows = read_csv(tmp_path / "out.terms.account.csv")
    assert {row["term"]: row["problem"] for row in rows} == {
        "insulin": "under two labels",
        "codeine": "never seen in the texts",
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gout\nangina\n", "no labels"),
        ("label,term\nC,gout\n,angina\n", "line 3"),
        ("", "no terms"),
    ],
)
def test_a_faulty_list_is_refused(tmp_path, content, cause):
    (tmp_path / "terms.csv").write_text(content)
    arguments = (NOTES, "--terms", tmp_path / "terms.csv", "--output", tmp_path / "x.spacy")
    assert cause in refuse("annotate", *arguments)
    assert not (tmp_path / "x.spacy").exists()


@pytest.fixture(scope="module")
def from_terms(tmp_path_factory):
    output = tmp_path_factory.mktemp("terms")
    said = succeed(
        "train", NOTES, "--terms", TERMS, "--output", output, "--training.max_steps", "240"
    )
    return output, said


def test_without_gold_data_the_score_is_called_agreement(from_terms, tmp_path):
    output, said = from_terms
    assert "agreement with the rules" in said and "held out of the list" in said
    said = refuse("evaluate", output / "model-best", NOTES, "--output", tmp_path, "--min-f1", "0.1")
    assert "agreement with the rules" in said and "--min-f1 needs" in said
    assert metrics_in(tmp_path)["held_out_terms"]["recall"] > 0.05


def test_the_model_finds_more_than_the_list(from_terms, tmp_path, annotate):
    output, _ = from_terms
    model = shutil.copytree(output / "model-best", tmp_path / "copy")  # which keeps the scores
    succeed("evaluate", model, SAMPLE, "--drop", "DOSE", "--output", tmp_path)
    parts = metrics_in(tmp_path)["parts"]
    assert parts["both"]["r"] > max(parts["rules"]["r"] + 0.02, parts["model"]["r"])
    suggested = {row["term"].lower() for row in read_csv(output / "suggested-terms.csv")}
    assert suggested.isdisjoint(
        line.split("\t")[1].lower() for line in TERMS.read_text().splitlines()
    )
    fed_back = {words.lower() for words, _ in annotate(NOTES, output / "suggested-terms.csv")}
    assert len(fed_back & suggested) > len(suggested) / 2


def test_the_ruler_travels_in_the_wheel(from_terms, tmp_path):
    folder = unpacked(from_terms[0] / "model-best", tmp_path, "listed")
    card = (folder / "en_listed/README.md").read_text()
    assert "contains the term list" in card and "has not been measured" in card and "F1" not in card
    script = (
        "import spacy; nlp = spacy.load('en_listed', disable='ner');"
        "print([(e.text, e._.source, e._.score) for e in nlp('Known ACHALASIA.').ents])"
    )
    assert python("-c", script, cwd=folder).said == "[('ACHALASIA', 'rule', None)]\n"


@pytest.mark.parametrize(("first", "expected"), [(False, "left knee pain"), (True, "knee")])
def test_a_rule_cuts_a_longer_entity_only_if_rules_are_first(first, expected):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("nersmith_entity_ruler_v1", config={"overwrite_ents": first})
    ruler.add_patterns([{"label": "PART", "pattern": "knee"}])
    doc = nlp.make_doc("left knee pain")
    doc.set_ents([Span(doc, 0, 3, "CONDITION")])
    assert [span.text for span in ruler(doc).ents] == [expected]


def test_a_term_that_the_annotations_contradict_is_left_out(tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", sample_rows()[:200])
    terms = write_jsonl(tmp_path / "terms.json", [{"DRUG": ["today", "zorblax"]}])
    scores = []
    for name, options in (("plain", ()), ("ruled", ("--terms", terms))):
        said = succeed("train", data, "--output", tmp_path / name, *QUICK, *options)
        meta = json.loads((tmp_path / name / "model-best/meta.json").read_text())
        scores.append(meta["performance"]["ents_f"])
    assert "contradict 1 term(s)" in said
    assert scores[1] >= scores[0]
    assert found(spacy.load(tmp_path / "ruled/model-best")("Zorblax today")) == [
        ("Zorblax", "DRUG")
    ]


@pytest.mark.parametrize(
    "written",
    [
        "Me\u0301nie\u0300re's disease",
        "Ménière’s  disease",
        "non\u2011Hodgkin",
        "\ufb01brosis",
        "fibro\u00adsis",
        "FIB\u200bROSIS",
    ],
)
def test_a_term_matches_however_it_is_typed(annotate, written):
    terms = {"C": ["Ménière's disease", "non-Hodgkin", "fibrosis"]}
    assert annotate(f"Has {written}.", terms) == [(written, "C")]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ({"regex": "[0-9]{7}"}, ["1234567"]),
        ({"pattern": "5 mg"}, ["5 mg"]),
        ({"pattern": [{"LIKE_NUM": True}, {"LOWER": "mg"}]}, ["2.5 mg", "5 mg"]),
        (
            {"pattern": [{"TEXT": {"REGEX": "^[0-9.]+$"}, "OP": "+"}, {"LOWER": "mg", "OP": "!"}]},
            ["123456789 :"],
        ),
        (
            {"pattern": [{"IS_TITLE": True, "OP": "{2,3}"}, {"LOWER": "x", "OP": "?"}]},
            ["Ada Mary Okafor"],
        ),
    ],
)
def test_patterns_over_characters_and_over_the_usual_tokens(annotate, tmp_path, pattern, expected):
    terms = write_jsonl(tmp_path / "patterns.jsonl", [{"label": "X", **pattern}])
    text = "MRN1234567, not 123456789 : Ada Mary Okafor had 2.5 mg, then 5 mg"
    assert [words for words, _ in annotate(text, terms)] == expected


@pytest.mark.parametrize(
    "pattern",
    [
        {"regex": "(a|aa)+$"},
        {"pattern": [{"TEXT": {"REGEX": "^(a|aa)+$"}}]},
        {"pattern": [*[{"OP": "*"}] * 9, {"LOWER": "never"}]},
    ],
)
def test_a_pattern_cannot_hang_a_command(tmp_path, pattern):
    (tmp_path / "texts.txt").write_text("a" * 80 + "b " + "word " * 300)
    terms = write_jsonl(tmp_path / "patterns.jsonl", [{"label": "X", **pattern}])
    said = refuse(
        "annotate", tmp_path / "texts.txt", "--terms", terms, "--output", tmp_path / "x.spacy"
    )
    assert "Simplify it" in said or "No term occurs" in said


def test_a_faulty_expression_is_named_with_its_line(tmp_path):
    terms = write_jsonl(
        tmp_path / "p.jsonl", [{"label": "X", "regex": "a"}, {"label": "X", "regex": "["}]
    )
    assert "line 2" in refuse("annotate", NOTES, "--terms", terms, "--output", tmp_path / "x.spacy")


def test_pruned_suggestions_are_never_replaced(from_terms, tmp_path):
    output = shutil.copytree(from_terms[0], tmp_path / "terms")
    pruned = output / "suggested-terms.csv"
    pruned.write_bytes(kept := b"".join(pruned.read_bytes().splitlines(keepends=True)[:4]))
    said = succeed("train", NOTES, "--terms", TERMS, "--terms", pruned, "--output", output, *QUICK)
    assert pruned.read_bytes() == kept and "suggested-terms-2.csv" in said
