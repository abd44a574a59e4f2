"""i2b2's and MAE's XML: a note under TEXT, and under TAGS an element for each span."""

from xml.etree.ElementTree import Element

from nersmith.data.fields import plain_keys
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, Span
from nersmith.formats.fields import expect
from nersmith.formats.schemas.items import as_pieces, read_object


def read_i2b2(root: Element, file: str, notes: Notes) -> Record:
    """The label is the attribute TYPE, or else the element's name."""
    place, texts = Place(file), root.findall("TEXT")
    if len(texts) != 1 or len(texts[0]):
        raise place.error("i2b2's XML has one element TEXT, with only the note in it. Mend it.")
    record = Record(texts[0].text or "", place, exported=True, unopened=root.find("TAGS") is None)
    for number, element in enumerate(root.iterfind("TAGS//*"), 1):
        given = plain_keys(element.attrib)
        span = {"label": given.get("type") or element.tag, "text": given.get("text")}
        if "start" in given and given["start"] != "-1":
            span |= {"start": given["start"], "end": given.get("end")}
        else:
            pieces = [as_pieces(piece) for piece in given.get("spans", "").split(",")]
            span["offsets"] = [list(piece[0]) for piece in pieces if piece]
        if "start" not in span and not span["offsets"]:
            notes.left(f"{element.tag} elements, which have no offsets", file)
            continue
        where = Place(file, number, "tag")
        for found in read_object(span, record.text, where):
            record.spans.append(expect(found, Span, where, "a span"))
    return record
