"""A transformer as the encoder: windows of word pieces, and the exported network."""

import json
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from .boxes import SCALE
from .sessions import start_session
from .words import Batch, Words

GRAPH, PIECES, WINDOWS = "network.onnx", "pieces.json", "windows.json"
_MOST_PIECES = 16  # of one word; a longer one is a code or noise
_ITEM_END = "."  # what a transformer reads in place of a boundary within a text


@dataclass(frozen=True)
class Window:
    inputs: dict[str, np.ndarray]  # a row for each piece
    words: slice  # those that are read from this window
    firsts: np.ndarray  # the first piece of each of them
    end: int  # the piece after their last


class Windower:
    """Cuts a text of any length into overlapping windows. Each word is read from one of them."""

    def __init__(self, splitter: bytes, settings: bytes) -> None:
        self._splitter = Tokenizer.from_buffer(splitter)
        self._settings = json.loads(settings)
        self.needs_boxes: bool = self._settings["boxes"]

    def __call__(self, words: Words) -> list[Window]:
        if not len(words):
            return []
        # Word by word, so that no piece spans two; with its space, which some vocabularies keep.
        spaces = [True, *words.spaces[1:].tolist()]
        texts = [
            " " * space + (word or _ITEM_END)
            for space, word in zip(spaces, words.strings, strict=True)
        ]
        encoding = self._splitter.encode(texts, is_pretokenized=True, add_special_tokens=False)
        by_word: list[list[int]] = [[] for _ in texts]
        for piece, word in zip(encoding.ids, encoding.word_ids, strict=True):
            by_word[word or 0].append(piece)
        # SentencePiece puts a lone mark of a space before a word that has none.
        if (mark := self._settings.get("space_mark")) is not None:
            by_word = [
                pieces[1:] if not space and len(pieces) > 1 and pieces[0] == mark else pieces
                for space, pieces in zip(spaces, by_word, strict=True)
            ]
        by_word = [pieces[:_MOST_PIECES] or [self._settings["unknown"]] for pieces in by_word]
        sizes = np.array([len(pieces) for pieces in by_word])
        ids, edges = np.concatenate(by_word), np.append(0, sizes.cumsum())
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
                padding = ((len(before), len(after)), (0, 0))
                inputs["bbox"] = np.pad(boxes[start:end], padding).astype(np.int64)
                inputs["bbox"][len(before) + end - start :] = SCALE
            first, last = edges.searchsorted((done, until)).tolist()
            if first < last:
                places = np.minimum(edges[first : last + 1], end) - start + len(before)
                windows.append(Window(inputs, slice(first, last), places[:-1], int(places[-1])))
            done = until
        return windows


class TransformerEncoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._windower = Windower(files[PIECES], files[WINDOWS])
        self.needs_boxes = self._windower.needs_boxes
        self._session = start_session(files[GRAPH], threads=0)

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def tag_scores(self, batch: Batch) -> np.ndarray:
        """One window a call: in 8 bits, a result would depend on the others of its batch."""
        tags = self._session.get_outputs()[0].shape[-1]
        scores = np.zeros((len(batch.words), tags), dtype=np.float32)
        for rows in batch.rows:
            for window in self._windower(batch.words[rows]):
                inputs = {name: values[None] for name, values in window.inputs.items()}
                scores[rows][window.words] = self._session.run(None, inputs)[0][0, window.firsts]
        return scores
