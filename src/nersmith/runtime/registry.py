"""The names under which spaCy finds this code.

Each model wheel registers its own copy under its own name, so wheels built by different
releases share a process without running each other's code.
"""

from spacy.language import Language
from spacy.util import registry

from .component import FACTORY_META, Recognizer
from .ruler import TermRuler
from .tokenizer import make_tokenizer_factory


def factory_name(owner: str) -> str:
    return f"{owner}_ner_v1"


def tokenizer_name(owner: str) -> str:
    return f"{owner}.Tokenizer.v1"


def ruler_name(owner: str) -> str:
    return f"{owner}_entity_ruler_v1"


def make_recognizer(
    nlp: Language, name: str, document_pass: bool, threshold: float, muted: list[str]
) -> Recognizer:
    return Recognizer(nlp, name, document_pass=document_pass, threshold=threshold, muted=muted)


def make_ruler(nlp: Language, name: str, overwrite_ents: bool) -> TermRuler:
    return TermRuler(nlp, name, overwrite_ents=overwrite_ents)


def register_ruler(owner: str) -> None:
    defaults = {"overwrite_ents": False}
    Language.factory(ruler_name(owner), func=make_ruler, default_config=defaults, **FACTORY_META)


def register(owner: str) -> None:
    registry.tokenizers.register(tokenizer_name(owner), func=make_tokenizer_factory)
    Language.factory(factory_name(owner), func=make_recognizer, **FACTORY_META)
    register_ruler(owner)
