"""The files behind a path, be it a file, a folder or a zip. None is passed over in silence."""

import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from nersmith.data.notes import Notes
from nersmith.data.records import Place
from nersmith.errors import NersmithError
from nersmith.formats.containers.files import DAMAGED, Source, unreadable
from nersmith.formats.limits import LARGEST_FILE, too_large

STANDARD_INPUT = Path("-")
ACCOUNT_SUFFIX = ".account.csv"
_DATA = r"(txt|md|csv|tsv|json|jsonl|ndjson|xlsx|parquet|xml|conllu?|ann|spacy|pdf|docx?|gz|zip)"
_TOOL_FOLDERS = re.compile(
    r"__MACOSX|__pycache__|\.(git|svn|hg|dvc|cache|idea|vscode|venv|ipynb_checkpoints)"
    r"|\.(nersmith|staging)-\w{8}"
)
# File names that cannot be the user's data, by the reason that is given.
_HARMLESS = {
    reason: re.compile(pattern, re.IGNORECASE)
    for reason, pattern in {
        "nersmith wrote it": rf"\.nersmith-.*|.*{re.escape(ACCOUNT_SUFFIX)}",
        "it belongs to the system or a program": (
            rf"\._.*|~\$.*|Thumbs\.db|desktop\.ini|\.(?!.*\.{_DATA}$).*"
        ),
        "it holds settings": r".*\.(conf|cfg|ini)",
        "it is a README": r"readme(\.(md|txt|rst))?",
    }.items()
}
# A file of terms or a note may be called LICENSE too, so the wording decides.
_LICENCE_NAME = re.compile(r"(licen[sc]e|copying)(\.(md|txt|rst))?", re.IGNORECASE)
_LICENCE_WORDING = re.compile(
    rb"copyright|creative commons|public domain|(mit|apache|public|bsd) license|licensed under",
    re.IGNORECASE,
)
_STREAMED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the others in one go


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


@contextmanager
def open_sources(path: Path, notes: Notes, *, held_whole: bool = True) -> Iterator[list[Source]]:
    """In order of name. A file that cannot be read is among them, and fails when it is opened."""
    with ExitStack() as archives:
        if path == STANDARD_INPUT:
            yield [Source("standard input", lambda: sys.stdin.buffer)]
        elif not is_collection(path):
            yield [on_disk(path)]
        else:
            found: list[Source] = []
            for source in _in_folder(path, notes) if path.is_dir() else [on_disk(path)]:
                if source.suffix == ".zip" and not _harmless(source):
                    found += _in_archive(source, archives, notes, held_whole=held_whole)
                else:
                    found.append(source)
            yield _without_harmless(found, notes)


def on_disk(path: Path, member: str = "") -> Source:
    try:
        return Source(str(path), lambda: path.open("rb"), path.stat().st_size, member, path)
    except (OSError, ValueError) as error:
        return _failing(str(path), member, unreadable(str(path), error))


def _failing(name: str, member: str, error: NersmithError) -> Source:
    def fail() -> NoReturn:
        raise error

    if not member:  # it is what the user named, so there is nothing else to go on with
        fail()
    return Source(name, fail, member=member)


def _in_folder(
    folder: Path, notes: Notes, prefix: str = "", above: tuple[Path, ...] = ()
) -> Iterator[Source]:
    try:
        paths, real = sorted(folder.iterdir()), folder.resolve()
    except OSError as error:
        yield _failing(str(folder), prefix, unreadable(str(folder), error))
        return
    if real in above:
        notes.add("not read, since it links to a folder that is being read", str(folder))
        return
    for path in paths:
        member = prefix + path.name
        if path.is_dir() and _TOOL_FOLDERS.fullmatch(path.name):
            notes.add("not read, since it is a program's own folder", str(path))
        elif path.is_dir():
            yield from _in_folder(path, notes, f"{member}/", (*above, real))
        elif path.is_file():
            yield on_disk(path, member)
        else:
            problem = "it is a broken link, or not an ordinary file. Mend it, or move it."
            yield _failing(str(path), member, Place(str(path)).error(problem))


def _in_archive(
    source: Source, archives: ExitStack, notes: Notes, *, held_whole: bool
) -> Iterator[Source]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(source.open_raw())))
    except DAMAGED as error:
        yield _failing(source.name, source.member, unreadable(source.name, error))
        return
    members = sorted(archive.infolist(), key=lambda info: info.filename)
    if held_whole and sum(info.file_size for info in members) > LARGEST_FILE:
        raise too_large(source.name)
    for info in members:
        *folders, base = info.filename.split("/")
        name = f"{source.name}/{info.filename}"
        member = f"{source.member}/{info.filename}".removeprefix("/")
        if own := next(filter(_TOOL_FOLDERS.fullmatch, folders), None):
            notes.add("not read, since it is a program's own folder", f"{source.name}/{own}")
        elif info.file_size > LARGEST_FILE and info.compress_type not in _STREAMED:
            yield _failing(name, member, too_large(name))
        elif base:
            yield Source(name, partial(archive.open, info), info.file_size, member)


def _without_harmless(sources: list[Source], notes: Notes) -> list[Source]:
    annotated = {source.stem for source in sources if source.suffix == ".ann"}
    kept = []
    for source in sources:
        reason = _harmless(source)
        if reason and not (source.stem in annotated and "README" in reason):
            notes.add(f"not read, since {reason}", source.name)
        else:
            kept.append(source)
    return kept


def _harmless(source: Source) -> str | None:
    name = source.member.rpartition("/")[2]
    if _LICENCE_NAME.fullmatch(name):
        with suppress(NersmithError), source.open() as stream:  # which reading it will raise again
            return "it is a licence" if _LICENCE_WORDING.search(stream.peek()) else None
    return next((reason for reason, names in _HARMLESS.items() if names.fullmatch(name)), None)
