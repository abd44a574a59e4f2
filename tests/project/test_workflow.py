"""`spacy project run`, in a copy of the project."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT, brief_config, python, sample_rows, succeed, write_jsonl


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my project")
    for name in ("configs", "scripts", "src"):
        shutil.copytree(ROOT / name, folder / name)
    for name in (
        "project.yml",
        "requirements.txt",
        *(f"assets/{path.name}" for path in ROOT.glob("assets/sample*")),
    ):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


def run(project, name, *variables, check=True):
    return python("-m", "spacy", "project", "run", name, ".", *variables, cwd=project, check=check)


def test_the_workflow_from_the_sample_to_a_wheel(project):
    run(project, "all")
    assert json.loads((project / "training/evaluation/metrics.json").read_text())["ents_f"] > 0.78
    assert (project / "packages/en_sample-0.1.0-py3-none-any.whl").is_file()
    assert run(project, "all").said.count("Skipping") == 4

    with (project / "src/nersmith/errors.py").open("a") as source:
        source.write("# changed\n")
    assert "Skipping" not in run(project, "convert").said

    write_jsonl(project / "assets" / "my notes.jsonl", sample_rows()[:100])
    mine = ("--vars.data", "assets/my notes.jsonl", "--vars.convert_options", " --drop DOSE")
    assert "100 document(s)" in run(project, "convert", *mine).said
    status, said = run(project, "package", *mine, check=False)
    assert status != 0
    assert "out of date" in said


@pytest.fixture
def brief(project):
    config = brief_config(project / "configs/config.cfg")
    (project / "configs/brief.cfg").write_text(config)
    return "--vars.config", "configs/brief.cfg"


@pytest.mark.parametrize("name", ["terms", "layout", "update"])
def test_the_other_workflows_end_in_a_wheel(project, brief, trained, name):
    run(project, name, *brief, "--vars.base", trained.as_posix())
    assert (project / f"packages/{name}/en_sample-0.1.0-py3-none-any.whl").is_file()


def test_a_model_below_the_gate_is_not_packaged(project, brief):
    gate = (*brief, "--vars.min_f1", "0.99", "--vars.name", "weak")
    easy = write_jsonl(
        project / "easy.jsonl", [{"text": "Has diabetes.", "entities": [[4, 12, "CONDITION"]]}]
    )
    for name in ("all", "package"):
        status, said = run(project, name, *gate, check=False)
        assert status != 0 and "below the 99" in said
        succeed(
            "evaluate",
            project / "training/model-best",
            easy,
            "--output",
            project / "easy",
            "--min-f1",
            "1",
        )
    assert not list(project.glob("packages/en_weak*"))


def test_a_small_corpus_is_gated_on_its_folds_and_edits_make_it_stale(project, brief):
    data = write_jsonl(project / "assets/few.jsonl", sample_rows()[:60])
    mine = (*brief, "--vars.data", "assets/few.jsonl", "--vars.name", "few", "--vars.min_f1", "0.2")
    said = run(project, "all", *mine).said
    assert "cross-validated: each of the 60" in said and list(project.glob("packages/en_few*"))
    write_jsonl(data, sample_rows()[:61])
    status, said = run(project, "package", *mine, check=False)
    assert status != 0 and "assets/few.jsonl has changed" in said


def test_raw_text_and_terms_join_the_main_workflow(project, brief, trained):
    write_jsonl(project / "assets/few.jsonl", sample_rows()[:60])
    raw = write_jsonl(
        project / "assets/raw.jsonl", [{"text": row["text"]} for row in sample_rows()[:300]]
    )
    test = write_jsonl(project / "assets/test.jsonl", sample_rows()[780:])
    variables = {
        "data": "assets/few.jsonl",
        "test": test,
        "raw_texts": raw,
        "teacher": trained,
        "term_list": "assets/sample-terms.tsv",
        "name": "taught",
    }
    mine = (
        *brief,
        *(word for name, value in variables.items() for word in (f"--vars.{name}", value)),
    )
    said = run(project, "all", *mine).said
    assert "agreement with the teacher" in said and "Rules alone" in said
    assert list(project.glob("packages/en_taught*"))
    write_jsonl(raw, [{"text": "One text."}])
    assert "at least two texts" in run(project, "all", *mine, check=False).said


def test_a_wrong_checksum_stops_the_bc5cdr_workflow(project):
    (project / "assets/bc5cdr").mkdir()
    (project / "assets/bc5cdr/train.pubtator.gz").write_bytes(b"cut short")
    status, said = python("scripts/verify_assets.py", "assets/bc5cdr", cwd=project, check=False)
    assert status == 1
    assert "should have the MD5" in said


def test_users_files_are_ignored_by_git():
    names = ["assets/mine.jsonl", "corpus/train.spacy", "training/model-best/meta.json"]
    command = ["git", "check-ignore", "--no-index", *names, "assets/sample.jsonl"]
    assert subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.split() == names
