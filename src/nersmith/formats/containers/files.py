"""One file's bytes, unpacked as they are read, and its text."""

import bz2
import gzip
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from io import BufferedReader, RawIOBase, TextIOWrapper
from os.path import splitext
from pathlib import Path
from typing import IO, Any

from nersmith.data.records import Place
from nersmith.errors import NersmithError
from nersmith.formats.limits import ENCODING_REMEDY, LARGEST_FILE, LONGEST_LINE, too_large

HEAD = 2**16  # the bytes that `peek` shows of an opened file
DAMAGED = (
    OSError, EOFError, RuntimeError, ValueError, OverflowError, struct.error, zipfile.BadZipFile,
    zlib.error, lzma.LZMAError, zstd.ZstdError,
)  # fmt: skip
# In the order of the groups in the pattern, which says how such files begin.
_UNPACKERS: tuple[Any, ...] = (gzip.open, bz2.open, lzma.open, zstd.open)
_PACKED = re.compile(rb"(\x1f\x8b)|(BZh[1-9](?:1AY&SY|\x17rE8P))|(\xfd7zXZ\0)|(\x28\xb5\x2f\xfd)")
_PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_CHUNKS_ON_TRUST = 2**10  # of HEAD bytes, after which a file is measured before more is kept


@dataclass(slots=True, eq=False)
class Source:
    name: str  # for messages
    open_raw: Callable[[], IO[bytes]]
    size: int = 0  # 0 for a pipe, which can be opened only once
    member: str = ""  # its path within the folder or zip that was named
    path: Path | None = None  # where it is on disk
    stem: str = field(init=False)  # with its folders
    suffix: str = field(init=False)  # in lower case, and before any such as .gz

    def __post_init__(self) -> None:
        self.stem, suffix = splitext(_PACKED_SUFFIX.sub("", self.name))  # noqa: PTH122
        self.suffix = suffix.lower()

    @contextmanager
    def open(self) -> Iterator[BufferedReader[Any]]:
        with ExitStack() as stack:
            try:
                raw = stack.enter_context(self.open_raw())
            except DAMAGED as error:
                raise unreadable(self.name, error) from error
            stream = BufferedReader(_Checked(raw, self.name), HEAD)
            if packed := _PACKED.match(stream.peek()):
                raw = stack.enter_context(_UNPACKERS[(packed.lastindex or 1) - 1](stream))
                stream = BufferedReader(_Checked(raw, self.name), HEAD)
            yield stream

    def read(self) -> bytes:
        if 0 < self.size <= HEAD:  # a stream would cost more than reading so small a file
            with suppress(*DAMAGED), self.open_raw() as raw:  # which the stream below reports
                if not _PACKED.match(data := raw.read(HEAD + 1)) and len(data) == self.size:
                    return data
        with self.open() as stream:
            return self.read_whole(stream)

    def read_whole(self, stream: IO[bytes], limit: int = LARGEST_FILE) -> bytes:
        """From the opened file. One past the limit is refused before it fills the memory."""
        if self.size > limit:
            raise too_large(self.name, limit)
        chunks = []
        for chunk in self._chunks(stream, limit):
            chunks.append(chunk)
            if len(chunks) == _CHUNKS_ON_TRUST and self.size:
                with self.open() as again:
                    for _ in self._chunks(again, limit):
                        pass
        return b"".join(chunks)

    def _chunks(self, stream: IO[bytes], limit: int) -> Iterator[bytes]:
        size = 0
        while chunk := stream.read(HEAD):
            if (size := size + len(chunk)) > limit:
                raise too_large(self.name, limit)
            yield chunk

    def text(self, encoding: str) -> str:
        return decode(self.read(), self.name, encoding)


class _Checked(RawIOBase):
    """Turns whatever a damaged file raises into an error that names it."""

    def __init__(self, raw: Any, name: str) -> None:
        self._raw, self._name = raw, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._raw.readinto(buffer)
        except DAMAGED as error:
            raise unreadable(self._name, error) from error


def unreadable(name: str, error: Exception) -> NersmithError:
    reason = getattr(error, "strerror", None) or str(error) or "it ends too early"
    return Place(name).error(f"cannot be read ({reason}). Check the path, or copy the file again.")


def decode(
    data: bytes, name: str, encoding: str, errors: str = "strict", *, keep_mark: bool = False
) -> str:
    """Without a byte-order mark, unless `keep_mark`."""
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise Place(name, data.count(b"\n", 0, error.start) + 1).error(
            f"the bytes here are not {encoding}. {ENCODING_REMEDY}"
        ) from error
    except (LookupError, UnicodeError) as error:
        raise NersmithError(f"{name} cannot be read with --encoding {encoding}: {error}") from error
    return text if keep_mark else text.removeprefix("\ufeff")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and the like inside their line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def stream_lines(stream: BufferedReader[Any], name: str, encoding: str) -> Iterator[str]:
    """With their line ends. Bytes that cannot be decoded are left for `check_text` to find."""
    number = 1
    with TextIOWrapper(stream, encoding, "surrogateescape", newline="") as reader:
        try:
            while line := reader.readline(LONGEST_LINE + 1):
                if len(line) > LONGEST_LINE:
                    raise Place(name, number).error(
                        f"the line is longer than the limit of {LONGEST_LINE:,} characters, and "
                        "reading stops there. Put each text on a line of its own."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line
                number += 1
        except UnicodeError as error:
            raise Place(name).error(f"the bytes are not {encoding}. {ENCODING_REMEDY}") from error
