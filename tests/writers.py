"""Write tagged sentences in every format, independently of the readers."""

import csv
import gzip
import io
import json
import zipfile
from typing import NamedTuple

import pandas as pd
import spacy
from spacy.tokens import Doc, DocBin, Span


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


def _brat(sentences):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            for number, s in enumerate(sentences):
                spans = (f"T{a}\t{label} {a} {b}\t{s.text[a:b]}\n" for a, b, label in s.entities)
                archive.writestr(f"notes/{number:08}.txt", s.text)
                archive.writestr(f"notes/{number:08}.ann", "".join(spans))

    return _binary(write)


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
}


def write(name, sentences):
    written = WRITERS[name](sentences)
    return written.encode() if isinstance(written, str) else written
