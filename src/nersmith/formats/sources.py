"""The files behind a path, be it a file, a folder, a gzip or a zip."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO

from nersmith.data.records import Place
from nersmith.errors import NersmithError

LARGEST_FILE = 2**30
ACCOUNT_SUFFIX = ".account.csv"
ENCODING_REMEDY = (
    "Name the file's encoding with --encoding: Windows programs often write cp1252, and Excel's "
    "'Unicode text' is utf-16."
)
_NOT_DATA = (
    ".md", ".conf", ".cfg", ".ini", ".db", ".yml", ".yaml", ".pdf", ".png", ".jpg", ".jpeg",
    ".tif", ".tiff", ACCOUNT_SUFFIX,
)  # fmt: skip
DAMAGED = (
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
    RuntimeError,
    ValueError,
)


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], IO[bytes]]
    size: int = 0

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def read(self) -> bytes:
        data = b""
        try:
            if self.size <= LARGEST_FILE:
                with self.open() as file:
                    data = file.read()
            if data.startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=BytesIO(data)).read(LARGEST_FILE + 1)
        except (OSError, *DAMAGED) as error:
            raise unreadable(self.name, error) from error
        if max(self.size, len(data)) > LARGEST_FILE:
            raise Place(self.name).error("it is larger than the limit of 1 GiB. Split it up.")
        return data


def decode(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Place(name, data.count(b"\n", 0, error.start) + 1).error(
            f"the bytes here are not {encoding}. {ENCODING_REMEDY}"
        ) from error
    except (LookupError, UnicodeError) as error:
        raise NersmithError(f"{name} cannot be read with --encoding {encoding}: {error}") from error


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and the like inside their line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def find_sources(path: Path) -> list[Source]:
    """In order of name. Of a folder or zip, all but hidden files, documents and settings."""
    try:
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.is_file())
            return [_on_disk(file) for file in files if _is_data(file.relative_to(path))]
        if path.suffix.lower() == ".zip":
            return list(_in_archive(path))
        pair = [path.with_suffix(suffix) for suffix in (".ann", ".txt")]
        if path in pair and all(file.is_file() for file in pair):
            return [_on_disk(file) for file in pair]
        return [_on_disk(path)]
    except (OSError, *DAMAGED) as error:
        raise unreadable(str(path), error) from error


def _on_disk(path: Path) -> Source:
    return Source(str(path), lambda: path.open("rb"), path.stat().st_size)


def _in_archive(path: Path) -> Iterator[Source]:
    archive = zipfile.ZipFile(BytesIO(_on_disk(path).read()))
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if not member.is_dir() and _is_data(PurePath(member.filename)):
            name = f"{path}/{member.filename}"
            yield Source(name, partial(archive.open, member), member.file_size)


def _is_data(path: PurePath) -> bool:
    name = path.name.lower()
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not (hidden or name.endswith(_NOT_DATA) or name.startswith(("readme", "licen")))


def unreadable(name: str, error: Exception) -> NersmithError:
    reason = getattr(error, "strerror", None) or error
    return Place(name).error(f"cannot be read ({reason}). Check the path, or copy the file again.")
