"""From a pretrained model's own files to those that `runtime.frozen` reads."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from nersmith.errors import NersmithError
from nersmith.runtime.frozen import FROZEN_GRAPH, FROZEN_PIECES, FROZEN_WINDOWS
from nersmith.training.frozen.graph import write_graph
from nersmith.training.frozen.layers import Bert, TorchBert
from nersmith.training.hub import CONFIG, SPLITTER, WEIGHTS, model_file
from nersmith.training.transformer.windows import SAMPLE, windowing

_KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
_PARTS = {
    "mix": "attention.output.dense",
    "norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "last": "output.LayerNorm",
}


@lru_cache(maxsize=1)  # for the folds of one command
def frozen_files(source: str, layers: tuple[int, ...], window: int) -> dict[str, bytes]:
    config_file, splitter_file, weights_file = (
        model_file(source, name, setting="paths.encoder") for name in (CONFIG, SPLITTER, WEIGHTS)
    )
    try:
        splitter = Tokenizer.from_buffer(splitter_file.read_bytes())
        bert = _read(json.loads(config_file.read_bytes()), weights_file, layers)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise NersmithError(
            f"{source} is not an encoder ({error}): it needs {CONFIG}, {SPLITTER} and {WEIGHTS}. "
            "`nersmith fetch --config accurate --output FOLDER` writes one."
        ) from error
    if window > len(bert.weights["places"]):
        raise NersmithError(
            f"The encoder takes {len(bert.weights['places'])} pieces. "
            "Lower components.ner.model.encoder_window."
        )
    pieces, windows = windowing(splitter, size=window, boxes=False)
    on_sample = TorchBert(bert, torch.device("cpu"))
    on_sample(np.array(splitter.encode(SAMPLE).ids[:window]))
    peaks = {name: values.abs().amax(dim=0).numpy() for name, values in on_sample.inputs.items()}
    return {FROZEN_GRAPH: write_graph(bert, peaks), FROZEN_PIECES: pieces, FROZEN_WINDOWS: windows}


def _read(config: dict, weights_file: Path, layers: Sequence[int]) -> Bert:
    is_plain = config.get("position_embedding_type", "absolute") == "absolute"
    if config["model_type"] not in _KINDS or config["hidden_act"] != "gelu" or not is_plain:
        raise NersmithError(
            f"The accurate model takes an encoder of the kinds {', '.join(_KINDS)}, and this is "
            f"{config['model_type']}. Name another, or use --config transformer."
        )
    if max(layers) > config["num_hidden_layers"]:
        raise NersmithError(
            f"The encoder has {config['num_hidden_layers']} layers. "
            "Lower components.ner.model.layers."
        )
    with safe_open(weights_file, framework="pt") as file:
        stored = {_plain_name(name): name for name in file.keys()}  # noqa: SIM118

        def read(name: str) -> np.ndarray:
            return file.get_tensor(stored[name]).float().numpy()

        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        weights = {
            "pieces": read("embeddings.word_embeddings.weight"),
            "places": read("embeddings.position_embeddings.weight")[first:]
            + read("embeddings.token_type_embeddings.weight")[0],
        }
        for term in ("weight", "bias"):
            weights[f"norm.{term}"] = read(f"embeddings.LayerNorm.{term}")
            for layer in range(max(layers)):
                prefix = f"encoder.layer.{layer}"
                weights |= {
                    f"{layer}.{ours}.{term}": read(f"{prefix}.{theirs}.{term}")
                    for ours, theirs in _PARTS.items()
                }
                weights[f"{layer}.attention.{term}"] = np.concatenate(
                    [read(f"{prefix}.attention.self.{n}.{term}") for n in ("query", "key", "value")]
                )
    return Bert(weights, config["num_attention_heads"], config["layer_norm_eps"], layers)


def _plain_name(name: str) -> str:
    """Without the model's prefix, and with today's names for a norm's terms."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
