"""Write tagged sentences in every format, independently of the readers, and load such files."""

import csv
import gzip
import io
import json
import re
import zipfile
from itertools import pairwise
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import spacy
from spacy.tokens import Doc, DocBin, Span

from nersmith.data.policy import check_account
from nersmith.formats.loading import Loader
from nersmith.steps.data import make_reader
from nersmith.steps.reporter import Reporter


class Sentence(NamedTuple):
    words: list
    runs: list  # (first word, the word after the last, label)

    @property
    def text(self):
        return " ".join(self.words)

    @property
    def entities(self):
        starts = [0]
        for word in self.words:
            starts.append(starts[-1] + len(word) + 1)
        return [(starts[first], starts[last] - 1, label) for first, last, label in self.runs]

    def tags(self, single="B", begin="B", inside="I", end="I"):
        tags = ["O"] * len(self.words)
        for first, last, label in self.runs:
            parts = single if last - first == 1 else begin + inside * (last - first - 2) + end
            tags[first:last] = [f"{part}-{label}" for part in parts]
        return tags


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _tuples(sentences):
    return [(sentence.text, {"entities": sentence.entities}) for sentence in sentences]


def _objects(sentence, **names):
    rows = [
        {
            "start": start,
            "end": end,
            "label": label,
            "labels": [label],
            "text": sentence.text[start:end],
        }
        for start, end, label in sentence.entities
    ]
    return [{name: row[key] for name, key in names.items()} for row in rows]


def _studio(sentence):
    return _objects(sentence, start="start", end="end", text="text", labels="labels")


def _conll(row, *scheme):
    return lambda sentences: "\n".join(
        "".join(
            row.format(number=number, word=word, tag=tag) + "\n"
            for number, (word, tag) in enumerate(zip(s.words, s.tags(*scheme), strict=True), 1)
        )
        for s in sentences
    )


def word_frame(sentences):
    rows = [
        (number, word, tag)
        for number, sentence in enumerate(sentences)
        for word, tag in zip(sentence.words, sentence.tags(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["sentence_id", "words", "labels"])


def _kaggle(sentences):
    frame = word_frame(sentences)
    names = ("Sentence: " + frame.sentence_id.astype(str)).mask(frame.sentence_id.duplicated(), "")
    return pd.DataFrame(
        {"Sentence #": names, "Word": frame.words, "POS": "NN", "Tag": frame.labels}
    ).to_csv(index=False)


def _binary(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def _pubtator(sentences):
    return "\n".join(
        f"{number}|t|{s.text}\n"
        + "".join(f"{number}\t{a}\t{b}\t{s.text[a:b]}\t{label}\tD1\n" for a, b, label in s.entities)
        for number, s in enumerate(sentences)
    )


def zipped(files, method=zipfile.ZIP_STORED):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return _binary(write)


def _brat(sentences):
    files = {}
    for number, s in enumerate(sentences):
        spans = (f"T{a}\t{label} {a} {b}\t{s.text[a:b]}\n" for a, b, label in s.entities)
        files |= {f"notes/{number:08}.txt": s.text, f"notes/{number:08}.ann": "".join(spans)}
    return zipped(files)


def _webanno(sentences):
    def escaped(text):
        return re.sub(r"[\\\[\]|_;*]", r"\\\g<0>", text)

    lines = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=webanno.custom.Concept|value", ""]
    offset = 0
    for number, s in enumerate(sentences, 1):
        values = {
            at: f"{label}[{1000 * number + first}]" if last - first > 1 else label
            for first, last, label in s.runs
            for at in range(first, last)
        }
        lines += ["", f"#Text={escaped(s.text)}"]
        for at, word in enumerate(s.words):
            end = offset + len(word.encode("utf-16-le")) // 2
            cells = (f"{number}-{at + 1}", f"{offset}-{end}", escaped(word), values.get(at, "_"))
            lines.append("\t".join(cells) + "\t")
            offset = end + 1
    return "\n".join(lines) + "\n"


def _bioc(sentences):
    def document(s):
        annotations = "".join(
            f'<annotation><infon key="type">{label}</infon><location offset="{a + 7}" '
            f'length="{b - a}"/><text>{escape(s.text[a:b])}</text></annotation>'
            for a, b, label in s.entities
        )
        passage = f"<offset>7</offset><text>{escape(s.text)}</text>{annotations}"
        return f"<document><id>1</id><passage>{passage}</passage></document>\n"

    head = '<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection><source/>\n'
    return head + "".join(map(document, sentences)) + "</collection>"


def _i2b2(s):
    tags = "".join(
        f'<PHI start="{a}" end="{b}" text={quoteattr(s.text[a:b])} TYPE="{label}"/>'
        for a, b, label in s.entities
    )
    return f"<deIdi2b2><TEXT><![CDATA[{s.text}]]></TEXT><TAGS>{tags}</TAGS></deIdi2b2>"


def _inline(s):
    words = list(map(escape, s.words))
    for first, last, label in s.runs:
        words[first] = f'<ENAMEX TYPE="{label}">{words[first]}'
        words[last - 1] += "</ENAMEX>"
    return " ".join(words) + "\n"


def _word_tags(template):
    return lambda sentences: "".join(
        " ".join(template.format(*pair) for pair in zip(s.words, s.tags(), strict=True)) + "\n"
        for s in sentences
    )


def _dygie(s):
    return {"doc_key": "d", "sentences": [s.words], "ner": [_last_words(s)], "relations": [[]]}


def _last_words(s):
    return [(first, last - 1, label) for first, last, label in s.runs]


def _cluener(s):
    labels = {}
    for a, b, label in s.entities:
        labels.setdefault(label, {}).setdefault(s.text[a:b], []).append([a, b])
    return {"text": s.text, "label": labels}


def _funsd(s):
    edges = sorted({0, len(s.words), *(edge for run in s.runs for edge in run[:2])})
    labels = {first: label for first, _, label in s.runs}
    form = [
        {
            "label": labels.get(first, "other"),
            "words": [{"text": word, "box": [1, 2, 30, 40]} for word in s.words[first:last]],
        }
        for first, last in pairwise(edges)
    ]
    return {"form": form}


def _numpy_lists(sentences):
    return pd.DataFrame(
        {"tokens": np.array(s.words, object), "ner_tags": np.array(s.tags(), object)}
        for s in sentences
    ).to_csv(index=False)


def _docbin(sentences):
    vocab, docs = spacy.vocab.Vocab(), DocBin()
    for words, runs in sentences:
        doc = Doc(vocab, words=words, spaces=[True] * (len(words) - 1) + [False])
        doc.ents = [Span(doc, *run) for run in runs]
        docs.add(doc)
    return docs.to_bytes()


def _spacy_v2(sentences):
    def paragraph(s):
        tokens = zip(s.words, s.tags(*"UBIL"), strict=True)
        return {"sentences": [{"tokens": [{"orth": word, "ner": tag} for word, tag in tokens]}]}

    return json.dumps([{"id": 0, "paragraphs": [paragraph(s) for s in sentences]}])


def _dataturks(s):
    points = [
        (label, {"start": a, "end": b - 1, "text": s.text[a:b]}) for a, b, label in s.entities
    ]
    return {
        "content": s.text,
        "annotation": [{"label": [label], "points": [point]} for label, point in points],
    }


def _task(s):
    results = [{"type": "labels", "to_name": "body", "value": value} for value in _studio(s)]
    return {"data": {"ward": "B", "body": s.text}, "annotations": [{"result": results}]}


def _token_rows(sentences):
    return [{"tokens": s.words, "ner_tags": s.tags()} for s in sentences]


WRITERS = {
    "tuples.json": lambda ss: json.dumps(_tuples(ss), indent=1),
    "tuples.jsonl": lambda ss: _lines(_tuples(ss)),
    "tuples.py": lambda ss: (
        "TRAIN_DATA = [\n" + "".join(f"    {row!r},\n" for row in _tuples(ss)) + "]\n"
    ),
    "wrapper.json": lambda ss: json.dumps({"classes": [], "annotations": [None, *_tuples(ss)]}),
    "offsets.jsonl": lambda ss: _lines({"text": s.text, "entities": s.entities} for s in ss),
    "offsets.csv": lambda ss: pd.DataFrame(
        {"text": s.text, "entities": s.entities} for s in ss
    ).to_csv(),
    "doccano.jsonl": lambda ss: _lines({"id": 1, "text": s.text, "label": s.entities} for s in ss),
    "doccano-old.jsonl": lambda ss: _lines(
        {
            "text": s.text,
            "annotations": _objects(s, start_offset="start", end_offset="end", label="label"),
        }
        for s in ss
    ),
    "prodigy.jsonl": lambda ss: _lines(
        {
            "text": s.text,
            "spans": _objects(s, start="start", end="end", label="label"),
            "answer": "accept",
        }
        for s in ss
    ),
    "label-studio.json": lambda ss: json.dumps([_task(s) for s in ss]),
    "label-studio-min.json": lambda ss: json.dumps(
        [
            {"text": s.text, "annotation_id": 1, **({"marks": _studio(s)} if s.runs else {})}
            for s in ss
        ]
    ),
    "label-studio.csv": lambda ss: pd.DataFrame(
        {"annotation_id": 1, "label": json.dumps(_studio(s)) if s.runs else "", "text": s.text}
        for s in ss
    ).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC),
    "label-studio.conll": lambda ss: "-DOCSTART- -X- O\n" + _conll("{word} -X- _ {tag}")(ss),
    "dataturks.json": lambda ss: _lines(map(_dataturks, ss)),
    "tokens.jsonl": lambda ss: _lines(_token_rows(ss)),
    "tokens.parquet": lambda ss: pd.DataFrame(_token_rows(ss)).to_parquet(),
    "spacy-v2.json": _spacy_v2,
    "iob2.conll": _conll("{word} {tag}"),
    "bioes.conll": _conll("{number}\t{word}\t{tag}\t-", *"SBIE"),
    "bilou.conll": _conll("{tag}\t{word}", *"UBIL"),
    "words.csv": lambda ss: word_frame(ss).to_csv(index=False),
    "semicolons.csv": lambda ss: word_frame(ss).to_csv(sep=";", lineterminator="\r\n"),
    "words.tsv": lambda ss: word_frame(ss).to_csv(
        index=False, sep="\t", quoting=csv.QUOTE_NONE, quotechar=None
    ),
    "spaces.txt": lambda ss: word_frame(ss).to_csv(
        index=False, sep=" ", quoting=csv.QUOTE_NONE, quotechar=None
    ),
    "kaggle.csv": _kaggle,
    "words.xlsx": lambda ss: _binary(lambda buffer: word_frame(ss).to_excel(buffer, startrow=2)),
    "words.parquet": lambda ss: word_frame(ss).to_parquet(),
    "pubtator.txt": _pubtator,
    "pubtator.txt.gz": lambda ss: gzip.compress(_pubtator(ss).encode(), mtime=0),
    "brat.zip": _brat,
    "corpus.spacy": _docbin,
    "webanno.tsv": _webanno,
    "bioc.xml": _bioc,
    "i2b2.zip": lambda ss: zipped({f"{at:08}.xml": _i2b2(s) for at, s in enumerate(ss)}),
    "inline.txt": lambda ss: "".join(map(_inline, ss)),
    "slashes.txt": _word_tags("{}/{}"),
    "bars.iob": _word_tags("{}|NN|{}"),
    "misc.conllu": _conll("{number}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NER={tag}"),
    "bmes.txt": _conll("{word} {tag}", *"SBME"),
    "beside.tsv": lambda ss: "".join(f"{s.text}\t{' '.join(s.tags())}\n" for s in ss),
    "beside.csv": lambda ss: pd.DataFrame(
        {"sentence": s.text, "word_labels": ",".join(s.tags())} for s in ss
    ).to_csv(index=False),
    "parallel.zip": lambda ss: zipped(
        {
            "train/seq.in": "".join(f"{s.text}\n" for s in ss),
            "train/seq.out": "".join(f"{' '.join(s.tags())}\n" for s in ss),
        }
    ),
    "numpy.csv": _numpy_lists,
    "gliner.json": lambda ss: json.dumps(
        [{"tokenized_text": s.words, "ner": _last_words(s)} for s in ss]
    ),
    "dygie.jsonl": lambda ss: _lines(map(_dygie, ss)),
    "cluener.json": lambda ss: _lines(map(_cluener, ss)),
    "funsd.jsonl": lambda ss: _lines(map(_funsd, ss)),
}


def write(name, sentences):
    written = WRITERS[name](sentences)
    return written.encode() if isinstance(written, str) else written


def save(folder, content, name="input"):
    """Text, bytes, a list of JSON Lines, or a mapping of names to those, which is a folder."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        for member, inner in content.items():
            save(path, inner, member)
    else:
        content = _lines(content) if isinstance(content, list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class NoteTaker(Reporter):
    def __init__(self):
        super().__init__()
        self.said = ""

    def note(self, message):
        self.said += f"{message}\n"


class Loaded(NamedTuple):
    documents: list
    account: object

    @property
    def mentions(self):
        return [(d.text[a:b], label) for d in self.documents for a, b, label in d.entities]

    @property
    def nested(self):
        return [(d.text[a:b], label) for d in self.documents for a, b, label in d.nested]

    @property
    def notes(self):
        return "\n".join(self.account.notes)


def load(*inputs, **options):
    """As a command reads its data, with the options as the Python API names them."""
    reader = make_reader(Reporter(), **options)
    documents, account = Loader(reader.options.reading, reader.policy).load(inputs)
    check_account(account, reader.policy)
    return Loaded(documents, account)
