"""The largest input that is read. Sizes count after unpacking."""

import re

from nersmith.data.records import Place
from nersmith.errors import NersmithError

LARGEST_FILE = 2**30  # bytes, of a file or zip that is held whole
LONGEST_TEXT = 10_000_000  # characters
LONGEST_LINE = 2**26  # characters: the longest text fits, even if JSON escapes all of it
MOST_CELLS = 30_000_000  # of a workbook
ENCODING_REMEDY = (
    "Name the file's encoding with --encoding: Windows programs often write cp1252, and Excel's "
    "'Unicode text' is utf-16."
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def too_large(name: str, limit: int = LARGEST_FILE) -> NersmithError:
    size = "1 GiB" if limit == LARGEST_FILE else f"{limit:,} bytes"
    return Place(name).error(f"it is larger, unpacked, than the limit of {size}. Split it up.")


def check_text(text: str, place: Place) -> None:
    if len(text) > LONGEST_TEXT:
        raise place.error(
            f"the text has {len(text):,} characters and the limit is {LONGEST_TEXT:,}. "
            "Split it into several."
        )
    if not text.isascii() and (half := _SURROGATE.search(text)):
        if "\udc80" <= half[0] <= "\udcff":  # how Python hands on a byte that it cannot decode
            raise place.error(f"character {half.start()} cannot be decoded. {ENCODING_REMEDY}")
        raise place.error(
            f"{half[0]!a} at character {half.start()} is half of a character, probably of an "
            "emoji that was cut. Replace it with a space."
        )
