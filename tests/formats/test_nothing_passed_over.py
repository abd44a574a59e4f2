"""Every file, sheet and row is read or named, and ids come back as they went in."""

import bz2
import gzip
import io
import json

import pandas
import pytest
from conftest import python
from openpyxl import Workbook
from writers import NoteTaker, load, save, zipped

from nersmith import NersmithError
from nersmith.errors import NoAnnotations
from nersmith.formats.loading import Loader
from nersmith.prediction.columns import kept_fields
from nersmith.steps.data import make_reader

ROW = {"text": "Took aspirin.", "entities": [[5, 12, "DRUG"]]}
HARMLESS = {
    ".DS_Store": b"\0\0\0\1Bud1",
    "annotation.conf": "[entities]",
    "README.md": "# Notes",
    "LICENSE": "Copyright 2026",
    ".nersmith-outputs.json": "{}",
    "spans.account.csv": "file,where",
    ".git/HEAD": "ref",
}


def stream(data, **options):
    reader = make_reader(NoteTaker(), **options)
    return list(reader.stream(data)), reader.reporter.said


def workbook(**sheets):
    book, buffer = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("is_zip", [False, True])
def test_notes_are_read_whatever_they_are_called(tmp_path, is_zip):
    names = [".draft.txt", "Licence 2024.txt", "license.txt", "readme_patient.txt", "visit.md"]
    files = dict.fromkeys(names, "Slept.") | HARMLESS
    texts, said = stream(
        save(tmp_path, zipped(files), "a.zip") if is_zip else save(tmp_path, files)
    )
    assert [(text.fields["id"], text.problem) for text in texts] == [(name, None) for name in names]
    assert all(name.partition("/")[0] in said for name in HARMLESS)


def test_each_file_in_a_folder_is_read_by_its_kind(tmp_path):
    files = {
        "a.txt.gz": gzip.compress(b"one\ntext"),
        "b.csv.bz2": bz2.compress(b"id,text\n007,two\n"),
        "c.json": '[{"id": 7, "text": "three"}, "four"]',
        "d.ndjson": [{"text": "five"}],
        "e.zip": zipped({"f.txt": "six"}),
        "g.conll": "seven O\n",
    }
    texts, _ = stream(save(tmp_path, files))
    assert [text.text for text in texts] == [
        "one\ntext",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
    ]
    assert [kept_fields(text, ())["id"] for text in texts[:3]] == ["a.txt.gz", "007", 7]


def test_a_file_that_cannot_be_read_is_a_problem_and_the_rest_go_on(tmp_path):
    files = {"a.pdf": b"%PDF-1.7", "b.csv": "ward,comment\nB,Slept.\n", "c.txt.gz": b"\x1f\x8b\x08"}
    folder = save(tmp_path, files | {"e.jsonl": [{"ward": "A", "text": "Slept."}]})
    (folder / "d.txt").symlink_to("gone.txt")
    texts, _ = stream(folder, where={"ward": "A"})
    assert [bool(text.problem) for text in texts] == [True] * 4 + [False]
    assert "a PDF" in str(texts[0].problem) and "--column" in str(texts[1].problem)
    with pytest.raises(NersmithError, match="a PDF"):
        make_reader(NoteTaker()).texts(folder)


def test_a_linked_folder_is_read_once(tmp_path):
    folder = save(tmp_path, {"a.txt": "one"})
    (folder / "more").symlink_to(save(tmp_path, {"b.txt": "two"}, "other"))
    (folder / "self").symlink_to(folder)
    assert [text.text for text in stream(folder)[0]] == ["one", "two"]


def test_a_folder_of_annotations(tmp_path):
    files = {"a.jsonl": [ROW], "licensed_drugs.jsonl": [ROW], "a.png": b"\x89PNG", "empty.txt": ""}
    loaded = load(save(tmp_path, files | HARMLESS | {"labels.txt": "O\nB-DRUG\n"}))
    assert len(loaded.documents) == 2
    assert all(name in loaded.notes for name in ("README.md", "a.png", "empty.txt", "labels.txt"))
    with pytest.raises(NersmithError, match=r"more\.md.*scan\.png"):
        load(save(tmp_path, {"more.md": "Slept.", "scan.png": b"\x89PNG"}))


def test_every_sheet_is_read_or_named(tmp_path):
    sheets = {"Jan": [("id", "text"), (1, "One.")], "Feb": [("id", "comment"), (2, "Two.")]}
    texts, _ = stream(save(tmp_path, workbook(**sheets, Mar=[(3, "Kit Roe slept.")]), "a.xlsx"))
    assert [text.text for text in texts if not text.problem] == ["One."]
    february, march = (str(text.problem) for text in texts[1:])
    assert "[Feb]" in february and "'comment'" in february
    assert "[Mar]" in march and "Kit" not in march
    rows = [
        [("text", "start", "end", name), ("Took aspirin", 5, 12, "D")]
        for name in ("label", "lable")
    ]
    with pytest.raises(NersmithError, match=r"\[B\].*'lable'"):
        load(save(tmp_path, workbook(A=rows[0], B=rows[1]), "b.xlsx"))


def test_a_cell_is_not_taken_for_the_header(tmp_path):
    path = save(tmp_path, "kind,comment\nletter,One\nreport,Two\nnote,Three\n", "a.csv")
    with pytest.raises(NersmithError, match="'kind', 'comment'"):
        stream(path)
    assert [text.text for text in stream(path, column="comment")[0]] == ["One", "Two", "Three"]


def test_nor_is_a_cell_of_the_first_row(tmp_path):
    with pytest.raises(NersmithError, match="put a header"):
        stream(save(tmp_path, "report,One\nletter,Two\nreport,Three\n", "a.csv"))


def test_a_title_is_named_and_a_row_above_the_header_refused(tmp_path):
    texts, said = stream(save(tmp_path, "Notes\nid,text\n1,One\n2,Two\n", "a.csv"))
    assert [text.text for text in texts] == ["One", "Two"] and "title" in said
    with pytest.raises(NersmithError, match="line 1: this looks like a row"):
        stream(save(tmp_path, "1,One\nid,text\n2,Two\n", "b.csv"))


def test_json_without_the_text_is_a_problem(tmp_path):
    texts, _ = stream(save(tmp_path, [{"text": "One"}, {"txet": "Two"}, ["a", "b"]], "a.jsonl"))
    assert [bool(text.problem) for text in texts] == [False, True, True]
    with pytest.raises(NersmithError, match="'a' and 'b' each hold records"):
        stream(save(tmp_path, json.dumps({"a": [ROW], "b": [ROW]}), "b.json"))


def test_which_columns_are_ids(tmp_path):
    ids, others = ["PATIENTID", "noteid", "hadm_id", "Visit ID", "uuid"], ["opioid", "COVID", "MRN"]
    path = save(tmp_path, ",".join([*ids, *others, "text"]) + "\n" + "01," * 8 + "Slept\n", "a.csv")
    assert kept_fields(stream(path)[0][0], ()) == {"id": 1} | dict.fromkeys(ids, "01")


FRAME = pandas.DataFrame(
    {"text": ["One", None], "mrn": ["07", "08"], "day": [1, 2]}, index=[5, 117]
)


@pytest.mark.parametrize(
    ("data", "last"),
    [
        (FRAME, {"id": 117}),
        (FRAME.text, {"id": 117}),
        (FRAME.text.astype("string").reset_index(drop=True), {"id": 1}),
        (FRAME.assign(id=["a", "b"]), {"id": "b", "index": 117}),
        (FRAME.set_index("mrn"), {"id": "08", "mrn": "08"}),
        (FRAME.set_index(["mrn", "day"]), {"id": ("08", 2), "mrn": "08", "day": 2}),
    ],
)
def test_an_index_comes_back(data, last):
    texts, _ = stream(data)
    assert ([text.text for text in texts], kept_fields(texts[1], ())) == (["One", ""], last)


def test_reading_imports_no_large_library(tmp_path):
    folder = save(tmp_path, {"a.jsonl": [ROW], "b.csv": "words,labels\naspirin,B-DRUG\n"})
    code = (
        "import sys, pathlib, nersmith.steps.data as data; reader = data.Reader(); "
        "path = pathlib.Path(sys.argv[1]); reader.annotated({'all': [path]}, None); "
        "list(reader.stream(path)); print({'spacy', 'torch', 'pandas'} & set(sys.modules))"
    )
    assert python("-c", code, folder).said == "set()\n"


def test_prose_with_the_words_of_a_header_is_not_a_table(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(
        "Each word has a tag here\nShe takes metformin for gout and for a cough\nNo pain\n"
    )
    with pytest.raises(NoAnnotations):
        Loader().load([path])
