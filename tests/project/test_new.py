"""`nersmith new`, from an installed package and away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, brief_config, program, python, refuse, sample_rows, succeed, write_jsonl


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    return folder


def environment_with(requirement, folder):
    """It borrows the libraries, which are large, but not the link to this checkout."""
    venv.create(folder)
    interpreter = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    own = python("-c", "import site; print(site.getsitepackages()[0])", executable=interpreter)
    Path(own.said.strip(), "libraries.pth").write_text(site.getsitepackages()[0])
    options = ("--no-deps", "--no-build-isolation", "--ignore-installed")
    python("-m", "pip", "install", *options, requirement, executable=interpreter)
    where = python("-c", "import nersmith; print(nersmith.__file__)", executable=interpreter)
    assert where.said.startswith(str(folder))
    return interpreter


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_project_ends_in_a_wheel(repository, tmp_path, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, repository)
        requirement = next(tmp_path.glob("*.whl"))
    interpreter, project = environment_with(requirement, tmp_path / "env"), tmp_path / "project"
    python("-m", "nersmith", "new", project, executable=interpreter)
    pinned = (project / "requirements.txt").read_text().splitlines()
    assert pinned[0].startswith("./vendor/" if source == "wheel" else "nersmith @ git+file")
    assert (project / ".python-version").read_text() == (ROOT / ".python-version").read_text()
    assert not [line for line in pinned if line.startswith("pytest")]
    config = project / "configs/config.cfg"
    config.write_text(brief_config(config))
    write_jsonl(project / "assets/sample.jsonl", sample_rows()[:150])
    python("-m", "spacy", "project", "run", "all", executable=interpreter, cwd=project)
    assert (project / "packages/en_sample-0.1.0-py3-none-any.whl").is_file()


def test_the_github_workflow_is_valid_and_logs_no_text(tmp_path):
    succeed("new", tmp_path)
    workflow = tmp_path / ".github/workflows/train.yml"
    subprocess.run([program("actionlint"), workflow], check=True)
    *_, training, upload = yaml.safe_load(workflow.read_text())["jobs"]["train"]["steps"]
    assert "report" not in upload["with"]["path"] and "corpus" not in upload["with"]["path"]
    write_jsonl(tmp_path / "assets/sample.jsonl", [{"text": "Zbyszko", "entities": [[2, 4, "A"]]}])
    assert "sz" in refuse(
        "convert", tmp_path / "assets/sample.jsonl", "--output", tmp_path / "x.spacy"
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    step = subprocess.run(
        [program("bash"), "-ec", training["run"]],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": path, "MIN_F1": "0.75"},
    )
    assert (step.returncode, step.stderr, step.stdout.count("\n")) == (1, "", 1)
    assert step.stdout.startswith("::error::The step convert failed")


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").touch()
    assert "not empty" in refuse("new", tmp_path)
