"""A project folder for people who have the package without the checkout."""

import json
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path

from nersmith.errors import NersmithError
from nersmith.files import LEDGER, replacing
from nersmith.project_files import ROOT
from nersmith.steps.reporter import Reporter

_SAMPLES = (".jsonl", "-notes.csv", "-terms.tsv", "-receipts.conll", "-update.jsonl")
_COPIED = (
    ".python-version",
    "configs/*.cfg",
    "scripts/*.py",
    "assets/README.md",
    *(f"assets/sample{end}" for end in _SAMPLES),
)
_OWN = {
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "train.yml": ".github/workflows/train.yml",
}


def new_project(folder: Path, reporter: Reporter) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise NersmithError(f"{folder} is not empty. Name a new folder.")
    own = Path(__file__).parents[1] / "new_project"
    copies = {path.relative_to(ROOT): path for name in _COPIED for path in ROOT.glob(name)}
    copies |= {Path(target): own / name for name, target in _OWN.items()}
    with replacing(folder.resolve() / "project") as draft:
        for target, path in copies.items():
            (draft / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / target)
        # The code is not in this folder; requirements.txt, on which each step depends, pins it.
        workflows = (ROOT / "project.yml").read_text(encoding="utf-8")
        workflows = re.sub(r"(?m)^(.*compileall.*|# .*(src/nersmith|compiles).*)\n", "", workflows)
        workflows = workflows.replace('"src/nersmith"', '"scripts"')
        (draft / "project.yml").write_text(workflows, encoding="utf-8")
        pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").partition("\n")[2]
        pins = f"{_own_requirement(draft, reporter)}\n{pins.partition('# For development')[0]}"
        (draft / "requirements.txt").write_text(pins, encoding="utf-8")
    # Moved up and not renamed, since the folder may be the one that the user's shell is in.
    for entry in (folder / "project").iterdir():
        entry.rename(folder / entry.name)
    (folder / "project").rmdir()
    (folder / LEDGER).unlink()  # the files are the user's now


def _own_requirement(project: Path, reporter: Reporter) -> str:
    """nersmith is on no package index, so it is named by where it was installed from."""
    origin = json.loads(distribution("nersmith").read_text("direct_url.json") or "{}")
    url = origin.get("url", "file:///path/to/nersmith")
    local = Path.from_uri(url) if url.startswith("file:") else None
    if local and local.suffix == ".whl" and local.is_file():
        (project / "vendor").mkdir()
        shutil.copyfile(local, project / "vendor" / local.name)
        return f"./vendor/{local.name}"
    if local:
        reporter.warn(
            [
                "The first line of requirements.txt names nersmith by a path on this machine. For "
                "CI, replace it with a git URL, or with a wheel that is in the project."
            ]
        )
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"nersmith @ {url}"
