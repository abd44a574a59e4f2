"""Which models may give away their training text."""

from nersmith.runtime.bilstm import TABLES
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger

_CAUSE = (
    "learnt its spelling table as releases before 0.3 did, and rare words of its training text, "
    "such as names and record numbers, can be spelt out of such a table"
)
UNSAFE_MODEL = (
    f"This model, or the base that it was updated from, {_CAUSE}. Train it again, with no such "
    "base. If all of that text was public, add --public-text."
)
UNSAFE_BASE = (
    f"The base {_CAUSE}. `package` will refuse the update too, unless all of that text was "
    "public. If it was not, train the base again first."
)


def may_leak(tagger: Tagger) -> bool:
    parts = dict(tagger.nlp.components) if tagger.nlp else tagger.components
    return any(
        _has_table(part) and not part.settings.private_spelling
        for part in parts.values()
        if isinstance(part, Recognizer)
    )


def is_private(tagger: Tagger) -> bool:
    """Whether all its networks are ours, learnt in the way that the privacy figures measure."""
    networks = [part for name, part in tagger.components.items() if name not in tagger.rulers]
    return all(
        isinstance(part, Recognizer) and _has_table(part) for part in networks
    ) and not may_leak(tagger)


def _has_table(recognizer: Recognizer) -> bool:
    return TABLES in Recognizer.to_files(recognizer)
