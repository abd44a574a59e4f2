"""Refuse settings, in a way that plain `spacy train` reports without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacy.language import DEFAULT_CONFIG
from thinc.api import Config, ConfigValidationError

from nersmith.errors import NersmithError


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
