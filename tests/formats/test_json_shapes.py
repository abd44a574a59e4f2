"""JSON and tables as tools and data sets write them, and what is never guessed at."""

import json
import re
import shlex

import pandas
import pytest
from pyarrow import Table, parquet
from writers import load, save

from nersmith import NersmithError
from nersmith.errors import NoAnnotations

TEXT = "Gave aspirin for chest pain today ."
WORDS = TEXT.split()
TAGS = ["O", "B-DRUG", "O", "B-SIGN", "I-SIGN", "O", "O"]
SPANS = [(5, 12, "DRUG"), (17, 27, "SIGN")]
FOUND = [("aspirin", "DRUG"), ("chest pain", "SIGN")]


def each(make):
    return [make(start, end, label, TEXT[start:end]) for start, end, label in SPANS]


OBJECTS = each(lambda a, b, label, _: {"start": a, "end": b, "label": label})
QUOTED = each(lambda a, b, label, quote: {"text": quote, "label": label})
RECORDS = {
    "presidio": {
        "full_text": TEXT,
        "spans": each(lambda a, b, label, quote: {
            "entity_type": label, "entity_value": quote, "start_position": a, "end_position": b}),
    },
    "cmeee": {
        "text": TEXT,
        "entities": each(lambda a, b, label, quote: {
            "start_idx": a, "end_idx": b - 1, "type": label, "entity": quote}),
    },
    "offset and length": {
        "text": TEXT,
        "entities": each(lambda a, b, label, _: {"offset": a, "length": b - a, "category": label}),
    },
    "offsets in an object": {
        "text": TEXT,
        "entities": each(lambda a, b, label, _: {"label": label, "at": {"start": a, "end": b}}),
    },
    "an unknown key that selects the quote": {
        "text": f"{TEXT} No aspirin",
        "entities": each(lambda a, b, label, quote: {"text": quote, "type": label, "loc": a}),
    },
    "a pair that a spreadsheet has changed": {
        "text": f"{TEXT} No aspirin",
        "entities": each(lambda a, b, label, quote: {
            "name": quote, "type": label, "pos": [float(a), str(b)]}),
    },
    "a range as a string": {
        "text": TEXT,
        "entities": each(lambda a, b, label, _: {"type": label, "span": f"{a}:{b}"}),
    },
    "pairs and scores": {"text": TEXT, "entities": [[[5, 12], "DRUG"], [17, 27, "SIGN", 0.9]]},
    "columns of spans": {
        "text": TEXT,
        "ner": {"start": [5, 17], "end": [12, 27], "label": ["DRUG", "SIGN"]},
    },
    "spans under an unknown key": {"text": TEXT, "privacy_mask": OBJECTS},
    "a text under an unknown key": {"id": "7", "ward": "B", "Befund": TEXT, "entities": QUOTED},
    "a fenced reply": {
        "input": TEXT,
        "output": f"```json\n{json.dumps({'entities': QUOTED})}\n```",
    },
    "a reply of labels and texts": {
        "input": TEXT,
        "response": json.dumps({"DRUG": ["aspirin"], "SIGN": ["chest pain"], "TEST": []}),
    },
    "doc.to_json": {
        "text": TEXT,
        "ents": OBJECTS,
        "sents": [{"start": 0, "end": 35}],
        "tokens": [{"id": 0, "start": 0, "end": 4, "tag": "VBD"}],
    },
    "words by their index": {
        "text": TEXT,
        "tokens": [{"text": word, "id": at} for at, word in enumerate(WORDS)],
        "spans": [
            {"token_start": 1, "token_end": 1, "label": "DRUG"},
            {"token_start": 3, "token_end": 4, "label": "SIGN"},
        ],
    },
    "quoted words of a text": {
        "sentence": TEXT,
        "entities": [
            {"name": "aspirin", "type": "DRUG", "pos": [1, 2]},
            {"name": "chest pain", "type": "SIGN", "pos": [3, 5]},
        ],
    },
    "words counted in each sentence": {
        "sentences": [WORDS[:3], WORDS[3:]],
        "ners": [[[1, 1, "DRUG"]], [[0, 1, "SIGN"]]],
    },
    "tags by sentence": {"tokens": [WORDS[:3], WORDS[3:]], "labels": [TAGS[:3], TAGS[3:]]},
    "pairs": list(zip(WORDS, TAGS, strict=True)),
    "two lists": [WORDS, TAGS],
    "word objects": {"tokens": [{"text": w, "ner": t} for w, t in zip(WORDS, TAGS, strict=True)]},
    "tags under an unknown key": {"words": WORDS, "slots": TAGS},
    "tags in a string": {"text": TEXT, "tags": " ".join(TAGS)},
    "numbers beside their names": {"tokens": WORDS, "ner_tags": [0, 1, 0, 2, 3, 0, 0], "bio": TAGS},
    "tags beside equal spans": {"text": TEXT, "tokens": WORDS, "ner_tags": TAGS, "spans": OBJECTS},
    "wikiann": {
        "tokens": WORDS,
        "ner_tags": TAGS,
        "langs": ["en"] * 7,
        "spans": ["DRUG: aspirin", "SIGN: chest pain"],
    },
    "a span for each word": {
        "text": TEXT,
        "entities": [[5, 12, "B-DRUG"], [17, 22, "B-SIGN"], [23, 27, "I-SIGN"]],
    },
    "rasa": {"rasa_nlu_data": {"common_examples": [{
        "text": TEXT,
        "entities": each(lambda a, b, label, _: {"start": a, "end": b, "entity": label}),
    }]}},
    "bioc": {"documents": [{"id": "1", "passages": [{
        "offset": 100,
        "text": TEXT,
        "annotations": each(lambda a, b, label, quote: {
            "infons": {"type": label}, "text": quote,
            "locations": [{"offset": a + 100, "length": b - a}]}),
    }]}]},
    "kaggle": {"Sentence #": "Sentence: 1", "Sentence": TEXT, "Tag": str(TAGS)},
    "pandas by column": {"text": {"0": TEXT}, "entities": {"0": SPANS}},
    "an unknown wrapper": {"version": 2, "train": [{"text": TEXT, "entities": SPANS}]},
}  # fmt: skip


@pytest.mark.parametrize("name", RECORDS)
def test_a_shape(tmp_path, name):
    record = RECORDS[name]
    content = json.dumps([record] if isinstance(record, list) else record)
    loaded = load(save(tmp_path, content, "in.json"))
    assert (loaded.mentions, len(loaded.documents)) == (FOUND, 1)


def test_an_entity_a_line(tmp_path):
    assert load(save(tmp_path, [{"text": TEXT} | span for span in OBJECTS])).mentions == FOUND


@pytest.mark.parametrize(
    ("key", "value", "what"),
    [
        ("predictions", OBJECTS[:1], "predictions"),
        ("relations", [{"head": 0, "child": 1, "label": "TREATS"}], "relations"),
        ("clusters", [[[0, 4], [5, 12]]], "coreference"),
        ("label", "urgent", "document classes"),
        ("tags", ["urgent", "ward"], "document classes"),
        ("pos_tags", [1, 2, 3, 4, 5, 6, 7], "part-of-speech"),
        ("model", [OBJECTS[0] | {"score": 0.4}], "predictions"),
    ],
)
def test_what_is_not_entity_annotation_is_left_and_named(tmp_path, key, value, what):
    loaded = load(save(tmp_path, [{"text": TEXT, "entities": SPANS, key: value}]))
    assert loaded.mentions == FOUND
    assert f"left {key!r}: {what}" in loaded.notes


@pytest.mark.parametrize(
    ("record", "named"),
    [
        ({"text": TEXT, "entities": SPANS, "second": [[0, 4, "VERB"]]}, "entities and second"),
        ({"text": TEXT, "entities": SPANS, "Entities": SPANS[:1]}, "entities and Entities"),
        ({"tokens": WORDS, "ner_tags": TAGS, "fine": ["B-X"] * 7}, "ner_tags and fine"),
        ({"text": TEXT, "entities": [{"text": "aspirin", "label": "D", "nth": 2}]}, "'nth'"),
        ({"text": TEXT, "entities": [{"text": "aspirin", "label": "D", "pos": [30, 37]}]}, "30-37"),
        ({"text": TEXT, "entities": [{"start": 5, "end": 12, "entity": "aspirin"}]}, "no label"),
        ({"text": TEXT, "entities": SPANS, "meta": {"review": {"kept": OBJECTS}}}, "'meta'"),
        ({"text": TEXT, "entities": SPANS, "more": {"TIME": ["today"]}}, "'more'"),
        ({"text": TEXT, "entities": ["aspirin"]}, "'aspirin'"),
        ({"text": "Gave it", "tags": "O O O B-A I-A I-A O"}, "2 words between spaces but 7"),
        ({"tokens": WORDS, "entities": [[3, 4, "SIGN"]]}, "--offsets"),
        ({"text": TEXT, "entities": [[1, 2, "A"], [2, 3, "B"], [6, 7, "C"]]}, "--offsets"),
        ({"text": "他去了成都和京。", "entities": [[3, 4, "LOC"], [6, 6, "LOC"]]}, "--offsets"),
        ({"train": [{"text": TEXT, "entities": SPANS}], "test": [{"text": "a"}]}, "'test'"),
        ({"%FEATURE_STRUCTURES": []}, "WebAnno TSV"),
    ],
)
def test_what_is_unclear_stops_the_command_by_name(tmp_path, record, named):
    with pytest.raises(NersmithError, match=re.escape(named)) as caught:
        load(save(tmp_path, [record]))
    assert not isinstance(caught.value, NoAnnotations)


@pytest.mark.parametrize(
    ("offsets", "span"),
    [
        ("words", [3, 5]),
        ("words-inclusive", [3, 4]),
        ("characters", [17, 27]),
        ("characters-inclusive", [17, 26]),
    ],
)
def test_the_user_can_say_what_offsets_count(tmp_path, offsets, span):
    path = save(tmp_path, [{"tokens": WORDS, "entities": [[*span, "SIGN"]]}])
    loaded = load(path, offsets=offsets)
    assert (loaded.mentions, loaded.account.rows) == (FOUND[1:], [])


def test_the_account_says_what_offsets_were_taken_to_count(tmp_path):
    path = save(tmp_path, [{"tokens": WORDS, "ner": [[1, 1, "DRUG"], [3, 4, "SIGN"]]}])
    assert "offsets count words, and ends are inclusive" in load(path).notes


def test_keys_are_chosen_or_read_as_layers(tmp_path):
    path = save(tmp_path, [{"text": TEXT, "drugs": SPANS[:1], "signs": SPANS[1:]}])
    chosen = load(path, tag_column="signs")
    assert chosen.mentions == FOUND[1:] and "left 'drugs'" in chosen.notes
    assert load(path, tag_column=["drugs", "signs"]).mentions == FOUND


def test_two_columns_of_numbered_tags_have_their_own_names(tmp_path):
    names = {"ner_tags": ["O", "B-DRUG"], "fine_ner_tags": ["O", "B-NSAID"]}
    features = {column: {"feature": {"names": listed}} for column, listed in names.items()}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    columns = {"tokens": [["Gave", "aspirin"]], **{column: [[0, 1]] for column in names}}
    parquet.write_table(Table.from_pydict(columns, metadata=metadata), tmp_path / "in.parquet")
    with pytest.raises(NersmithError, match="ner_tags and fine_ner_tags"):
        load(tmp_path / "in.parquet")
    loaded = load(tmp_path / "in.parquet", tag_column="fine_ner_tags")
    assert loaded.mentions == [("aspirin", "NSAID")]


def test_lists_that_numpy_printed(tmp_path):
    pandas.DataFrame({"text": [TEXT], "entities": [OBJECTS]}).to_parquet(tmp_path / "in.parquet")
    pandas.read_parquet(tmp_path / "in.parquet").to_csv(tmp_path / "in.csv")
    assert load(tmp_path / "in.csv").mentions == FOUND
    scalars = f"text,entities\n{TEXT},\"[(np.int64(5), np.int64(12), np.str_('DRUG'))]\"\n"
    assert load(save(tmp_path, scalars, "b.csv")).mentions == FOUND[:1]
    with pytest.raises(NersmithError, match="numpy has shortened"):
        load(save(tmp_path, "tokens,tags\n['a' ... 'b'],['O' ... 'O']\n", "c.csv"))


ODD = each(lambda a, b, label, quote: {"von": a, "bis": b, "art": label, "wort": quote})


@pytest.mark.parametrize(
    "content",
    [
        [{"inhalt": TEXT, "marken": ODD}],
        [{"source": TEXT, "my-job": {"annotations": {"entities": OBJECTS}}}],
        [{"text": TEXT, "annotations": each(lambda a, b, c, _: {"start": a, "end": b, "cui": c})}],
        json.dumps({"export": {"files": [{"meta": {"body": TEXT}, "marks": ODD}]}}),
        [{"messages": [{"role": "user", "content": TEXT}, {"content": json.dumps(QUOTED)}]}],
        json.dumps({"n1": {"body": TEXT, "marks": ODD}}),
        json.dumps({"a": [{"text": TEXT, "entities": SPANS}], "b": [{"text": "", "entities": []}]}),
    ],
)
def test_a_refusal_prints_the_select_that_works(tmp_path, content):
    path = save(tmp_path, content, "in.json")
    with pytest.raises(NersmithError) as caught:
        load(path)
    expression = shlex.split(str(caught.value).rpartition("--select ")[2].removesuffix("."))[0]
    assert load(path, select=expression).mentions == FOUND


@pytest.mark.parametrize("prefix", ["", "examples[]."])
def test_select_is_for_each_record_or_for_the_file(tmp_path, prefix):
    path = save(tmp_path, json.dumps({"examples": [{"inhalt": TEXT, "m": ODD}]}), "in.json")
    expression = prefix + "{text: inhalt, entities: m[].{start: von, end: bis, label: art}}"
    assert load(path, select=expression).mentions == FOUND


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("{text: ", "not a JMESPath"), ("{text: body}", "'inhalt'"), ("abs(inhalt)", "fails here")],
)
def test_a_faulty_select(tmp_path, expression, cause):
    with pytest.raises(NersmithError, match=cause):
        load(save(tmp_path, [{"inhalt": TEXT}]), select=expression)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.jsonl", [{"text": TEXT, "label": "urgent"}], ["JSON Lines", "'label' holds 'urgent'"]),
        ("a.csv", "body,ward\nSlept,B\n", ["table", "'body', 'ward'", "nothing is called text"]),
        ("a.csv", "text,label\nso good,yes\nso bad,no\n", ["'label' holds 'yes'"]),
        ("a.csv", "word,tag\nGave,VBD\nhim,PRP\naspirin,NN\n", ["parts of speech"]),
        ("a.csv", "1,Gave,VBD,O\n1,aspirin,NN,B-DRUG\n", ["column 4", "header"]),
        ("a.pkl", b"\x80\x04\x95", ["pickle"]),
        ("a.xml", "<notes><note><body>Slept</body></note></notes>", ["body, note, notes"]),
    ],
)
def test_a_refusal_names_what_was_found(tmp_path, name, content, said):
    with pytest.raises(NersmithError) as caught:
        load(save(tmp_path, content, name))
    assert [part for part in said if part not in str(caught.value)] == []
