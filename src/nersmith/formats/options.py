"""What the user can tell the readers."""

from dataclasses import dataclass

RECORD_FORMATS = (
    "tuples", "offsets", "doccano", "prodigy", "label-studio", "dataturks", "tokens", "spacy-v2",
)  # fmt: skip
FORMATS = (*RECORD_FORMATS, "json", "python", "conll", "table", "pubtator", "brat", "docbin")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    tag_names: tuple[str, ...] = ()  # what integer tags stand for
    tag_column: str | None = None  # a header, or a number from 1
    page_size: tuple[float, float] | None = None  # width and height, in the boxes' unit
