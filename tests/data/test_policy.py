import csv
import json

import pytest
from conftest import mentions, sample_rows, succeed, write_jsonl

from nersmith.data.docbin import read_docbin, write_docbin
from nersmith.data.documents import Box, Document, Entity, PartialLabel

TEXT = "Gave aspirin for chest pain today"
ANY_SHARE = ("--max-set-aside", "100")


def one(*entities, text=TEXT):
    return [{"text": text, "entities": entities}]


def unknown(document):
    return [document.text[hint.start : hint.end] for hint in document.partial_labels]


def findings(convert):
    with convert.account.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("spans", "kept", "cause"),
    [
        ([(4, 13, "D")], "aspirin", "white space"),
        ([(5, 12, "D"), (5, 12, "D")], "aspirin", "duplicate"),
        ([(17, 27, "D"), (23, 27, "D")], "chest pain", "inside"),
        ([(6, 12, "D")], "aspirin", "one letter short"),
    ],
)
def test_provable_faults_are_repaired(convert, spans, kept, cause):
    documents = convert(one(*spans))
    assert mentions(documents) == [(kept, "D")]
    assert not documents[0].partial_labels
    (finding,) = findings(convert)
    assert (finding["where"], finding["outcome"]) == ("line 1", "repaired")
    assert cause in finding["cause"]


@pytest.mark.parametrize(
    ("spans", "kept", "not_taught"),
    [
        ([(5, 12, "A"), (5, 12, "B")], [], ["aspirin"]),
        ([(13, 22, "A"), (17, 27, "B")], [], ["for chest pain"]),
        ([(17, 27, "A"), (17, 22, "B")], [("chest pain", "A")], []),
        ([(8, 12, "A")], [], ["irin"]),
        ([(5, 12, "A"), (90, 95, "A")], [("aspirin", "A")], ["Gave ", " for chest pain today"]),
        ([{"start": 5, "end": 12, "label": "A", "text": "heparin"}], [], [TEXT]),
    ],
)
def test_other_faults_are_set_aside_and_not_taught_as_outside(convert, spans, kept, not_taught):
    assert "--max-set-aside" in convert.refuses(one(*spans))
    (document,) = convert(one(*spans), *ANY_SHARE)
    assert (mentions([document]), unknown(document)) == (kept, not_taught)


def test_copies_of_a_text_that_disagree(convert):
    documents = convert(one((5, 12, "D"), (17, 27, "C")) + one((17, 27, "C")), *ANY_SHARE)
    assert mentions(documents) == [("chest pain", "C")] * 2
    assert [unknown(document) for document in documents] == [["aspirin"]] * 2


@pytest.mark.parametrize(
    ("prefix", "shift", "end_shift"), [("", 0, -1), ("😀😀 ", 2, 2), ("a\r\nb\r\nc ", -2, -2)]
)
def test_another_way_of_counting_is_recognised(convert, prefix, shift, end_shift):
    rows = [
        {
            "text": prefix + row["text"],
            "entities": [
                (start + len(prefix) + shift, end + len(prefix) + end_shift, label)
                for start, end, label in row["entities"]
            ],
        }
        for row in sample_rows()[:30]
    ]
    assert mentions(convert(rows)) == mentions(convert(sample_rows()[:30]))


def test_the_account_adds_up(convert):
    spans = [(5, 12, "Drug"), (16, 27, "C"), (2, 4, "C"), (28, 33, "TIME")]
    documents = convert(one(*spans), "--drop", "TIME", "--rename", "Drug=C", *ANY_SHARE)
    assert mentions(documents) == [("aspirin", "C"), ("chest pain", "C")]
    rows = [line.split() for line in convert.said.splitlines()]
    assert ["C", "3", "1", "1", "1", "0"] in rows
    assert ["(all)", "4", "1", "1", "1", "1"] in rows
    assert "Check the spelling" in convert.refuses(one(*spans), "--drop", "time")


def test_text_in_the_account_is_no_formula(convert):
    convert(one((0, 6, "=X"), text="=1+cmd  x") + one((0, 7, "=X"), text="=1+cmd  y"))
    assert [(row["label"], row["text"]) for row in findings(convert)] == [("'=X", "'=1+cmd ")]


def test_an_empty_tail_needs_a_choice(convert):
    rows = [row for row in sample_rows() if row["entities"]][:20]
    rows += [{"text": f"Note number {number}", "entities": []} for number in range(15)]
    assert "line 21" in convert.refuses(rows)
    assert len(convert(rows, "--unopened", "drop")) == 20
    assert len(convert(rows, "--unopened", "keep")) == 35


def test_warnings_before_training(convert):
    convert(one((5, 12, "Drug"), (17, 27, "DRUG")))
    assert "Fewer than 20 examples" in convert.said


def test_other_encodings_need_the_option(convert):
    data = "Café B-PLACE\nopens O\n".encode("cp1252")
    assert "--encoding" in convert.refuses(data)
    assert mentions(convert(data, "--encoding", "cp1252")) == [("Café", "PLACE")]


def test_limits(convert):
    assert "limit is 10,000,000" in convert.refuses(one(text="a" * 10_000_001))
    assert "nested beyond the limit" in convert.refuses("[" * 100_000)


def test_a_python_file_is_never_run(convert, tmp_path):
    source = f"DATA = [(open({str(tmp_path / 'made')!r}, 'w').name, {{'entities': []}})]"
    assert "never run" in convert.refuses(source)
    assert not (tmp_path / "made").exists()


def test_a_docbin_keeps_everything(tmp_path):
    document = Document(
        TEXT,
        entities=[Entity(5, 12, "D")],
        partial_labels=[PartialLabel(13, 16), PartialLabel(17, 22, 0.25, ("O", "B-C"))],
        inexpressible=[Entity(24, 27, "C")],
        boxes=[Box(0, 4, 1, 2, 3, 4)],
        group="patient 7",
    )
    write_docbin([document], tmp_path / "x.spacy")
    assert read_docbin(tmp_path / "x.spacy") == [document]


def homes(rows, folder, *options):
    folder.mkdir()
    data = write_jsonl(folder / "data.jsonl", rows)
    succeed("convert", data, "--split", "--output", folder / "corpus", *options)
    return [
        (document.text, part)
        for part in ("train", "dev", "test")
        for document in read_docbin(folder / "corpus" / f"{part}.spacy")
    ]


def test_a_split_stays_put_as_data_is_added(tmp_path):
    rows = sample_rows()
    before, after = homes(rows[:200], tmp_path / "a"), homes(rows[::-1] + rows, tmp_path / "b")
    assert set(before) < set(after)
    assert len(set(after)) == len(dict(after))
    assert before != homes(rows[:200], tmp_path / "c", "--seed", "1")


def test_a_split_keeps_groups_together(tmp_path):
    rows = [row | {"Patient": number % 40} for number, row in enumerate(sample_rows()[:200])]
    parts = dict(homes(rows, tmp_path / "a", "--group", "patient"))
    assert len({(row["Patient"], parts[row["text"]]) for row in rows}) == 40


def test_label_studio_finds_the_annotated_field(convert):
    span = {"value": {"start": 5, "end": 12, "text": "aspirin", "labels": ["D"]}}
    tasks = [
        {"data": {"text": "Ward B", "body": body}, "annotations": [{"result": result}]}
        for body, result in (("Slept well", []), (TEXT, [span]))
    ]
    assert [document.text for document in convert(json.dumps(tasks))] == ["Slept well", TEXT]


def test_a_stray_line_in_json_lines_is_named(convert):
    said = convert.refuses('// export\n{"text": "a", "entities": []}\n', name="in.jsonl")
    assert "line 1: this is not valid JSON" in said


def test_a_control_character_in_a_label_is_refused(convert):
    assert "control character" in convert.refuses([{"text": "a", "entities": [[0, 1, "A\0"]]}])


def test_our_own_docbin_is_recognised_under_any_name(convert):
    documents = convert([{"text": "Took aspirin.", "entities": [[5, 12, "DRUG"]]}])
    assert convert(convert.output.read_bytes(), name="corpus.bin") == documents != []


def test_labels_that_differ_in_case_or_spaces_are_one(convert):
    spans = [(0, 4, "drug "), (5, 12, "DRUG"), (17, 27, "DRUG")]
    assert {label for _, label in mentions(convert(one(*spans)))} == {"DRUG"}
    assert "'DRUG' and 'drug '" in convert.said
    assert {label for _, label in mentions(convert(one(*spans), "--rename", "DRUG=Med"))} == {"Med"}
