"""Which language a command works in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nersmith.data.documents import Document
from nersmith.errors import NersmithError

if TYPE_CHECKING:
    from nersmith.training.recipe import Recipe


def check_language(lang: str) -> None:
    from spacy.util import get_lang_class

    try:
        get_lang_class(lang)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise NersmithError(
            f"spaCy has no language {lang!r}. Give a code such as en or zh, or xx for any other."
        ) from error


def language_of(documents: Sequence[Document], named: str | None) -> str | None:
    """The one that the user names, else the one that the data records."""
    recorded = sorted({item.lang for item in documents if item.lang})
    if not named and len(recorded) > 1:
        raise NersmithError(f"The data is in {' and '.join(recorded)}. Choose one with --lang.")
    if (lang := named or next(iter(recorded), None)) not in (None, "en"):
        check_language(str(lang))
    return lang


def with_language(recipe: Recipe, documents: Sequence[Document]) -> Recipe:
    lang = language_of(documents, recipe.overrides.get("nlp.lang"))
    return recipe.changed({"nlp.lang": lang}) if lang else recipe
