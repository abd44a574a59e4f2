import json

import pytest
from writers import NoteTaker, save

from nersmith import NersmithError
from nersmith.steps.data import make_reader


def read(path):
    reader = make_reader(NoteTaker())
    terms = [(term.label, term.pattern, term.is_regex) for term in reader.terms(path)]
    return terms, reader.reporter.said


def test_every_file_of_a_folder_gives_its_terms(tmp_path):
    files = {
        "CODE.json": '["B01"]',
        "DRUG.csv": "term,code\naspirin,B01\n",
        "LICENSE.txt": "GMC 123\n",
        "LICENSE_PLATE.txt": "AB12 CDE\n",
        "README.md": "Our lists",
        "TOXIN.csv": '1,2-dichloroethane\nlead\n"a, b"\n',
        "more.yaml": "SIGN: [pain]",
    }
    terms, said = read(save(tmp_path, files))
    assert [term[:2] for term in terms] == [
        ("CODE", "B01"),
        ("DRUG", "aspirin"),
        ("LICENSE", "GMC 123"),
        ("LICENSE_PLATE", "AB12 CDE"),
        ("TOXIN", "1,2-dichloroethane"),
        ("TOXIN", "lead"),
        ("TOXIN", "a, b"),
        ("SIGN", "pain"),
    ]
    assert "README.md" in said


def test_columns_without_a_header_in_a_folder_are_refused(tmp_path):
    with pytest.raises(NersmithError, match="header `term`"):
        read(save(tmp_path, {"DRUG.csv": "aspirin,B01\nwarfarin,B02\n"}))


REGEX = r"(MRN|No\.|#)  ?[0-9]{6,7}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"label": "MRN", "regex": REGEX}, {"label": "DRUG", "pattern": "senna"}]),
        ("a.csv", f'label,term,regex\nMRN,,"{REGEX}"\nDRUG,senna,\n'),
        ("a.tsv", f"Regex\tLabel\tTerm\n{REGEX}\tMRN\n\tDRUG\tsenna\n"),
        ("a.json", json.dumps([{"label": "MRN", "regex": REGEX}, {"DRUG": ["senna"]}])),
    ],
)
def test_a_regex_is_kept_verbatim(tmp_path, name, content):
    terms, _ = read(save(tmp_path, content, name))
    assert terms == [("MRN", REGEX, True), ("DRUG", "senna", False)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "label,term,regex\nMRN,a,b\n", "line 2: the row has both"),
        ("a.csv", "label,regex\nMRN,[0-9]{6,7}\n", "line 2: the row has too many cells"),
        ("a.jsonl", [{"label": "MRN", "regex": 7}], "as a string"),
        ("a.csv", "DRUG,senna\nlabel,term\nDRUG,codeine\n", "line 1: this looks like a row"),
        ("a.yaml", "- senna", "expected labels"),
    ],
)
def test_a_faulty_list(tmp_path, name, content, cause):
    with pytest.raises(NersmithError, match=cause):
        read(save(tmp_path, content, name))
