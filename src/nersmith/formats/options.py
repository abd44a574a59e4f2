"""What the user can tell the readers."""

from dataclasses import dataclass

RECORD_FORMATS = (
    "tuples", "offsets", "doccano", "prodigy", "label-studio", "dataturks", "tokens", "spacy-v2",
)  # fmt: skip
FORMATS = (*RECORD_FORMATS, "json", "python", "conll", "table", "pubtator", "brat", "docbin")
# As commands and the Python API name them.
READING_OPTIONS = (
    "format", "encoding", "tag_names", "tag_column", "page_size", "column", "where", "keep",
    "rename", "drop", "unopened", "max_set_aside", "group",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    tag_names: tuple[str, ...] = ()  # what integer tags stand for
    tag_column: str | None = None  # a header, or a number from 1
    page_size: tuple[float, float] | None = None  # width and height, in the boxes' unit
    needs_labels: bool = True  # false where only the texts and boxes are wanted
    by_sentence: bool = False  # a record for each sentence, with where its words are
