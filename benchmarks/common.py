"""Reading, writing, training and scoring, as every benchmark does it."""

import json
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from measure import Cost, run_python

from nersmith.formats.loading import Loader
from nersmith.runtime.streaming import Tagger

type Gold = list[tuple[str, set[tuple[int, int, str]]]]
type Tag = Callable[[list[str]], object]


def read_gold(path: Path) -> Gold:
    documents, _ = Loader().load([path])
    return [(item.text, {*item.entities, *item.nested, *item.inexpressible}) for item in documents]


def exact_f1(gold: Gold, predictions: Iterable[set[tuple[int, int, str]]]) -> float:
    pairs = [(found, wanted) for found, (_, wanted) in zip(predictions, gold, strict=True)]
    right = sum(len(found & wanted) for found, wanted in pairs)
    return percent(2 * right / sum(len(found) + len(wanted) for found, wanted in pairs))


def write_gold(gold: Iterable[tuple[str, Iterable[tuple[int, int, str]]]], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for text, entities in gold:
            file.write(json.dumps({"text": text, "entities": sorted(entities)}) + "\n")
    return path


def command(name: str, *arguments: object, output: Path) -> Cost:
    words = (name, *map(str, arguments), "--output", output)
    return run_python("-m", "nersmith", *words, log=output.with_name(f"{output.name}.log"))


def metrics_on(data: Path, model: Path) -> dict[str, Any]:
    output = model.with_name(f"{model.name}-on-{data.stem}")
    command("evaluate", model, data, output=output)
    return json.loads((output / "metrics.json").read_text())


def percent(share: float) -> float:
    return round(100 * share, 2)


def words_a_second(
    loaders: Mapping[str, Callable[[], Tag]], texts: list[str], rounds: int
) -> dict[str, int]:
    """By the median CPU time. Each round is a new process, so that no cache has seen the texts."""
    seconds: dict[str, list[float]] = {name: [] for name in loaders}
    for _ in range(rounds):
        for name, load in loaders.items():
            with ProcessPoolExecutor(1) as fresh:
                seconds[name].append(fresh.submit(_seconds_to_tag, load, texts).result())
    words = count_words(texts)
    return {name: round(words / statistics.median(values)) for name, values in seconds.items()}


def _seconds_to_tag(load: Callable[[], Tag], texts: list[str]) -> float:
    tag = load()
    tag(["One short text first."])
    started = time.process_time()
    tag(texts)
    return time.process_time() - started


def with_pipe(model: Path) -> Tag:
    import spacy

    nlp = spacy.load(model)
    return lambda texts: sum(len(doc.ents) for doc in nlp.pipe(texts, batch_size=64))


def with_tag(model: Path) -> Tag:
    """What a wheel's `tag` runs."""
    tagger = Tagger.load(model)
    return lambda texts: sum(map(len, tagger.tag(texts)))


def count_words(texts: list[str]) -> int:
    """As spaCy's English tokenizer counts them, whichever pipeline is timed."""
    import spacy

    return sum(map(len, spacy.blank("en").tokenizer.pipe(texts)))
