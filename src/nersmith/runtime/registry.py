"""Register this copy of the code with spaCy. Entry points lead spaCy here."""

from spacy.language import Language
from spacy.util import registry

from .component import FACTORY_META, RecognizerComponent, TermComponent
from .names import factory_name, rule_tokenizer_name, ruler_name, usual_tokenizer_name
from .settings import OVERRIDABLE
from .tokenizer import make_rule_tokenizer, make_usual_tokenizer

OWNER = __name__.partition(".")[0]


def make_recognizer(
    nlp: Language,
    name: str,
    document_pass: bool | None,
    threshold: float | None,
    muted: list[str] | None,
) -> RecognizerComponent:
    return RecognizerComponent(
        nlp, name, document_pass=document_pass, threshold=threshold, muted=muted
    )


@Language.factory(ruler_name(OWNER), default_config={"overwrite_ents": False}, **FACTORY_META)
def make_ruler(nlp: Language, name: str, overwrite_ents: bool) -> TermComponent:
    return TermComponent(nlp, name, overwrite_ents=overwrite_ents)


registry.tokenizers.register(rule_tokenizer_name(OWNER), func=make_rule_tokenizer)
registry.tokenizers.register(usual_tokenizer_name(OWNER), func=make_usual_tokenizer)
if OWNER != "nersmith":  # which registers a recogniser that can also be trained
    Language.factory(
        factory_name(OWNER),
        func=make_recognizer,
        default_config=dict.fromkeys(OVERRIDABLE),
        **FACTORY_META,
    )
