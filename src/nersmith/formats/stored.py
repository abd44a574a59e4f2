"""DocBins, ours or anyone's, as records."""

from nersmith.records import Place, Record, Span


def read_stored(data: bytes, file: str) -> list[Record]:
    from nersmith.docbin import parse_docbin  # which imports spaCy; no other reader needs it

    return [
        Record(
            document.text,
            Place(file, number, "document"),
            [Span(*entity) for entity in document.entities],
            hints=document.hints,
            inexpressible=document.inexpressible,
            boxes=document.boxes,
            group=document.group,
            lang=document.lang,
        )
        for number, document in enumerate(parse_docbin(data, file), 1)
    ]
