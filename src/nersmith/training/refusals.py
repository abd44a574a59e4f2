"""Let plain `spacy train` report our errors as it does its own, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from thinc.api import ConfigValidationError

from nersmith.errors import NersmithError


@contextmanager
def as_config_error() -> Iterator[None]:
    try:
        yield
    except NersmithError as error:
        raise ConfigValidationError(title="Cannot train", desc=str(error)) from error
