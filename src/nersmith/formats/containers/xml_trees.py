"""XML as a tree of elements. Entities are not expanded, and nothing outside the file is read."""

from xml.etree.ElementTree import Element, ParseError

from nersmith.data.records import Place
from nersmith.formats.containers.files import decode


def parse_xml(data: bytes, file: str, encoding: str) -> Element:
    """The file's own declaration gives its encoding, unless the user has named another."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        return fromstring(data if encoding == "utf-8" else decode(data, file, encoding))
    except DefusedXmlException as error:
        raise Place(file).error(
            "it declares XML entities, which are never expanded because they can read other files "
            "or fill the memory. Write their text out, and remove the <!ENTITY> lines."
        ) from error
    except ParseError as error:
        raise Place(file, error.position[0]).error(
            f"this is not valid XML ({error}). Mend it: a bare & must be written &amp;."
        ) from error
    except (LookupError, ValueError) as error:
        raise Place(file).error(
            f"its declared encoding cannot be read ({error}). Name it with --encoding."
        ) from error
