import json
import re
from pathlib import Path

import pytest
from conftest import mentions

CASES = sorted(path.parent for path in Path(__file__).parents[1].glob("cases/*/expected.json"))
REFUSED = {"rasa", "uima-cas"}  # of those that may be; the others are read


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, convert):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    source = min(case.glob("input.*"))
    if expected["outcome"] == "error" or case.name in REFUSED:
        said = convert.refuses(source).replace(str(case), "")
        for word in expected.get("mentions", ()):
            assert re.search(rf"(?<!\w){re.escape(word)}(?!\w)", said)
        assert case.name not in REFUSED or expected["or_refused_saying"][0] in said
        return
    documents = convert(source, "--lang", expected.get("lang", "en"))
    assert [list(mention) for mention in mentions(documents)] == expected["entities"]
    assert len(documents) == expected["documents"]
    boxes = [list(box[2:]) for document in documents for box in document.boxes]
    assert boxes == expected.get("boxes", [])
    if "offsets" in expected:
        offsets = [list(entity[:2]) for document in documents for entity in document.entities]
        assert offsets == expected["offsets"]
