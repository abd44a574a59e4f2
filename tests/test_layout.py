"""The folders show the flow: each imports only those before it."""

import ast

import pytest
from conftest import ROOT

SOURCE = ROOT / "src/nersmith"
ORDER = (
    "runtime errors project_files files data formats keywords model evaluation report terms "
    "training studies prediction packaging steps api ner_model spark cli __init__ __main__"
)


@pytest.mark.parametrize(
    "part",
    sorted(
        {
            path.stem
            for path in SOURCE.iterdir()
            if path.suffix == ".py" or (path / "__init__.py").exists()
        }
    ),
)
def test_a_part_imports_only_earlier_ones(part):
    earlier = ORDER.split()[: ORDER.split().index(part) + (part != "runtime")]
    for path in [*SOURCE.glob(f"{part}/**/*.py"), *SOURCE.glob(f"{part}.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("nersmith"):
                assert f"{node.module}.{node.names[0].name}".split(".")[1] in earlier, path
