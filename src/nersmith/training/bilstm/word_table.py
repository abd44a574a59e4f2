"""The pretrained table of word pieces: the input embeddings of a transformer, and no more."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from nersmith.errors import NersmithError
from nersmith.files import replacing

DEFAULT_TABLE = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
SETTING = "paths.word_table"
_SPLITTER, _WEIGHTS = "tokenizer.json", "model.safetensors"
_TENSOR = "word_embeddings.weight"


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
        centred = self.rows - self.rows.mean(axis=0)
        directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
        reduced = centred @ directions
        return reduced / reduced.std()

    def save(self, folder: Path) -> None:
        if folder.is_dir() and {path.name for path in folder.iterdir()} - {_SPLITTER, _WEIGHTS}:
            raise NersmithError(f"{folder} holds other files. Name a new folder.")
        with replacing(folder) as draft:
            draft.mkdir()
            self.splitter.save(str(draft / _SPLITTER), pretty=False)
            save_file({_TENSOR: self.rows}, draft / _WEIGHTS)


def load_word_table(source: str) -> WordTable:
    """`source` is a folder, or a model on the Hugging Face hub as NAME or NAME@REVISION."""
    if Path(source).is_dir():
        splitter_file, weights_file = Path(source, _SPLITTER), Path(source, _WEIGHTS)
    else:
        splitter_file, weights_file = (_download(source, name) for name in (_SPLITTER, _WEIGHTS))
    try:
        splitter = Tokenizer.from_buffer(splitter_file.read_bytes())
        with safe_open(weights_file, framework="pt") as weights:
            name = next(name for name in weights.keys() if name.endswith(_TENSOR))  # noqa: SIM118
            rows = weights.get_tensor(name).float().numpy()
    except (OSError, ValueError, SafetensorError, StopIteration) as error:
        raise NersmithError(
            f"{source} is not a word table: it needs {_SPLITTER}, and {_WEIGHTS} with a tensor "
            f"*{_TENSOR}. `nersmith fetch --output FOLDER` writes one."
        ) from error
    splitter.no_padding()
    splitter.no_truncation()
    return WordTable(splitter, rows)


def _download(source: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download

    name, _, revision = source.partition("@")
    try:
        return Path(hf_hub_download(name, filename, revision=revision or None))
    except Exception as error:  # the hub client's errors have no common base
        raise NersmithError(
            f"The word table '{source}' is not a folder here, and downloading it failed "
            f"({type(error).__name__}). Either:\n"
            "  - run `nersmith fetch --output word-table` on a machine with a network, carry that "
            f"folder here and add `--{SETTING} word-table`; or\n"
            f"  - train without a table, less accurately, with `--{SETTING} null`.\n"
            "For the workflow, set word_table in configs/config.cfg to the folder, or to null."
        ) from error
