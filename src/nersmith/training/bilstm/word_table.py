"""The pretrained tables of word pieces: the input embeddings of transformers, and no more."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel

from nersmith.errors import NersmithError
from nersmith.runtime.pieces import PieceTables
from nersmith.training.hub import SPLITTER, WEIGHTS, model_file

SETTING = "paths.word_table"
_TENSOR = "word_embeddings.weight"
_ROWS_FOR_DIRECTIONS = 16_000


@dataclass(frozen=True)
class WordTable:
    splitter: Tokenizer
    rows: np.ndarray

    def reduced(self, width: int) -> np.ndarray:
        """The first principal components, scaled so that a cell has variance 1 on average."""
        if width > self.rows.shape[1]:
            raise NersmithError(
                f"table_width is {width}, but the word table is only {self.rows.shape[1]} wide. "
                "Lower components.ner.model.table_width."
            )
        sample = self.rows[:: max(1, len(self.rows) // _ROWS_FOR_DIRECTIONS)]
        centred = sample - sample.mean(axis=0)
        directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
        reduced = self.rows @ directions.copy()
        reduced -= reduced.mean(axis=0)
        return reduced / reduced.std()


@lru_cache(maxsize=1)  # for the folds of one command
def reduced_tables(sources: tuple[str, ...], width: int) -> tuple[PieceTables, str | None]:
    """The tables as a model keeps them, and a hash of the originals if there are any."""
    splitters, rows, digest = [], [np.zeros((0, width), dtype=np.float32)], hashlib.sha256()
    for table in load_word_tables(sources):
        splitters.append(table.splitter.to_str().encode())
        rows.append(table.reduced(width))
        digest.update(table.rows.data)
    # Rounded as they will be saved, so that a reloaded model goes on with the same numbers.
    rounded = torch.from_numpy(np.concatenate(rows)).half().float().numpy()
    return PieceTables(b"\n".join(splitters), rounded), digest.hexdigest() if splitters else None


def save_word_tables(tables: Iterable[WordTable], folder: Path) -> None:
    """Each in a numbered subfolder."""
    for number, table in enumerate(tables, 1):
        (part := folder / str(number)).mkdir(parents=True)
        table.splitter.save(str(part / SPLITTER), pretty=False)
        save_file({_TENSOR: table.rows}, part / WEIGHTS)


def load_word_tables(sources: Sequence[str]) -> Iterator[WordTable]:
    """Each source is a model on the Hugging Face hub as NAME or NAME@REVISION, a folder with a
    model, or one that `save_word_tables` wrote.
    """
    for source in sources:
        if not Path(source).is_dir():
            yield _load(
                source, *(model_file(source, name, setting=SETTING) for name in (SPLITTER, WEIGHTS))
            )
            continue
        for folder in _numbered(Path(source)) or [Path(source)]:
            yield _load(source, folder / SPLITTER, folder / WEIGHTS)


def _numbered(folder: Path) -> list[Path]:
    """The subfolders 1, 2 and so on."""
    return list(takewhile(Path.is_dir, (folder / str(number) for number in count(1))))


def _load(source: str, splitter_file: Path, weights_file: Path) -> WordTable:
    try:
        splitter = Tokenizer.from_buffer(splitter_file.read_bytes())
        with safe_open(weights_file, framework="pt") as weights:
            name = next(name for name in weights.keys() if name.endswith(_TENSOR))  # noqa: SIM118
            rows = weights.get_tensor(name).float().numpy()
    except (OSError, ValueError, SafetensorError, StopIteration) as error:
        raise NersmithError(
            f"{source} is not a word table: it needs {SPLITTER}, and {WEIGHTS} with a tensor "
            f"*{_TENSOR}. `nersmith fetch --output FOLDER` writes one."
        ) from error
    splitter.no_padding()
    splitter.no_truncation()
    if isinstance(splitter.pre_tokenizer, ByteLevel):  # its whole words begin with a space
        splitter.pre_tokenizer.add_prefix_space = True
    if len(rows) < (size := splitter.get_vocab_size()):
        raise NersmithError(
            f"{source} has {size:,} word pieces but {len(rows):,} rows. "
            f"Take {SPLITTER} and {WEIGHTS} from the same model."
        )
    return WordTable(splitter, rows[:size])
