"""The names under which JSON and tables keep texts, spans and tags, in order of preference.

They are plain names, in lower case and without punctuation: "startoffset" stands for start_offset,
startOffset and "Start Offset". A tool that differs only in such a name needs only that name here.
"""

import re
from functools import lru_cache

# Of a record.
TEXT = (
    "text", "sentence", "content", "data", "document", "note", "rawtext", "fulltext", "sourcetext",
    "originaltext", "textcontent", "notetext", "texta", "utterance", "input", "context",
)  # fmt: skip
WORDS = ("tokens", "words", "tokenizedtext", "token", "word", "sentences", "sents")
SPANS = (
    "entities", "ents", "spans", "annotations", "labels", "label", "ner", "entity", "annotation",
    "entitymentions", "mentions", "entitylist", "namedentities", "ners",
)  # fmt: skip
TAGS = (
    "nertags", "nertag", "ner", "nerlabels", "labels", "label", "tags", "tag", "wordlabels",
    "biotags", "iobtags", "bio", "iob", "entity", "entities",
)  # fmt: skip
REPLIES = ("output", "response", "completion", "reply")  # a language model's, as a string of JSON
BOXES = ("bboxes", "boxes", "bbox")
PAGE_SIZE = (("pagewidth", "imagewidth", "width"), ("pageheight", "imageheight", "height"))

# Of a span.
START = (
    "start", "startoffset", "startchar", "begin", "startindex", "startidx", "startpos",
    "startposition", "beginoffset", "charstart", "offsetstart", "spanstart", "from",
)  # fmt: skip
END = (
    "end", "endoffset", "endchar", "stop", "endindex", "endidx", "endpos", "endposition",
    "charend", "offsetend", "spanend", "to",
)  # fmt: skip
FIRST_WORD = ("tokenstart", "starttoken", "wordstart", "startword")
LAST_WORD = ("tokenend", "endtoken", "wordend", "endword")
LENGTH = ("length", "len")
EXTENT = ("span", "offsets", "offset", "charspan", "pos", "position", "range", "location")
LABEL = (
    "label", "labels", "entitygroup", "entitytype", "entitylabel", "tag", "tagname", "labelname",
    "labeltype", "taxonomy", "type", "category", "class", "displayname", "ner", "entity",
)  # fmt: skip
QUOTE = (
    "text", "value", "word", "mention", "name", "entity", "entitytext", "entityvalue",
    "entityname", "surface", "phrase", "span",
)  # fmt: skip

# What a record may hold that is not entity annotation, by how a note names it.
_OTHER = {
    what: re.compile(pattern)
    for what, pattern in {
        "predictions": r".*predict.*|preds?(tags?|labels?|entities|spans|ner)?|.*suggestions?",
        "earlier versions": r"versions|drafts",
        "relations": r".*relation.*|rels?|spolist|triple(t?s)?|events|eventmentions|link(s|ing)",
        "coreference": r".*coref.*|clusters",
        "document classes": r"cats|accept|classifications?|intents?",
        "part-of-speech or chunk tags": r"[ux]?pos(tags?|ids?)?|chunk(tags?|ids?)?",
        "statistics": r"metrics",
        "syntax": r"lemmas?|heads?|deps?|deprels?|feats",
    }.items()
}


@lru_cache(maxsize=1024)
def other_annotation(key: str) -> str | None:
    return next((what for what, names in _OTHER.items() if names.fullmatch(key)), None)
