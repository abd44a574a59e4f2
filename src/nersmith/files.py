"""The one way in which a command writes, replaces or deletes a file.

An output appears whole or not at all. It may take the place only of a file that nersmith wrote and
that nobody has changed since, and never of an input. To tell, each folder that gets outputs keeps a
hidden ledger of their hashes.
"""

import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from nersmith.errors import NersmithError

LEDGER = ".nersmith-outputs.json"
_SCRATCH = re.compile(r"\.(nersmith|staging)-\w{8}")
# How a file of ours begins, for one that was moved away from its ledger or is older than it.
# Only kinds that nobody edits are here: predictions and suggested terms are not.
_SIGNATURES = re.compile(
    rb"x\x01"  # a DocBin as we compress it
    rb"|\xef\xbb\xbf(file,where,outcome,label,|label,term,problem,where|label,precision,precision_low)"
    rb'|\{\s*"ents_p": .*"inexpressible": |\{"document": \d+, "start": \d+, "end": \d+, "suspicion"'
    rb'|<!doctype html>.*<p class="privacy',
    re.DOTALL,
)
_SIGNATURE_BYTES = 100_000
_EARLIER = "earlier"
_in_use: set[Path] = set()  # scratch folders
_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())


@contextmanager
def protecting(inputs: Iterable[object], outputs: Iterable[Path] = ()) -> Iterator[None]:
    """Keep the paths among `inputs` from harm. Fail now if one of `outputs` would fail later."""
    paths = (data for data in inputs if isinstance(data, Path) and data.exists())
    token = _inputs.set((*_inputs.get(), *paths))
    try:
        for output in outputs:
            _require_replaceable(output)
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to fill, as a file or a folder; it becomes `target` if nothing is raised.

    What the user has put in a folder of ours stays in it.
    """
    _require_replaceable(target)
    with scratch_folder(target.parent) as scratch:
        draft = scratch / "new" / target.name
        draft.parent.mkdir()
        yield draft
        _require_replaceable(target)
        if draft.is_dir():
            _replace_folder(draft, target, scratch / _EARLIER / target.name)
        else:
            _record(target, sha256(draft))
            draft.replace(target)


def write_json(target: Path, value: object) -> None:
    with replacing(target) as draft:
        draft.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def discard(target: Path) -> None:
    """Delete an output that an earlier run left. Any other file of that name stays."""
    if target.is_file() and not _objection(target):
        target.unlink()
        _record(target, None)


def set_aside(file: Path, place: Path) -> None:
    """Move a file, whoever wrote it, so that an output can have its name."""
    place.parent.mkdir(parents=True, exist_ok=True)
    if place.exists() and sha256(place) != sha256(file):
        raise NersmithError(f"{file} is in the way, and so is {place}. Move one of them.")
    file.replace(place)


def free_name(target: Path) -> Path:
    """`target`, or if that may not be replaced, the same with a number."""
    names = (target.with_stem(f"{target.stem}-{n}") if n > 1 else target for n in count(1))
    return next(name for name in names if not name.exists() or not _objection(name))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder for work in progress. Those that killed runs left in `parent` are cleared.

    It is not made by `tempfile`, since on Windows what is moved out of such a folder stays
    readable by its owner alone.
    """
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(".*-*"):
        if _SCRATCH.fullmatch(other.name) and other.is_dir():
            with suppress(Timeout, OSError), _holding(other):
                pass
    with _holding(parent / f".nersmith-{secrets.token_hex(4)}") as folder:
        folder.mkdir()
        yield folder


def clear_scratch_folders() -> None:
    """For a process that is about to end without unwinding."""
    for folder in list(_in_use):
        _clear(folder)


def sha256(path: Path) -> str:
    """Of a file; for a folder, of its files and their names, less the hidden ones."""
    if path.is_dir():
        parts = sorted(part for part in path.iterdir() if not part.name.startswith("."))
        listing = json.dumps([(part.name, sha256(part)) for part in parts if part.exists()])
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _holding(folder: Path) -> Iterator[Path]:
    """Delete the folder afterwards. The system lifts the lock however its holder ends."""
    with FileLock(_lock_of(folder), timeout=0):
        _in_use.add(folder)
        try:
            yield folder
        finally:
            _clear(folder)


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def _clear(folder: Path) -> None:
    """An earlier output that was moved here, and whose place was never filled, goes back."""
    for earlier in folder.glob(f"{_EARLIER}/*"):
        if not (folder.parent / earlier.name).exists():
            earlier.rename(folder.parent / earlier.name)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        _lock_of(folder).unlink()
    _in_use.discard(folder)


def _require_replaceable(target: Path) -> None:
    if objection := _objection(target):
        raise NersmithError(objection)


def _objection(target: Path) -> str | None:
    for path in _inputs.get():
        replaced = [target, *(target / name for name in _files_of_ours(target) or ())]
        if any(one.exists() and one.samefile(path) for one in replaced):
            return f"{path} is both input and output. Name another output."
        is_model = (path / "meta.json").is_file()  # which keeps its scores, and is not read as data
        if target.resolve().is_relative_to(path.resolve()) and not is_model:
            return (
                f"{target} is inside the input {path}, and the next run would read it as data. "
                "Name an output outside that folder."
            )
    if not target.exists():
        return None
    if target.is_dir():
        is_ours = _files_of_ours(target) is not None
    elif recorded := _ledger(target.parent).get(target.name):
        is_ours = recorded == sha256(target)
    else:
        with target.open("rb") as file:
            head = file.read(_SIGNATURE_BYTES)
        is_ours = not head or bool(_SIGNATURES.match(head))
    if is_ours:
        return None
    return (
        f"{target} would be replaced, but nersmith has no record of writing it as it is now. "
        "Name another output, or move or delete it first."
    )


def _files_of_ours(folder: Path) -> set[str] | None:
    """In a folder that is replaced as a whole. None if it is not such a folder."""
    if not folder.is_dir():
        return None
    ledger = _ledger(folder)
    if "." in ledger or not any(folder.iterdir()):
        return ledger.keys() - {"."} | {LEDGER}
    with suppress(OSError, ValueError, LookupError, TypeError):
        meta = json.loads((folder / "meta.json").read_bytes())
        if "nersmith" in meta:  # a model of ours without its ledger
            own: tuple[str, ...] = (
                "config.cfg",
                "meta.json",
                "tokenizer",
                "seen-texts.json",
                "evaluation.json",
            )
            own += ("sources.json",)
            parts = {*own, "vocab", LEDGER, *meta["components"]}
            return {name for name in _files_in(folder) if name.partition("/")[0] in parts}
    return None


def _files_in(folder: Path) -> list[str]:
    return [
        (parent / name).relative_to(folder).as_posix()
        for parent, _, names in folder.walk()
        for name in names
    ]


def _replace_folder(draft: Path, target: Path, previous: Path) -> None:
    written = {name: sha256(draft / name) for name in _files_in(draft)}
    (draft / LEDGER).write_text(json.dumps(written | {".": "whole"}), encoding="utf-8")
    if not target.exists():
        draft.rename(target)
        return
    for name in sorted(set(_files_in(target)) - (_files_of_ours(target) or set())):
        if (draft / name).exists():
            raise NersmithError(f"{target / name} would be replaced. Move it, and run this again.")
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).copy(draft / name, follow_symlinks=False, preserve_metadata=True)
    previous.parent.mkdir()
    target.rename(previous)
    draft.rename(target)


def _ledger(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LEDGER).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _record(target: Path, digest: str | None) -> None:
    folder = target.parent
    lock = folder / f"{LEDGER}.lock"
    with FileLock(lock), scratch_folder(folder) as scratch:  # commands may run side by side
        entries = _ledger(folder) | {target.name: digest}
        kept = {name: value for name, value in entries.items() if value}
        (scratch / LEDGER).write_text(json.dumps(kept), encoding="utf-8")
        (scratch / LEDGER).replace(folder / LEDGER)
        with suppress(OSError):
            lock.unlink()
