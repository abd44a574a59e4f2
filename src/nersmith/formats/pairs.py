"""Files that mean something only together, such as a text and its annotations."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePath

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record
from nersmith.errors import NersmithError
from nersmith.formats.containers.files import Source, decode, split_lines
from nersmith.formats.containers.json_values import parse_json
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import azure, tag_lines
from nersmith.formats.schemas.brat import read_brat
from nersmith.formats.sources import on_disk

type Read = dict[Source, list[Record]]  # a file that only serves another has no records of its own

# The parts by which the names of a file of words and of its file of tags may differ.
_ROLES = {
    "words", "word", "tokens", "token", "sentences", "sents", "text", "texts", "data", "in",
    "input", "source", "src", "char", "x", "txt", "tags", "tag", "labels", "label", "out", "output",
    "target", "tgt", "ner", "bio", "iob", "bmes", "y",
}  # fmt: skip
_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf")


def with_brat_partner(sources: list[Source]) -> list[Source]:
    """One file of brat's that is named alone stands for the pair."""
    match sources:
        case [Source(path=Path() as path, member="")] if path.suffix in (".ann", ".txt"):
            pair = [path.with_suffix(suffix) for suffix in (".ann", ".txt")]
            if all(file.is_file() for file in pair):
                return list(map(on_disk, pair))
    return sources


def read_brat_pairs(sources: list[Source], options: ReadOptions, notes: Notes) -> Read:
    """Beside brat's files, a text without an .ann file is one that nobody has opened."""
    annotations = {source.stem: source for source in sources if source.suffix == ".ann"}
    read: Read = {}
    for source in sources if annotations else ():
        if source.suffix != ".txt":
            continue
        if partner := annotations.get(source.stem):
            text = decode(source.read(), source.name, options.encoding, keep_mark=True)
            lines = split_lines(partner.text(options.encoding))
            read |= {source: [], partner: [read_brat(lines, text, partner.name, notes)]}
        else:
            text = source.text(options.encoding)
            read[source] = [Record(text, Place(source.name), exported=True, unopened=True)]
    return read


def read_together(
    unread: list[Source], others: list[Source], options: ReadOptions, notes: Notes
) -> Read:
    """Of the files that show no annotations alone, those that do with another or serve one."""
    if not unread:
        return {}
    read = _read_azure(unread, options)
    by_name = defaultdict(list)
    for source in (*unread, *_siblings(unread)):
        by_name[_without_role(source.name)].append(source)
    for same in by_name.values():
        read |= _read_words_and_tags(same, options, notes) if len(same) > 1 else {}
    pages = {PurePath(source.stem).name for source in others}
    for source in unread if others or read else ():
        if source.suffix in _IMAGES and PurePath(source.stem).name in pages:
            notes.add("not read, since it is the image of a page that is read", source.name)
            read[source] = []
        elif source not in read and _lists_labels(_lines(source, options)):
            notes.add("not read, since it only lists the tags", source.name)
            read[source] = []
    return read


def _without_role(name: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[\W_]+", name.lower()) if part and part not in _ROLES)


def _siblings(unread: list[Source]) -> list[Source]:
    """Where one file is named alone, those beside it that may be its words or its tags."""
    match unread:
        case [Source(path=Path() as path, member="")]:
            with suppress(OSError):
                alike = (one for one in sorted(path.parent.iterdir()) if one != path)
                name = _without_role(path.name)
                return [on_disk(p) for p in alike if _without_role(p.name) == name and p.is_file()]
    return []


def _lines(source: Source, options: ReadOptions) -> list[str]:
    """No lines for a file that is not text, whose own reading has said so."""
    try:
        return split_lines(source.text(options.encoding).rstrip())
    except NersmithError:
        return []


def _lists_labels(lines: list[str]) -> bool:
    return len(" ".join(lines).split()) == len(set(lines)) and tag_lines.are_tags(lines)


def _read_words_and_tags(sources: list[Source], options: ReadOptions, notes: Notes) -> Read:
    lines = {source: _lines(source, options) for source in sources}
    tags = [s for s in sources if tag_lines.are_tags([line for line in lines[s][:100] if line])]
    words = [s for s in sources if s not in tags and tags and len(lines[s]) == len(lines[tags[0]])]
    if len(tags) != 1 or len(words) != 1:
        return {}
    files = (words[0].name, tags[0].name)
    notes.add(f"its tags are read from {files[1]}", files[0])
    records = tag_lines.read_parallel(lines[words[0]], lines[tags[0]], files, options, notes)
    # Whichever of the two was named gets the records.
    return {words[0]: [], tags[0]: []} | {min(words + tags, key=sources.index): records}


def _read_azure(unread: list[Source], options: ReadOptions) -> Read:
    read: Read = {}
    texts = {PurePath(source.name).name: source for source in unread}
    for source in unread:
        if source.suffix != ".json" or not azure.SIGN.search(source.read()):
            continue

        def text_of(location: str, labels: Source = source) -> str:
            if (found := texts.get(location.rpartition("/")[2])) is None:
                raise Place(labels.name).error(
                    f"these are Azure's labels, and their text {location!r} is missing. Name a "
                    "folder that has both."
                )
            read[found] = []
            return found.text(options.encoding)

        project, place = parse_json(source.text(options.encoding), source.name)[0]
        read[source] = azure.read_azure(project, place, text_of)
    return read
