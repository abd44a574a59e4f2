"""The examples in the docs are run as they stand."""

import re
import runpy
import shlex
import shutil
from ast import literal_eval
from pathlib import Path

import pytest
from conftest import ROOT, SAMPLE, mentions, metrics_in, python, read_csv, sample_rows, succeed
from tiny_encoders import tiny_encoder

from nersmith.cli import build_parser
from nersmith.cli.arguments import split_overrides
from nersmith.training.recipe import Recipe

PAGES = sorted(ROOT.glob("docs/*.md"))


def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page):
    scripts = (text.replace("\\\n", "") for kind, text in blocks(page) if kind == "sh")
    return [shlex.split(line, comments=True) for text in scripts for line in text.splitlines()]


def format_examples():
    """The tables shown as blocks, and each table cell that holds a line of a file."""
    page = ROOT / "docs/formats.md"
    lines = re.findall(r"(?m)^\|[^|]+\| `([^`]*aspirin[^`]*)` \|", page.read_text("utf-8"))
    assert len(lines) > 10
    return [block for block in blocks(page) if block[0] != "sh"] + [
        ("jsonl" if line[0] in "{[" else "txt", f"{line}\n") for line in lines
    ]


@pytest.mark.parametrize(("kind", "text"), format_examples())
def test_a_format_example(convert, kind, text):
    documents = convert(text, name=f"example.{kind}")
    assert mentions(documents) == [("aspirin", "DRUG")]
    assert bool(documents[0].boxes) == ("220" in text)


@pytest.mark.parametrize(
    ("page", "code"),
    [(page.name, text) for page in PAGES for kind, text in blocks(page) if kind == "python"],
    ids=lambda value: value[:12],
)
def test_a_python_example(trained, tmp_path, monkeypatch, page, code):
    """Each ends by asserting its result."""
    assert "\nassert " in code
    shutil.copytree(trained, tmp_path / "training/model-best")
    (tmp_path / "assets").mkdir()
    shutil.copy(SAMPLE, tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    runpy.run_path("example.py")


def test_the_tutorial(tmp_path, monkeypatch):
    """With a tiny encoder and few steps, and with the wheel installed into a folder."""
    encoder = tiny_encoder(tmp_path / "encoder", "bert", [r["text"] for r in sample_rows()], 12)
    brief, for_teacher = {"training.max_steps": 120}, Recipe.for_teacher
    monkeypatch.setattr(Recipe, "for_teacher", lambda self: for_teacher(self).changed(brief))
    monkeypatch.chdir(tmp_path)
    for words in commands("docs/tutorial.md"):
        match words:
            case ["nersmith", "train", *rest]:
                succeed("train", *rest, "--paths.encoder", encoder, "--training.max_steps", "200")
            case ["nersmith", *rest]:
                succeed(*rest)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["head", "-n", count, source, ">", target]:
                lines = Path(source).read_bytes().splitlines(keepends=True)
                Path(target).write_bytes(b"".join(lines[: int(count)]))
            case ["pip", "install", wheel]:
                python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel)
            case _:
                pytest.fail(f"This test cannot run {words}")
    assert metrics_in(Path("report"))["basis"] == "cross-validation"
    assert read_csv(Path("entities.csv"))[0]["note_id"] == "N001"
    (code,) = (text for kind, text in blocks("docs/tutorial.md") if kind == "py")
    printed = literal_eval(python("-c", code, cwd=tmp_path / "site").said)
    shown = literal_eval(code.rpartition("# ")[2])
    assert printed and set(printed) <= set(shown)  # so weak a teacher misses some


@pytest.mark.parametrize("page", [p for p in PAGES if p.stem != "reference"], ids=lambda p: p.stem)
def test_commands_have_only_options_that_exist(page):
    for words in commands(page):
        if words[:1] == ["nersmith"]:
            build_parser().parse_args(split_overrides(words[1:])[0])


def test_the_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    written = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert written == made, "Run: python docs/make_reference.py"


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES):
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page, anchor)
