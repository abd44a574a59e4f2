"""Refuse settings, in a way that plain `spacy train` reports without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacy.language import DEFAULT_CONFIG, Language
from thinc.api import Config, ConfigValidationError

from nersmith.errors import NersmithError
from nersmith.training.optimizer import check_optimizer


@contextmanager
def as_config_error() -> Iterator[None]:
    try:
        yield
    except NersmithError as error:
        raise ConfigValidationError(title="Cannot train", desc=str(error)) from error


def refuse_unknown_settings(config: Config) -> None:
    """spaCy passes over a misspelt name in these sections."""
    for section in ("training", "initialize", "nlp"):
        known = DEFAULT_CONFIG[section]
        if unknown := sorted(config.get(section, {}).keys() - known.keys()):
            raise NersmithError(
                f"{section}.{unknown[0]} is not a setting. [{section}] has {', '.join(known)}."
            )


def refuse_idle_settings(nlp: Language) -> None:
    """Refuse spaCy's settings that would have no effect on our recogniser."""
    refuse_unknown_settings(nlp.config)
    check_optimizer(nlp.create_optimizer())
    if len(nlp.component_names) > 1:
        return
    settings = nlp.config.interpolate()["initialize"]
    for name in ("vectors", "init_tok2vec"):
        if settings[name] is not None:
            raise NersmithError(
                f"The recogniser does not use initialize.{name}; leave it null. "
                "Its pretrained knowledge comes from paths.word_table."
            )
