"""What a recogniser and a term matcher have in common: each is one stage of tagging."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from .predictions import Page, Prediction

# Enough to spread numpy's overhead, and few enough to need little memory.
CHARACTERS_AT_ONCE = 120_000


class Stage(ABC):
    file_names: tuple[str, ...]  # all that its folder may hold

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def needs_tokens(self) -> bool:
        """Whether it keeps to the pipeline's tokens, as in formats 1 and 2."""

    @abstractmethod
    def annotate(
        self, pages: Sequence[Page], earlier: Sequence[list[Prediction]]
    ) -> list[list[Prediction]]:
        """All entities of each page after this stage, `in_order`, given those before it."""

    @abstractmethod
    def to_files(self) -> dict[str, bytes]: ...

    @abstractmethod
    def from_files(self, files: dict[str, bytes]) -> None: ...

    def read_folder(self, folder: Path) -> None:
        paths = (folder / name for name in self.file_names)
        self.from_files({path.name: path.read_bytes() for path in paths if path.exists()})
