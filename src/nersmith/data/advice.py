"""What in a corpus will hurt training, or flatter its scores."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations

from nersmith.data.documents import Document, fingerprint
from nersmith.data.records import listed

FEW_EXAMPLES = 20
_WHOLE_SHARE = 0.9  # of texts that are one entity, from which nothing else is learnt
_REPEATED_SHARE = 0.25  # of held-out texts that repeat a template, from which a score misleads


def advise(parts: Mapping[str, list[Document]]) -> list[str]:
    """Warnings about the parts of a split, of which the first is for training."""
    counts = {
        name: Counter(
            entity.label for document in part for entity in (*document.entities, *document.nested)
        )
        for name, part in parts.items()
    }
    labels = sorted(set().union(*counts.values()))
    training = next(iter(counts.values()))
    warnings = list(_about_tags(labels))
    if rare := [
        f"{label} ({count})" for label, count in sorted(training.items()) if count < FEW_EXAMPLES
    ]:
        warnings.append(
            f"Fewer than {FEW_EXAMPLES} examples to learn from: {listed(rare)}. Annotate more, or "
            "use --rename or --drop."
        )
    for name, found in counts.items():
        if missing := [label for label in labels if label not in found]:
            effect = "learnt" if found is training else "scored there"
            warnings.append(f"Missing from {name}, and so not {effect}: {listed(missing)}.")
    if len(parts) > 1:
        texts = {
            name: {fingerprint(document.text) for document in part} for name, part in parts.items()
        }
        groups = {
            name: {document.group for document in part} - {None} for name, part in parts.items()
        }
        for kind, members in (("text", texts), ("group", groups)):
            for one, other in combinations(parts, 2):
                if shared := len(members[one] & members[other]):
                    warnings.append(
                        f"{shared:,} {kind}(s) are in both {one} and {other}, which flatters the "
                        f"score on {other}."
                    )
    return warnings + (list(_about_whole_texts(parts)) or list(_about_templates(parts)))


def template(document: Document) -> str:
    """A fingerprint that is equal for texts that differ only in their entities."""
    return fingerprint("\0".join(_outside_entities(document)))


def _outside_entities(document: Document) -> list[str]:
    edges = [0, *(edge for entity in document.entities for edge in entity[:2]), len(document.text)]
    return [document.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _about_whole_texts(parts: Mapping[str, list[Document]]) -> Iterator[str]:
    name, training = next(iter(parts.items()))
    whole = sum(
        len(document.entities) == 1
        and not any(map(str.isalnum, "".join(_outside_entities(document))))
        for document in training
    )
    if whole and whole >= _WHOLE_SHARE * len(training):
        yield (
            f"{whole:,} of the {len(training):,} texts in {name} are one whole entity, so nothing "
            "outside an entity is learnt: the model will mark all that it is given, and the score "
            "flatters it. Annotate the entities within the texts where they occur."
        )


def _about_templates(parts: Mapping[str, list[Document]]) -> Iterator[str]:
    """A text that is repeated whole has a warning of its own, so it does not count here."""
    seen: set[str] = set()
    templates: dict[str, list[str]] = {}
    for name, part in parts.items():
        distinct = {fingerprint(document.text): document for document in part if document.entities}
        templates[name] = [template(item) for text, item in distinct.items() if text not in seen]
        seen.update(distinct)
    (first, training), *others = templates.items()
    known = set(training)
    remedy = "Score the model on texts that were written apart from the training data."
    for name, held_out in others:
        repeated = sum(found in known for found in held_out)
        if repeated > 1 and repeated >= _REPEATED_SHARE * len(held_out):
            yield (
                f"{repeated:,} of the {len(held_out):,} texts with entities in {name} are texts of "
                f"{first} but for their entities, which flatters the score on {name}. {remedy}"
            )
    if not others and len(training) >= max(FEW_EXAMPLES, 2 * len(known)):
        yield (
            f"The {len(training):,} texts with entities are {len(known):,} template(s) but for "
            f"their entities, which flatters a score on any part of them. {remedy}"
        )


def _about_tags(labels: list[str]) -> Iterator[str]:
    if tags := [label for label in labels if label.startswith(("B-", "I-"))]:
        yield (
            f"The labels {listed(tags)} look like the tags of single words, and each is learnt "
            "as a label of its own. Export the data with a tag a word, or with whole spans."
        )
