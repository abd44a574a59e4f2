"""Between a spaCy Doc and what the stages work on: text, and spans of characters."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, IS_SPACE, LENGTH
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from .boxes import SCALE, boxes_at, make_page
from .extras import as_prediction, extras, set_extras, span_id
from .predictions import Page, Prediction, by_depth, in_order
from .words import Words

ALL_SPANS = "sc"  # where spaCy's own tools look for spans that may overlap
_BEGIN = 3
_INHERITED = ("tag", "pos", "ent_type", "ent_kb_id", "ent_id")
_MOST_TOKENS_TO_RETOKENIZE = 30_000
_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START")
_OF_THE_WHOLE_DOC = ("user_data", "user_hooks", "user_span_hooks", "user_token_hooks", "cats")


def page(
    nlp: Language,
    words: Sequence[str],
    boxes: Sequence[Sequence[float]],
    size: tuple[float, float] = (SCALE, SCALE),
) -> Doc:
    """A Doc to pass to `nlp`. A box is x0, y0, x1, y1 from the top left of a page of `size`."""
    return make_doc(nlp, make_page(words, boxes, size))


def make_doc(nlp: Language, source: Page) -> Doc:
    doc = nlp.make_doc(source.text)
    if source.boxes:
        set_extras(doc, boxes=source.boxes)
    return doc


def page_of(doc: Doc) -> Page:
    return Page(doc.text, extras(doc).get("boxes", ()))


def token_offsets(doc: Doc) -> tuple[np.ndarray, np.ndarray]:
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    return starts, starts + lengths


def predictions_of(doc: Doc, *, with_blocked: bool = False) -> list[Prediction]:
    """The entities, and the spans of `ALL_SPANS`; perhaps also the tokens that may be in none."""
    found = {one[:3]: one for one in map(as_prediction, (*doc.spans.get(ALL_SPANS, ()), *doc.ents))}
    if with_blocked:
        tags, labels = doc.to_array([ENT_IOB, ENT_TYPE]).T
        for at in ((tags == _BEGIN) & (labels == 0)).nonzero()[0].tolist():
            blocked = Prediction(doc[at].idx, doc[at].idx + len(doc[at]), "")
            found[blocked[:3]] = blocked
    return in_order(found.values())


def earlier_predictions(doc: Doc) -> list[Prediction]:
    """The entities that a stage must respect: not the spans that another component keeps."""
    if not doc.has_annotation("ENT_IOB"):
        return []
    entities = {(span.start_char, span.end_char, span.label_) for span in doc.ents}
    return [
        found
        for found in predictions_of(doc, with_blocked=True)
        if found[:3] in entities or found.source or not found.label
    ]


def set_predictions(doc: Doc, predictions: list[Prediction], *, nested: bool = False) -> None:
    """`doc.ents` gets the outermost. If `nested`, or if there are others, `ALL_SPANS` gets all."""
    links = {}
    if doc.has_annotation("ENT_KB_ID"):
        links = {(span.start_char, span.end_char, span.label_): span.kb_id for span in doc.ents}
    spans = []
    if predictions:
        edges = np.array([found[:2] for found in predictions])
        starts, ends = split_tokens(doc, edges.ravel())
        firsts, lasts = ends.searchsorted(edges[:, 0], "right"), starts.searchsorted(edges[:, 1])
        spans = [
            Span(doc, first, last, one.label, kb_id=links.get(one[:3], 0), span_id=span_id(one))
            for first, last, one in zip(firsts.tolist(), lasts.tolist(), predictions, strict=True)
        ]
    outer, inner = by_depth((span.start, span.end, span) for span in spans)
    doc.set_ents(
        [span for *_, span in outer if span.label],
        blocked=[span for *_, span in outer if not span.label],
    )
    if listed := [list(one[:5]) for one in predictions if one.id and one.score is not None]:
        set_extras(doc, findings=listed)
    present = doc.spans.get(ALL_SPANS, ())
    others = [span for span in present if not as_prediction(span).source]
    if nested or inner or len(others) < len(present):
        doc.spans[ALL_SPANS] = [*others, *(span for span in spans if span.label)]


def split_tokens(doc: Doc, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut each token that has one of these character offsets inside it; give `token_offsets`."""
    starts, ends = token_offsets(doc)
    tokens = starts.searchsorted(edges, "right") - 1
    inside = (edges > starts[tokens]) & (edges < ends[tokens])
    if not inside.any():
        return starts, ends
    groups = {name: (group.attrs, list(map(_kept, group))) for name, group in doc.spans.items()}
    if len(doc) > _MOST_TOKENS_TO_RETOKENIZE and not any(map(doc.has_annotation, _ANNOTATIONS)):
        _tokenize_anew(doc, np.union1d(starts, edges[inside]), np.union1d(ends, edges[inside]))
    else:
        for at in np.unique(tokens[inside])[::-1].tolist():
            _split_token(doc, at, np.unique(edges[inside & (tokens == at)]).tolist())
    starts, ends = token_offsets(doc)
    for name, (attrs, kept) in groups.items():  # spaCy leaves their token indices as they were
        spans = [
            Span(doc, int(ends.searchsorted(start, "right")), int(starts.searchsorted(end)), **rest)
            for start, end, rest in kept
        ]
        doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs, spans=spans)
    return starts, ends


def _kept(span: Span) -> tuple[int, int, dict]:
    rest = {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}
    return span.start_char, span.end_char, rest


def _tokenize_anew(doc: Doc, starts: np.ndarray, ends: np.ndarray) -> None:
    """In one go, where spaCy's retokenizer would pass over the whole Doc for each cut."""
    text = doc.text
    norms = {(token.idx, token.orth): token.norm_ for token in doc if token.norm != token.lex.norm}
    kept = {name: getattr(doc, name) for name in _OF_THE_WHOLE_DOC}
    words = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    Doc.__init__(doc, doc.vocab, words, (np.append(starts[1:], len(text)) > ends).tolist())
    for name, value in kept.items():
        setattr(doc, name, value)
    for (start, orth), norm in norms.items():
        if (token := doc[int(starts.searchsorted(start))]).orth == orth:
            token.norm_ = norm


def _split_token(doc: Doc, at: int, edges: Iterable[int]) -> None:
    """Each part gets the token's tags. The first takes its place in the parse, over the others."""
    token = doc[at]
    offsets = [0, *(edge - token.idx for edge in edges), len(token)]
    parts = [token.text[start:end] for start, end in pairwise(offsets)]
    inherited = {name: getattr(token, name) for name in _INHERITED}
    morph = token.morph if token.has_morph() else None
    is_parsed, has_sentences = token.has_dep(), token.is_sent_start is not None
    has_lemma = bool(token.lemma)
    heads: list = [(token, part * (not is_parsed)) for part in range(len(parts))]
    if token.head.i != at:
        heads[0] = token.head
    with doc.retokenize() as retokenizer:
        retokenizer.split(token, parts, heads)
    for part in doc[at + 1 : at + len(parts)]:
        for name, value in inherited.items():
            setattr(part, name, value)
        part.set_morph(morph)  # type: ignore[attr-defined]
        part.lemma_, part.dep_ = part.text * has_lemma, "dep" * is_parsed
        if not doc.has_annotation("DEP"):
            part.is_sent_start = (
                False if has_sentences and doc.has_annotation("SENT_START") else None
            )


def on_token_edges(doc: Doc) -> tuple[Collection[int], Collection[int]]:
    starts, ends = token_offsets(doc)
    return set(starts.tolist()), set(ends.tolist())


def words_of(doc: Doc) -> Words:
    """A Doc's own tokens but for white space, as models of formats 1 and 2 read them."""
    text, is_word = doc.text, doc.to_array(IS_SPACE) == 0
    starts, ends = (side[is_word] for side in token_offsets(doc))
    gaps = [text[end:start] for end, start in zip([0, *ends], starts, strict=False)]
    boxes = extras(doc).get("boxes")
    return Words(
        [text[start:end] for start, end in zip(starts, ends, strict=True)],
        starts,
        ends,
        np.array(["\n" in gap or "\r" in gap for gap in gaps], dtype=bool),
        np.array([bool(gap) for gap in gaps], dtype=bool),
        boxes_at(starts, boxes) if boxes else None,
    )
