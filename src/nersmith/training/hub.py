"""The one use of the network: files of a pretrained model, from the Hugging Face hub."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nersmith.errors import NersmithError

SPLITTER, WEIGHTS, CONFIG = "tokenizer.json", "model.safetensors", "config.json"
DEFAULT = "default"  # in a config: whichever suits the language
ENCODER_FOLDER = "encoder"  # within a folder that `fetch` wrote

_MINI_LM = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_ROBERTA = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"
_MULTILINGUAL_BERT = (
    "google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8"
)
_XLM_ROBERTA = "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
_CHINESE_BERT = "google-bert/bert-base-chinese@8f23c25b06e129b6c986331a13d8d025a92cf0ea"
_TABLES = {"en": (_MINI_LM, _ROBERTA), "zh": (_MULTILINGUAL_BERT, _CHINESE_BERT)}
_OTHER_TABLES = (_MULTILINGUAL_BERT, _XLM_ROBERTA)
_ENCODERS = {"en": _ROBERTA, "zh": _CHINESE_BERT}


def tables_for(setting: str | Sequence[str] | None, lang: str) -> tuple[str, ...]:
    if setting == DEFAULT:
        return _TABLES.get(lang, _OTHER_TABLES)
    return (setting,) if isinstance(setting, str) else tuple(setting or ())


def encoder_for(setting: str, lang: str) -> str:
    if setting == DEFAULT:
        return _ENCODERS.get(lang, _XLM_ROBERTA)
    fetched = Path(setting, ENCODER_FOLDER)
    return str(fetched) if (fetched / CONFIG).is_file() else setting


def name_and_revision(source: str) -> tuple[str, str | None]:
    """Of NAME@REVISION. A folder's name may hold an @ too."""
    name, _, revision = (source, "", "") if Path(source).is_dir() else source.partition("@")
    return name, revision or None


def model_file(source: str, filename: str, *, setting: str) -> Path:
    """`source` is a folder, NAME or NAME@REVISION, and `setting` is where the config names it."""
    if Path(source).is_dir():
        return Path(source, filename)
    from huggingface_hub import hf_hub_download

    name, revision = name_and_revision(source)
    try:
        return Path(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # the hub client's errors have no common base
        raise download_failed(source, type(error).__name__, setting) from error


def encoder_files(source: str) -> list[Path]:
    """All that transformers, or we, read of a model."""
    files = [
        model_file(source, name, setting="paths.encoder") for name in (CONFIG, SPLITTER, WEIGHTS)
    ]
    with suppress(NersmithError):  # not every model has it
        files.append(model_file(source, "tokenizer_config.json", setting="paths.encoder"))
    return [file for file in files if file.is_file()]


def download_failed(source: str, reason: str, setting: str) -> NersmithError:
    unpinned, revision = name_and_revision(source)
    pairs = [*_TABLES.values(), _OTHER_TABLES] if setting.endswith("table") else []
    for pair in (pair for pair in pairs if source in pair):  # so that the other table is kept
        unpinned = f"'{json.dumps([name_and_revision(one)[0] for one in pair])}'"
    remedies = [
        "Without a network, run `nersmith fetch` on a machine that has one, and carry its folder "
        "here.",
        *[f"If your mirror has only the main branch, add `--{setting} {unpinned}`."]
        * bool(revision),
        *[f"To train without word tables, less accurately, add `--{setting} null`."]
        * setting.endswith("table"),
        f"For the workflow, set {setting} in the config.",
    ]
    return NersmithError(
        f"'{source}' is not a folder here, and downloading it failed ({reason}).\n"
        + "\n".join(f"  - {remedy}" for remedy in remedies)
    )
