import shutil
import subprocess
import tomllib

from conftest import ROOT, program
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

VERSION = (ROOT / ".python-version").read_text().strip()


def test_make_says_at_once_how_to_get_the_right_python(tmp_path):
    for name in ("Makefile", ".python-version", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cat").symlink_to(program("cat"))
    made = subprocess.run(
        [program("make")],
        cwd=tmp_path,
        env={"PATH": tmp_path / "bin"},
        capture_output=True,
        text=True,
    )
    assert made.returncode and made.stderr.startswith(f"Python {VERSION} is needed: install")
    assert not (tmp_path / ".venv").exists()


def test_each_lower_bound_is_the_version_that_the_tests_run_with():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (
        line.partition("#")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()
    )
    pins = dict(line.strip().split("==") for line in lines if line.strip())
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    assert project["requires-python"] == f">={VERSION}"
    for needed in map(Requirement, project["dependencies"]):
        assert f">={pins[canonicalize_name(needed.name)]}" in map(str, needed.specifier), needed
