"""Files that give each word a span, with a tag such as B-DRUG or O for its label."""

from collections import Counter

from nersmith.data.notes import Notes
from nersmith.data.records import Record, Span
from nersmith.formats.schemas.tags import OUTSIDE, TagScheme, is_tag


def join_word_spans(records: list[Record], notes: Notes) -> None:
    """If the records' labels are tags, put the entities that those mark in place of the spans."""
    records = [record for record in records if record.exported]
    labels = Counter(s.label.strip() for record in records for s in record.spans if not s.fault)
    marks_outside = bool(labels) and labels.most_common(1)[0][0] == "O"
    begins = any(label.startswith(("B-", "I-", "B_", "I_")) for label in labels)
    if not (all(map(is_tag, labels)) and begins) and not (marks_outside and len(labels) > 1):
        return
    scheme = TagScheme(labels, ())
    for record in records:
        if record.spans:
            notes.add("each span is a word with a tag, so they are joined", record.place.file)
            _join(record, scheme)


def _join(record: Record, scheme: TagScheme) -> None:
    words = sorted({(s.start, s.end, s.label): s for s in record.spans if not s.fault}.items())
    spans: list[Span] = []
    tags: list[str] = []
    for _, span in words:
        # An inclusive end leaves one character of its word in the gap.
        if spans and (
            span.start < spans[-1].end or record.text[spans[-1].end + 1 : span.start].strip()
        ):
            spans.append(span)
            tags.append(OUTSIDE[0])
        spans.append(span)
        tags.append(span.label.strip())
    record.spans = [span for span in record.spans if span.fault]
    for first, last, label in scheme.runs(tags, lambda _: record.place):
        head, tail = spans[first], spans[last]
        quote = _quote(spans[first : last + 1], record.text)
        record.spans.append(Span(head.start, tail.end, label or "-", quote, head.line))


def _quote(words: list[Span], text: str) -> str | None:
    """The words' own quotes, unless the offsets select those already."""
    if any(word.quote is None for word in words):
        return None
    if all(text[word.start : word.end] == word.quote for word in words):
        return text[words[0].start : words[-1].end]
    return " ".join(str(word.quote) for word in words)
