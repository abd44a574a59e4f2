"""The files that a corpus or a model was made from, to tell when it is out of date."""

from collections.abc import Iterable
from pathlib import Path

from nersmith.files import sha256
from nersmith.model.folder import read_json

SOURCES = "sources.json"  # it holds the user's paths, and is not packaged


def hash_sources(inputs: Iterable[object]) -> dict[str, str]:
    """Of the paths among them, and of what `convert` made any of those from."""
    hashes: dict[str, str] = {}
    for path in (data for data in inputs if isinstance(data, Path) and data.exists()):
        if path.suffix == ".spacy":
            hashes |= read_json(path.parent, SOURCES) or {}
        if (path / "meta.json").is_file():  # a model, whose folder also gathers scores
            path = path / "meta.json"
        if path.is_file() or path.is_dir():  # a pipe can be read only once
            hashes[path.as_posix()] = sha256(path)
    return hashes


def changed_source(folder: Path) -> str | None:
    for name, digest in (read_json(folder, SOURCES) or {}).items():
        if not Path(name).exists() or sha256(Path(name)) != digest:
            return name
    return None
