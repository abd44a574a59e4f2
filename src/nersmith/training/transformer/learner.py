"""Fine-tune a transformer that spacy-transformers loads and saves.

Its own forward pass cannot hand on word boxes, and cuts windows in a way that a wheel could not
repeat without torch. So the torch module is called here, on the windows that ship.
"""

import hashlib
import inspect
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy.strings import StringStore
from spacy.vocab import Vocab
from spacy_transformers import TransformerModel
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Optimizer
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers.utils import logging

from nersmith.errors import NersmithError
from nersmith.runtime.encoder import GRAPH, PIECES
from nersmith.runtime.tokenizer import RuleTokenizer
from nersmith.runtime.transformer import WINDOWS, Window, Windower, lay_out
from nersmith.runtime.words import Words
from nersmith.training.learner import Learner, grown, in_rows, tag_loss
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import Target
from nersmith.training.transformer.export import export_graph
from nersmith.training.transformer.settings import TransformerSettings

_LOSS_ROW = 64
_PIECES_AT_ONCE = 4_096
# The channels that need smoothing are the same for any text, so none of the user's is used.
_SAMPLE = (
    "On 3 May, Dr. Okafor of St Mary's in Leeds gave 2.5 mg of warfarin (INR 1.8) for atrial "
    "fibrillation. @sam lol that new film was SO good!!! Total: $14.20 - see page 7, or call us."
)


class TransformerLearner(Learner):
    exports_quickly = False

    def __init__(self, settings: TransformerSettings, model: Any, labels: int) -> None:
        super().__init__(settings.threads)
        self._settings, self._model = settings, model
        self._encoder: Any = model.transformer.float().to(self.device)
        # Tuning the rows that a small corpus happens to use would part them from the others.
        self._encoder.get_input_embeddings().requires_grad_(False)
        self._output = grown(
            nn.Linear(self._encoder.config.hidden_size, 1, device=self.device), labels
        )
        self._windower = Windower(self._windowing_files())
        self.needs_boxes = self._windower.needs_boxes
        self._stepper: Stepper | None = None
        self._precision = _fast_precision(self.device) if settings.mixed_precision else None
        self._scaler = torch.GradScaler(self.device.type, enabled=self._precision == torch.float16)

    @classmethod
    def new(
        cls, settings: TransformerSettings, labels: int, *, with_boxes: bool
    ) -> TransformerLearner:
        logging.set_verbosity_error()  # of the pretraining head that is left behind
        logging.disable_progress_bar()
        model = TransformerModel(settings.name, get_doc_spans, {}, {})
        try:
            loaded = huggingface_from_pretrained(settings.name, {}, {"use_cache": False})
        except Exception as error:  # the hub client's and transformers' errors have no common base
            reason = str(error).strip().partition("\n")[0]
            raise NersmithError(
                f"The encoder '{settings.name}' cannot be loaded ({reason}) Check the name, or "
                "download it elsewhere and name its folder with --paths.encoder."
            ) from error
        model.attrs["set_transformer"](model, loaded)
        learner = cls(settings, model, labels)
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
    def from_bytes(
        cls, settings: TransformerSettings, labels: int, data: bytes
    ) -> TransformerLearner:
        logging.disable_progress_bar()
        saved = srsly.msgpack_loads(data)
        model = TransformerModel(settings.name, get_doc_spans, {}, {}).from_bytes(saved["encoder"])
        learner = cls(settings, model, labels)
        learner._output.load_state_dict(safetensors.torch.load(saved["output"]))
        return learner

    def to_bytes(self) -> bytes:
        output = {name: value.cpu() for name, value in self._output.state_dict().items()}
        return srsly.msgpack_dumps(
            {"encoder": self._model.to_bytes(), "output": safetensors.torch.save(output)}
        )

    def _windowing_files(self) -> dict[str, bytes]:
        tokenizer, config = self._model.tokenizer, self._encoder.config
        splitter = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        splitter.no_padding()
        splitter.no_truncation()
        longest = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 10**6))
        if self._settings.window > longest:
            raise NersmithError(
                f"The encoder takes {longest} pieces. Lower components.ner.model.window."
            )
        framed = splitter.encode("a")
        inner = [at for at, word in enumerate(framed.word_ids) if word is not None]
        settings = {
            "size": self._settings.window,
            "before": framed.ids[: inner[0]],
            "after": framed.ids[inner[-1] + 1 :],
            "unknown": tokenizer.unk_token_id or 0,
            "boxes": "bbox" in inspect.signature(self._encoder.forward).parameters,
        }
        return {PIECES: splitter.to_str().encode(), WINDOWS: json.dumps(settings).encode()}

    def export(self) -> dict[str, bytes]:
        vocab = Vocab()
        words = Words.of(RuleTokenizer(vocab)(_SAMPLE))
        corners = np.arange(len(words.orths))[:, None] * [10, 5, 10, 5] + [0, 0, 30, 10]
        samples = [
            {name: torch.from_numpy(values[None]) for name, values in window.inputs.items()}
            for window in self._windower(replace(words, boxes=corners), vocab.strings)
        ]
        graph = export_graph(self._encoder, self._output, samples, quantise=self._settings.quantise)
        return {**self._windower.files, GRAPH: graph}

    def grow_to(self, labels: int) -> None:
        self._output, self._stepper = grown(self._output, labels), None

    def backpropagate(
        self, targets: list[Target], allowed: np.ndarray, strings: StringStore, dropout: float
    ) -> float:
        windows = [window for target in targets for window in self._windower(target.words, strings)]
        if not windows:
            return 0.0
        is_word = in_rows(
            [np.ones(len(target.weights), dtype=bool) for target in targets], False, _LOSS_ROW
        )
        self._encoder.train()
        with self.threads():
            states = nn.functional.dropout(torch.cat(self._states(windows)), dropout)
            scores = torch.full(
                (*is_word.shape, self._output.out_features), -1e4, device=self.device
            )
            scores[:, :, 0] = 0  # a boundary is outside
            scores[torch.from_numpy(is_word).to(self.device)] = self._output(states)
            loss, objective = tag_loss(scores, targets, allowed)
            self._scaler.scale(objective).backward()
        return loss

    def step(self, settings: Optimizer, rate_share: float) -> None:
        if self._stepper is None:
            groups = [
                (self._encoder.parameters(), 1.0),
                (self._output.parameters(), self._settings.output_learn_scale),
            ]
            self._stepper = Stepper(groups, self._scaler)
        with self.threads():
            self._stepper.step(settings, rate_share)

    @torch.no_grad()
    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        by_text = {id(words): self._windower(words, strings) for words in batch}
        self._encoder.eval()
        with self.threads():
            states = iter(
                self._states([window for listed in by_text.values() for window in listed])
            )

            def scores_of(words: Words) -> list[np.ndarray]:
                return [self._output(next(states)).cpu().numpy() for _ in by_text[id(words)]]

            return lay_out(batch, scores_of, self._output.out_features)

    def _states(self, windows: list[Window]) -> list[Tensor]:
        """For each window, its words' states. Windows of like length run together."""
        lengths = [len(window.inputs["input_ids"]) for window in windows]
        waiting = sorted(range(len(windows)), key=lengths.__getitem__)
        states: dict[int, Tensor] = {}
        with torch.autocast(self.device.type, self._precision, enabled=self._precision is not None):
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


def _fast_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that the hardware computes in, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    is_native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if is_native else None
