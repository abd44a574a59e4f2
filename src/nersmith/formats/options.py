"""What the user can tell the readers."""

from collections.abc import Sequence
from dataclasses import dataclass

RECORD_FORMATS = (
    "tuples", "offsets", "doccano", "prodigy", "label-studio", "dataturks", "tokens", "spacy-v2",
    "funsd",
)  # fmt: skip
FORMATS = (
    *RECORD_FORMATS, "json", "python", "conll", "table", "pubtator", "brat", "docbin", "webanno",
    "bioc", "i2b2", "inline", "word-tag",
)  # fmt: skip
OFFSETS = ("characters", "characters-inclusive", "words", "words-inclusive")
# As commands and the Python API name them.
READING_OPTIONS = (
    "format", "encoding", "tag_names", "tag_column", "page_size", "column", "where", "keep",
    "rename", "drop", "unopened", "max_set_aside", "group", "select", "offsets",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    tag_names: tuple[str, ...] = ()  # what integer tags stand for
    # The headers, keys, span groups or numbers from 1 that hold the entities. Several are layers.
    tag_column: Sequence[str] = ()
    select: str | None = None  # a JMESPath expression that reshapes each JSON record
    offsets: str | None = None  # one of OFFSETS
    page_size: tuple[float, float] | None = None  # width and height, in the boxes' unit
    needs_labels: bool = True  # false where only the texts and boxes are wanted
    by_sentence: bool = False  # a record for each sentence, with where its words are
