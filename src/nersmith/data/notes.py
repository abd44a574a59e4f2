"""What was left out or decided while reading, which the user is told."""

from collections.abc import Iterator

from nersmith.data.records import listed

_NAMED_FILES = 20


class Notes:
    """Each message is given once, after the files that it is about."""

    def __init__(self) -> None:
        self._files: dict[str, dict[str, None]] = {}

    def add(self, message: str, file: str = "") -> None:
        files = self._files.setdefault(message, {})
        if file:
            files[file] = None

    def left(self, what: str, file: str) -> None:
        """For a part of a file that is not entity annotation."""
        self.add(f"left {what}", file)

    def __iter__(self) -> Iterator[str]:
        for message, files in self._files.items():
            yield f"{listed(files, _NAMED_FILES)}: {message}" if files else message
