"""The examples in the docs are run as they stand."""

import re
import runpy
import shutil

import pytest
from conftest import ROOT, SAMPLE, mentions


def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(("kind", "text"), [b for b in blocks("docs/formats.md") if b[0] != "sh"])
def test_a_format_example(convert, tmp_path, kind, text):
    (tmp_path / "example.txt").write_text("Took aspirin.")
    documents = convert(text, name=f"example.{kind}")
    assert set(mentions(documents)) == {("aspirin", "DRUG")}
    assert len(mentions(documents)) == sum(item.text.count("aspirin") for item in documents)
    assert bool(documents[0].boxes) == ("220" in text)


@pytest.mark.parametrize(
    ("page", "code"),
    [
        (page.name, text)
        for page in sorted(ROOT.glob("docs/*.md"))
        for kind, text in blocks(page)
        if kind == "python"
    ],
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


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                assert anchor.replace("-", " ") in headings, (page, anchor)
