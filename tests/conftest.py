import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import venv
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
import spacy
from playwright.sync_api import sync_playwright

from nersmith.cli import main
from nersmith.data.docbin import read_docbin

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "assets" / "sample.jsonl"
LEARNT = 780  # of the sample's rows, by the model that the tests share
QUICK = ("--training.max_steps", "90", "--paths.word_table", "null")


class Result(NamedTuple):
    status: int
    said: str


def nersmith(*arguments):
    """Run a command in this process. Any exception but an exit fails the test, as a traceback."""
    said = io.StringIO()
    with redirect_stdout(said), redirect_stderr(said):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return Result(stop.code, said.getvalue())
    return Result(0, said.getvalue())


def succeed(*arguments):
    status, said = nersmith(*arguments)
    assert status == 0, said
    return said


def refuse(*arguments):
    status, said = nersmith(*arguments)
    assert status != 0, said
    return said


def python(*arguments, executable=sys.executable, check=True, **options):
    """Run a new Python process, and return its status and all that it printed."""
    process = subprocess.run(
        [executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert not (check and process.returncode), process.stdout
    return Result(process.returncode, process.stdout)


def brief_config(path):
    """The text of a config that trains for fewer steps."""
    text, changes = re.subn(
        r"passes = 9.0\nleast = 900", "passes = 1.0\nleast = 120", path.read_text()
    )
    assert changes == 1
    return text


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def sample_rows():
    return [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


def mentions(documents):
    return [
        (document.text[start:end], label)
        for document in documents
        for start, end, label in document.entities
    ]


class Converter:
    """Runs `convert` on a path, on text or bytes, or on a list of JSON Lines."""

    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "out" / "corpus.spacy"
        self.account = folder / "out" / "corpus.account.csv"
        self.said = ""

    def _arguments(self, data, name):
        path = data if isinstance(data, Path) else self.folder / name
        if isinstance(data, list):
            write_jsonl(path, data)
        elif not isinstance(data, Path):
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        self.output.unlink(missing_ok=True)
        return "convert", path, "--output", self.output

    def __call__(self, data, *options, name="input"):
        self.said = succeed(*self._arguments(data, name), *options)
        return read_docbin(self.output)

    def refuses(self, data, *options, name="input"):
        said = refuse(*self._arguments(data, name), *options)
        assert not self.output.exists()
        return said.replace(str(self.folder), "")


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The default model, trained on the sample. Tests must not change it."""
    output = tmp_path_factory.mktemp("trained")
    data = write_jsonl(tmp_path_factory.mktemp("data") / "data.jsonl", sample_rows()[:LEARNT])
    succeed("train", data, "--output", output, "--training.max_steps", "450")
    return output / "model-best"


@pytest.fixture(scope="session")
def unseen(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("unseen") / "test.jsonl", sample_rows()[LEARNT:])


@pytest.fixture(scope="session")
def few(tmp_path_factory):
    """Dev data for `small`, which would otherwise be cross-validated."""
    return write_jsonl(tmp_path_factory.mktemp("few") / "dev.jsonl", sample_rows()[80:120])


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("small") / "small.jsonl", sample_rows()[:80])


@pytest.fixture(scope="session")
def nlp(trained):
    return spacy.load(trained)


def spans(doc):
    return [(span.start_char, span.end_char, span.label_) for span in doc.ents]


@pytest.fixture(scope="session")
def clean_python(tmp_path_factory):
    """An environment with nothing in it, not even pip."""
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder)
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(interpreter, *requirements):
    pinned = ("--constraint", ROOT / "requirements.txt")
    python("-m", "pip", "--python", interpreter, "install", "--no-compile", *pinned, *requirements)


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def metrics_in(folder):
    return json.loads((folder / "metrics.json").read_text(encoding="utf-8"))


def found(doc):
    return [(span.text, span.label_) for span in doc.ents]


def needed(thing, name):
    """What pip cannot install may be missing on a laptop, but not in CI."""
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return thing


def stock_pipeline():
    return needed(next(ROOT.glob(".tools/en_core_web_sm/en_core_web_sm-*"), None), "en_core_web_sm")


def program(name):
    return needed(shutil.which(name) or shutil.which(name, path=ROOT / ".tools/bin"), name)


@pytest.fixture
def model(trained, tmp_path):
    """A copy of the default model, which a test may change."""
    return Path(shutil.copytree(trained, tmp_path / "model"))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens a file, and fails the test on any request, dialog or script error."""
    page, surprises = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or surprises.append(request))
    page.on("dialog", lambda dialog: (surprises.append(dialog), dialog.dismiss()))
    page.on("pageerror", lambda error: surprises.append(error))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert not surprises


def build(model, folder, name):
    succeed("package", model, "--output", folder, "--name", name, "--version", "1.10")
    return next(folder.glob("*.whl"))


def unpacked(model, folder, name):
    """Package a model, and return a folder in which Python finds that package."""
    python("-m", "pip", "install", "--no-deps", "--target", folder, build(model, folder, name))
    return folder
