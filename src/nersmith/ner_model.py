"""The calls of Simple Transformers' NERModel, over nersmith."""

import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import regex
import srsly
from spacy.language import Language

from nersmith import api
from nersmith.data.documents import Document, Entity
from nersmith.data.records import Record
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import compare
from nersmith.evaluation.scores import score
from nersmith.files import replacing
from nersmith.formats.options import ReadOptions
from nersmith.formats.reading import read_records
from nersmith.formats.schemas.sentences import lay_out
from nersmith.keywords import naming_keywords
from nersmith.model.folder import BEST, load_pipeline
from nersmith.model.meta import Provenance, record
from nersmith.runtime.boxes import SCALE, make_page
from nersmith.runtime.predictions import Page, Prediction, by_depth
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.token_rules import UNSPACED_SCRIPTS, any_of
from nersmith.steps.console import Console

_SETTINGS = {
    "learning_rate": "training.optimizer.learn_rate",
    "manual_seed": "system.seed",
    "num_train_epochs": "training.max_steps.passes",
}
_ALWAYS_ON = ("evaluate_during_training", "reprocess_input_data")
_OTHER_SETTINGS = ("labels_list", "output_dir", "overwrite_output_dir", "silent")
_CHARACTER = any_of(*UNSPACED_SCRIPTS)
# Text in a script without spaces has a word a character.
_WORD = regex.compile(rf"(?={_CHARACTER})\X|(?:(?!{_CHARACTER})\S)+")

type Words = list[tuple[int, int]]


class NERModel:
    """`model_type` is "fast", "accurate", "layoutlm", or any other name for a transformer.

    `model_name` is the encoder, on the hub or in a folder, or the output of an earlier training.
    """

    def __init__(
        self,
        model_type: str = "fast",
        model_name: str | os.PathLike[str] | None = None,
        labels: Sequence[str] | None = None,
        args: Mapping[str, Any] | None = None,
        use_cuda: bool = False,
        cuda_device: int = -1,
        **others: Any,
    ) -> None:
        self.args = _checked(args, others)
        self._labels = list(labels or self.args.get("labels_list") or ())
        self._gpu_id = max(0, cuda_device) if use_cuda else -1
        self._config = {"fast": "fast", "accurate": "accurate", "layoutlm": "layout"}.get(
            model_type, "transformer"
        )
        self._encoder = model_name and os.fspath(model_name)
        self.nlp: Language | None = None
        for folder in (Path(model_name, BEST), Path(model_name)) if model_name else ():
            if self.nlp is None and (folder / "meta.json").is_file():
                self.nlp, self._encoder = load_pipeline(folder), None
                self._labels = self._labels or Provenance.of(self.nlp.meta).tags

    @naming_keywords
    def train_model(
        self,
        train_data: Any,
        output_dir: str | os.PathLike[str] | None = None,
        show_running_loss: bool = True,
        args: Mapping[str, Any] | None = None,
        eval_data: Any = None,
        verbose: bool = False,
        **others: Any,
    ) -> tuple[int, dict[str, list[float]]]:
        """Return the number of steps, and the loss and dev F1 along the way."""
        self.args |= _checked(args, others)
        output = Path(output_dir or self.args.get("output_dir", "outputs"))
        if (output / BEST).exists() and not self.args.get("overwrite_output_dir"):
            raise NersmithError(
                f"{output} holds a model. Set overwrite_output_dir, or name another."
            )
        self._labels, given = self._labels or _tags_in(train_data), self._labels
        docs = api.read(train_data)
        listed = {_label(tag) for tag in given} - {"O"}
        if listed and (unlisted := {span.label_ for doc in docs for span in doc.ents} - listed):
            raise NersmithError(
                f"The data has {', '.join(sorted(unlisted))}, which `labels` lacks."
            )
        overrides = {
            setting: self.args[name] for name, setting in _SETTINGS.items() if name in self.args
        }
        if "num_train_epochs" in self.args:
            overrides |= {"training.max_steps.least": 1, "training.max_steps.most": 2**31}
        if self._encoder:
            overrides["paths.word_table" if self._config == "fast" else "paths.encoder"] = (
                self._encoder
            )
        overrides["initialize.components.ner.labels"] = sorted(listed)
        self.nlp = api.train(
            docs,
            output,
            dev=eval_data,
            config=None if self.nlp else self._config,
            base=self.nlp,
            gpu_id=self._gpu_id,
            overrides=overrides,
            verbose=verbose and show_running_loss and not self.args.get("silent"),
        )
        record(self.nlp.meta, tags=self._labels)
        with replacing(output / BEST / "meta.json") as draft:
            srsly.write_json(draft, self.nlp.meta)
        history = Provenance.of(self.nlp.meta).history
        names = {"global_step": "step", "train_loss": "loss", "f1_score": "dev_f"}
        return history[-1].step, {
            name: [getattr(row, key) for row in history] for name, key in names.items()
        }

    @naming_keywords
    def eval_model(
        self, eval_data: Any, *, verbose: bool = False, silent: bool = False, **others: Any
    ) -> tuple[dict[str, float], list[list[float | None]], list[list[str]]]:
        """The scores, then for each sentence its words' probabilities, then their tags."""
        _checked(None, others)
        records = _sentences(eval_data)
        documents = [
            Document(
                record.text,
                [Entity(s.start, s.end, s.label) for s in record.spans],
                partial_labels=record.partial_labels,
                boxes=record.boxes,
            )
            for record in records
        ]
        words = [record.words for record in records]
        found = self._find([document.page for document in documents], words)
        in_characters = (
            [one._replace(start=edges[one.start][0], end=edges[one.end - 1][1]) for one in listed]
            for listed, edges in zip(found, words, strict=True)
        )
        scores = score(list(map(compare, documents, in_characters, strict=False)))
        results = {
            "precision": scores["ents_p"],
            "recall": scores["ents_r"],
            "f1_score": scores["ents_f"],
        }
        if verbose and not (silent or self.args.get("silent")):
            Console().note(str(results))
        tagged = [self._tag(listed, len(edges)) for listed, edges in zip(found, words, strict=True)]
        return results, [chances for _, chances in tagged], [tags for tags, _ in tagged]

    @naming_keywords
    def predict(
        self, to_predict: Sequence[Any], split_on_space: bool = True
    ) -> tuple[list[list[dict[str, str]]], list[list[dict[str, float | None]]]]:
        """For each input a {word: tag} for each word; then the same with the entities' scores.

        For a model with boxes, an input is the text or words, then the lists x0, y0, x1 and y1.
        """
        if isinstance(to_predict, str):
            raise NersmithError("predict takes a list of texts. Put the text in a list.")
        sentences, pages, edges = [], [], []
        for item in to_predict:
            has_boxes = (
                not isinstance(item, str) and len(item) == 5 and not isinstance(item[1], str)
            )
            text = item[0] if has_boxes else item
            if isinstance(text, str) != split_on_space:
                raise NersmithError("Give texts, or else lists of words and split_on_space=False.")
            if has_boxes:
                words = text.split() if split_on_space else list(map(str, text))
                pages.append(make_page(words, list(zip(*item[1:], strict=True)), (SCALE, SCALE)))
                starts = [box[0] for box in pages[-1].boxes]
            elif split_on_space:
                matches = list(_WORD.finditer(text))
                words, starts = [one[0] for one in matches], [one.start() for one in matches]
                pages.append(Page(text))
            else:
                joined, starts = lay_out(words := list(map(str, text)), None)
                pages.append(Page(joined))
            sentences.append(words)
            edges.append([(at, at + len(word)) for at, word in zip(starts, words, strict=False)])
        found = self._find(pages, edges)
        tagged = [
            self._tag(listed, len(words)) for listed, words in zip(found, sentences, strict=True)
        ]
        tags, chances = (
            [
                [{word: value} for word, value in zip(words, row[side], strict=True)]
                for words, row in zip(sentences, tagged, strict=True)
            ]
            for side in (0, 1)
        )
        return tags, chances

    def _trained(self) -> Language:
        if self.nlp is None:
            raise NersmithError("The model is not trained yet. Call train_model first.")
        return self.nlp

    def _find(self, pages: list[Page], words: list[Words]) -> list[list[Prediction]]:
        """The entities, counted in the caller's words. A word belongs to the first in it."""
        results = []
        for listed, edges in zip(Tagger.of(self._trained()).predictions(pages), words, strict=True):
            starts, found, free = [start for start, _ in edges], [], 0
            for one in by_depth(listed)[0]:
                first, last = (
                    max(free, bisect_right(starts, one.start) - 1),
                    bisect_right(starts, one.end - 1),
                )
                if first < last:
                    found.append(one._replace(start=first, end=last))
                    free = last
            results.append(found)
        return results

    def _tag(self, found: list[Prediction], length: int) -> tuple[list[Any], list[Any]]:
        """In the scheme of the model's own tags."""
        used = {tag[0] for tag in self._labels if tag != _label(tag)}
        single, begin, inside, end = (
            next((f"{part}-" for part in choices if part in (used if self._labels else "BI")), "")
            for choices in ("SUBI", "BI", "IB", "ELIB")
        )
        tags: list[str] = ["O"] * length
        chances: list[float | None] = [None] * length
        for first, last, label, chance, *_ in found:
            prefixes = (
                [single] if last - first == 1 else [begin, *[inside] * (last - first - 2), end]
            )
            tags[first:last] = [prefix + label for prefix in prefixes]
            chances[first:last] = [chance] * (last - first)
        return tags, chances


def _checked(args: Any, others: Mapping[str, Any]) -> dict[str, Any]:
    if args is not None and not isinstance(args, Mapping):
        raise NersmithError("Give `args` as a dict of the settings that you change.")
    honoured = [*_SETTINGS, *_OTHER_SETTINGS, *_ALWAYS_ON]
    if refused := [*others, *(name for name in args or () if name not in honoured)]:
        raise NersmithError(
            f"nersmith ignores no setting, and cannot honour {', '.join(refused)}. "
            f"`args` may have {', '.join(honoured)}."
        )
    for name in _ALWAYS_ON:
        if not (args or {}).get(name, True):
            raise NersmithError(f"nersmith always does as if {name} were True. Leave it out.")
    return dict(args or {})


def _sentences(data: Any) -> list[Record]:
    source = Path(data) if isinstance(data, str | os.PathLike) else data
    records = read_records(source, ReadOptions(by_sentence=True))
    if not all(record.words for record in records):
        raise NersmithError("NERModel takes a tag for each word. For offsets, use nersmith.train.")
    return records


def _tags_in(data: Any) -> list[str]:
    return sorted({tag for record in _sentences(data) for tag in record.tags})


def _label(tag: str) -> str:
    return tag[2:] if tag[:2] in ("B-", "I-", "E-", "S-", "L-", "U-") else tag
