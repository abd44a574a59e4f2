"""Fine-tune a transformer that spacy-transformers loads and saves.

Its own forward pass cannot hand on word boxes, and cuts windows in a way that a wheel could not
repeat without torch. So the torch module is called here, on the windows that ship.
"""

import hashlib
import inspect
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy_transformers import TransformerModel
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Optimizer
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers.utils import logging

from nersmith.errors import NersmithError
from nersmith.runtime.predictions import Page
from nersmith.runtime.splitting import Splitter
from nersmith.runtime.transformer import (
    GRAPH,
    PIECES,
    WINDOWS,
    TransformerEncoder,
    Window,
    Windower,
)
from nersmith.runtime.words import Batch
from nersmith.training.device import fast_precision
from nersmith.training.hub import download_failed, encoder_for, name_and_revision
from nersmith.training.learner import Learner, tag_loss
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import Target, in_rows
from nersmith.training.transformer.export import export_graph
from nersmith.training.transformer.settings import TransformerSettings
from nersmith.training.transformer.windows import SAMPLE, windowing

_LOSS_ROW = 64
_PIECES_AT_ONCE = 4_096


class TransformerLearner(Learner):
    exports_quickly = False

    def __init__(self, settings: TransformerSettings, model: Any, tags: int) -> None:
        super().__init__(settings.threads)
        self._settings, self._model = settings, model
        self._encoder: Any = model.transformer.float().to(self.device)
        # Tuning the rows that a small corpus happens to use would part them from the others.
        self._encoder.get_input_embeddings().requires_grad_(False)
        self.output = nn.Linear(self._encoder.config.hidden_size, tags, device=self.device)
        self._files = self._windowing_files()
        self._windower = Windower(self._files[PIECES], self._files[WINDOWS])
        self.needs_boxes = self._windower.needs_boxes
        self._precision = fast_precision(self.device) if settings.mixed_precision else None
        self._scaler = torch.GradScaler(self.device.type, enabled=self._precision == torch.float16)

    @classmethod
    def new(
        cls, settings: TransformerSettings, lang: str, *, with_boxes: bool
    ) -> TransformerLearner:
        logging.set_verbosity_error()  # of the pretraining head that is left behind
        logging.disable_progress_bar()
        model = TransformerModel(settings.name, get_doc_spans, {}, {})
        source = encoder_for(settings.name, lang)
        name, revision = name_and_revision(source)
        pinned = {"revision": revision} if revision else {}
        try:
            loaded = huggingface_from_pretrained(name, pinned, pinned | {"use_cache": False})
        except Exception as error:  # the hub client's and transformers' errors have no common base
            reason = str(error).strip().partition("\n")[0]
            if Path(name).is_dir():
                raise NersmithError(
                    f"The encoder in {name} cannot be loaded ({reason})."
                ) from error
            raise download_failed(source, reason, "paths.encoder") from error
        model.attrs["set_transformer"](model, loaded)
        learner = cls(settings, model, 1)
        if learner.needs_boxes and not with_boxes:
            raise NersmithError(
                f"{settings.name} needs word boxes. Add them, or use --config transformer."
            )
        if with_boxes and not learner.needs_boxes:
            raise NersmithError(
                f"{settings.name} cannot use the data's word boxes. Use --config layout."
            )
        table = learner._encoder.get_input_embeddings().weight.cpu().numpy()
        learner.pretrained_sha256 = hashlib.sha256(table.data).hexdigest()
        return learner

    @classmethod
    def from_bytes(cls, settings: TransformerSettings, data: bytes) -> TransformerLearner:
        logging.disable_progress_bar()
        saved = srsly.msgpack_loads(data)
        model = TransformerModel(settings.name, get_doc_spans, {}, {}).from_bytes(saved["encoder"])
        output = safetensors.torch.load(saved["output"])
        learner = cls(settings, model, len(output["bias"]))
        learner.output.load_state_dict(output)
        return learner

    def to_bytes(self) -> bytes:
        output = {name: value.cpu() for name, value in self.output.state_dict().items()}
        return srsly.msgpack_dumps(
            {"encoder": self._model.to_bytes(), "output": safetensors.torch.save(output)}
        )

    def _windowing_files(self) -> dict[str, bytes]:
        tokenizer, config = self._model.tokenizer, self._encoder.config
        splitter = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        longest = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 10**6))
        if self._settings.window > longest:
            raise NersmithError(
                f"The encoder takes {longest} pieces. Lower components.ner.model.window."
            )
        boxes = "bbox" in inspect.signature(self._encoder.forward).parameters
        files = windowing(splitter, size=self._settings.window, boxes=boxes)
        return dict(zip((PIECES, WINDOWS), files, strict=True))

    def export(self) -> TransformerEncoder:
        words = Splitter()([Page(SAMPLE)]).words[1:-1]
        corners = np.arange(len(words))[:, None] * [10, 5, 10, 5] + [0, 0, 30, 10]
        samples = [
            {name: torch.from_numpy(values[None]) for name, values in window.inputs.items()}
            for window in self._windower(replace(words, boxes=corners))
        ]
        graph = export_graph(self._encoder, self.output, samples, quantise=self._settings.quantise)
        return TransformerEncoder({**self._files, GRAPH: graph})

    def backpropagate(
        self, target: Target, edges: list[int], allowed: np.ndarray, dropout: float
    ) -> float:
        batch = Batch(target.words, edges)
        self._encoder.train()
        with self.threads():
            if (scores := self._scores(batch, dropout)) is None:
                return 0.0
            padding = in_rows(target.weights, _LOSS_ROW).shape[0] * _LOSS_ROW - len(scores)
            rows = nn.functional.pad(scores, (0, 0, 0, padding)).unflatten(0, (-1, _LOSS_ROW))
            loss, objective = tag_loss(rows, target, allowed)
            self._scaler.scale(objective).backward()
        return loss

    def step(self, settings: Optimizer, rate_share: float) -> None:
        if self._stepper is None:
            groups = [
                (self._encoder.parameters(), 1.0),
                (self.output.parameters(), self._settings.output_learn_scale),
            ]
            self._stepper = Stepper(groups, self._scaler)
        with self.threads():
            self._stepper.step(settings, rate_share)

    @torch.no_grad()
    def tag_scores(self, batch: Batch) -> np.ndarray:
        self._encoder.eval()
        with self.threads():
            scores = self._scores(batch, 0)
        if scores is None:
            return np.zeros((len(batch.words), self.output.out_features), dtype=np.float32)
        return scores.cpu().numpy()

    def _scores(self, batch: Batch, dropout: float) -> Tensor | None:
        """Words x tags, with zeros for the boundaries between texts. None if all are empty."""
        windows = [window for rows in batch.rows for window in self._windower(batch.words[rows])]
        if not windows:
            return None
        states = nn.functional.dropout(torch.cat(self._states(windows)), dropout)
        rows = torch.from_numpy(np.delete(np.arange(len(batch.words)), batch.edges))
        scores = torch.zeros(len(batch.words), self.output.out_features, device=self.device)
        return scores.index_copy(0, rows.to(self.device), self.output(states))

    def _states(self, windows: list[Window]) -> list[Tensor]:
        """For each window, its words' states. Windows of like length run together."""
        lengths = [len(window.inputs["input_ids"]) for window in windows]
        waiting = sorted(range(len(windows)), key=lengths.__getitem__)
        states: dict[int, Tensor] = {}
        with (
            torch.autocast(self.device.type, self._precision) if self._precision else nullcontext()
        ):
            while waiting:
                group = [waiting.pop()]
                longest = lengths[group[0]]
                while (
                    waiting
                    and lengths[waiting[-1]] > 0.6 * longest
                    and len(group) * longest < _PIECES_AT_ONCE
                ):
                    group.append(waiting.pop())
                rows = [
                    {**windows[at].inputs, "attention_mask": np.ones(lengths[at], np.int64)}
                    for at in group
                ]
                inputs = {
                    name: pad_sequence(
                        [torch.from_numpy(row[name]) for row in rows], batch_first=True
                    ).to(self.device)
                    for name in rows[0]
                }
                hidden = self._encoder(**inputs).last_hidden_state.float()
                states.update(
                    (at, row[windows[at].firsts]) for at, row in zip(group, hidden, strict=True)
                )
        return [states[at] for at in range(len(windows))]
