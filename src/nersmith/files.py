"""Outputs that appear whole or not at all, and fingerprints of inputs."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to fill, as a file or a folder; it becomes `target` if nothing is raised."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".nersmith-") as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
            return
        previous = target.rename(Path(scratch, "previous"))
        try:
            draft.rename(target)
        except BaseException:
            previous.rename(target)
            raise


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
