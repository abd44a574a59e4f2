"""The examples in the docs are run as they stand."""

import re

import pytest
from conftest import ROOT, mentions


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
