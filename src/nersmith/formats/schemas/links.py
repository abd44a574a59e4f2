"""Label Studio exports a link in place of a text that it was given as a file."""

import re

from nersmith.data.records import Record, shorten

_STORAGE = r"/data/(?:upload|local-files)/|(?:s3|gs|azure-blob)://"
_LINK = re.compile(rf"(?:({_STORAGE})|https?://)\S+")


def refuse_links(records: list[Record]) -> None:
    """A post may be just a link too, so a link is refused only where it stands for a text."""
    links = [
        (r, link) for r in records if r.text[:1] in "/sgah" and (link := _LINK.fullmatch(r.text))
    ]
    for record, link in links:
        misses = any(
            span.end > len(record.text) or (span.quote or "") not in record.text
            for span in record.spans
        )
        # Spans that mark the parts of links are meant, unless Label Studio wrote them.
        marks_parts = record.exported and record.spans and not record.submitted
        if link[1] or misses or (len(links) == len(records) and not marks_parts):
            raise record.place.error(
                f"the text is only the link {shorten(record.text)}, and nothing is ever fetched. "
                "Put the texts themselves into the export; in Label Studio, import them as text "
                'and not with valueType="url".'
            )
