"""A transformer as the encoder: windows of word pieces, and the exported network."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.strings import StringStore
from tokenizers import Tokenizer

from .encoder import GRAPH, PIECES, start_session
from .layout import SCALE
from .words import Words

WINDOWS = "windows.json"
_MOST_PIECES = 16  # of one word; a longer one is a code or noise


@dataclass(frozen=True)
class Window:
    inputs: dict[str, np.ndarray]  # a row for each piece
    firsts: np.ndarray  # the first piece of each word that is read from this window


class Windower:
    """Cuts a text of any length into overlapping windows. Each word is read from one of them."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = {name: files[name] for name in (PIECES, WINDOWS)}
        self._splitter = Tokenizer.from_buffer(files[PIECES])
        self._settings = json.loads(files[WINDOWS])
        self.needs_boxes: bool = self._settings["boxes"]

    def __call__(self, words: Words, strings: StringStore) -> list[Window]:
        if not len(words.orths):
            return []
        # Word by word, so that no piece spans two; with its space, which some vocabularies keep.
        spaces = [True, *words.spaces[:-1].tolist()]
        texts = [
            " " * space + strings[orth]
            for space, orth in zip(spaces, words.orths.tolist(), strict=True)
        ]
        encoding = self._splitter.encode(texts, is_pretokenized=True, add_special_tokens=False)
        by_word: list[list[int]] = [[] for _ in texts]
        for piece, word in zip(encoding.ids, encoding.word_ids, strict=True):
            by_word[word or 0].append(piece)
        by_word = [pieces[:_MOST_PIECES] or [self._settings["unknown"]] for pieces in by_word]
        sizes = np.array([len(pieces) for pieces in by_word])
        ids, firsts = np.concatenate(by_word), sizes.cumsum() - sizes
        boxes = (
            words.boxes.repeat(sizes, axis=0)
            if self.needs_boxes and words.boxes is not None
            else None
        )

        before, after = self._settings["before"], self._settings["after"]
        room = self._settings["size"] - len(before) - len(after)
        context = room // 8
        windows, done = [], 0
        while done < len(ids):
            start = max(0, min(done - context, len(ids) - room))
            end = min(len(ids), start + room)
            until = end if end == len(ids) else end - context
            inputs = {"input_ids": np.array([*before, *ids[start:end], *after], dtype=np.int64)}
            if boxes is not None:
                edges = ((len(before), len(after)), (0, 0))
                inputs["bbox"] = np.pad(boxes[start:end], edges).astype(np.int64)
                inputs["bbox"][len(before) + end - start :] = SCALE
            read = firsts[slice(*firsts.searchsorted((done, until)))]
            windows.append(Window(inputs, read - start + len(before)))
            done = until
        return windows


def lay_out(
    batch: Sequence[Words], scores_of: Callable[[Words], list[np.ndarray]], tags: int
) -> np.ndarray:
    """The texts' scores end to end, with a row for the boundary around each."""
    boundary = np.zeros((1, tags), dtype=np.float32)
    return np.concatenate(
        [boundary, *(rows for words in batch for rows in (*scores_of(words), boundary))]
    )


class TransformerEncoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._windower = Windower(files)
        self.needs_boxes = self._windower.needs_boxes
        self._session = start_session(files[GRAPH], threads=0)

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        def scores_of(words: Words) -> list[np.ndarray]:
            return list(map(self._run, self._windower(words, strings)))

        return lay_out(batch, scores_of, self._session.get_outputs()[0].shape[-1])

    def _run(self, window: Window) -> np.ndarray:
        """One window a call: in 8 bits, a result would depend on the others of its batch."""
        inputs = {name: values[None] for name, values in window.inputs.items()}
        return self._session.run(None, inputs)[0][0, window.firsts]
