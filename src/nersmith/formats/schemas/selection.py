"""JSON of any shape, brought to ours by a JMESPath expression."""

from collections.abc import Callable
from typing import Any

from nersmith.data.fields import plain_keys, plain_name
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError
from nersmith.formats.containers.json_values import Located
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.wrappers import unwrap

# Tools whose export needs only an expression: a key that their file has, and the expression.
EXPORTS = {
    "MedCATtrainer": (
        "projects",
        "projects[].documents[].{name: name, text: text, entities: annotations[].{start: start, "
        "end: end, text: value, label: cui, "
        "deleted: deleted || killed || irrelevant || validated == `false`}}",
    ),
    "Rasa": (
        "rasa_nlu_data",
        "rasa_nlu_data.common_examples[].{text: text, "
        "entities: not_null(entities, `[]`)[].{start: start, end: end, label: entity}}",
    ),
}


def select(expression: str, values: list[Located]) -> list[Located]:
    """Apply it to each record. If that gives no text, it may be meant for more or less of them."""
    search = _compiled(expression)
    whole = [([value for value, _ in values], values[0][1].at(0))]
    for choice in (lambda: values, lambda: unwrap(values), lambda: whole):
        results = [(search(value, place), value, place) for value, place in choice() if value]
        if any(_has_text(item) for result, *_ in results for item in _listed(result)):
            return _records(results)
    value, place = values[0]
    given = f"the keys {shorten(list(value), 200)}" if isinstance(value, dict) else shorten(value)
    raise place.error(
        f"--select gives {shorten(search(value, place), 120)} here, which has no text. It must "
        "give {text: ..., entities: [{start: ..., end: ..., label: ...}]}, and the record has "
        f"{given}."
    )


def _compiled(expression: str) -> Callable[[Any, Place], Any]:
    import jmespath

    try:
        compiled = jmespath.compile(expression)
    except (ValueError, RecursionError) as error:
        raise NersmithError(f"--select is not a JMESPath expression. {error}") from error

    def search(value: Any, place: Place) -> Any:
        try:
            return compiled.search(value)
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            raise place.error(f"--select fails here: {shorten(str(error), 200)}") from error

    return search


def _listed(result: Any) -> list[Any]:
    is_tuple = isinstance(result, list) and result and isinstance(result[0], str)
    return result if isinstance(result, list) and not is_tuple else [result]


def _has_text(item: Any) -> bool:
    if isinstance(item, dict):
        fields = plain_keys(item)
        return any(fields.get(key) for key in (*keys.TEXT, *keys.WORDS))
    return isinstance(item, list) and bool(item) and isinstance(item[0], str)


def _records(results: list[tuple[Any, Any, Place]]) -> list[Located]:
    records = []
    for result, value, place in results:
        if result is None:
            raise place.error("--select gives nothing for this record. Mend one or the other.")
        # A record's ids stay, for --group.
        own = value if isinstance(value, dict) and isinstance(result, dict) else {}
        ids = {name: one for name, one in own.items() if plain_name(name).endswith("id")}
        for at, item in enumerate(_listed(result), 1):
            where = place if len(results) > 1 else Place(place.file, at, "record")
            records.append((ids | item if ids and isinstance(item, dict) else item, where))
    return records
