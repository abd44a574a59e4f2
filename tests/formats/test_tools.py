"""What annotation tools write beyond their simplest export."""

import json

import pandas
import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from writers import load, save

from nersmith import NersmithError

TEXT = "Gave aspirin for chest pain"
DRUG, SIGN = ("aspirin", "DRUG"), ("chest pain", "SIGN")


def value(quote, label, text=TEXT, kind="labels"):
    start = text.index(quote)
    return {"start": start, "end": start + len(quote), "text": quote, kind: [label]}


def task(*results, data=None, **more):
    return {"data": data or {"text": TEXT}, "annotations": [{"result": results}], **more}


def test_doccano_members_who_share_the_work(tmp_path):
    def member(*labels):
        texts = (TEXT, "Slept well", f"{TEXT} again", f"{TEXT} twice")
        return [{"id": at, "text": texts[at], "label": label} for at, label in enumerate(labels)]

    drug, sign = [5, 12, "DRUG"], [17, 27, "SIGN"]
    files = {"ann.jsonl": member([drug], [], [], [drug, sign])}
    files["bo.jsonl"] = member([], [], [sign], [drug])
    loaded = load(save(tmp_path, files), max_set_aside=100)
    assert len(loaded.documents) == 4
    assert sorted(loaded.mentions) == [DRUG, DRUG, SIGN]
    assert "a file for each member" in loaded.notes


def test_doccano_does_not_read_what_it_imported(tmp_path):
    rows = [{"text": TEXT, "entities": [[0, 4, "DRUG"]], "label": [], "Comments": []}]
    loaded = load(save(tmp_path, rows))
    assert loaded.mentions == [] and "left 'entities'" in loaded.notes


def test_label_studio_names_what_it_leaves(tmp_path):
    results = [
        {"id": "a", "type": "labels", "value": value(*DRUG)},
        {"id": "a", "type": "taxonomy", "value": value("aspirin", ["Oral"], kind="taxonomy")},
        {"id": "b", "type": "taxonomy", "value": value(SIGN[0], ["A", "SIGN"], kind="taxonomy")},
        {"type": "choices", "value": {"choices": ["urgent"]}},
        {"type": "relation", "from_id": "a", "to_id": "b"},
    ]
    loaded = load(save(tmp_path, [task(*results, predictions=[{"result": []}])]))
    assert loaded.mentions == [DRUG, SIGN]
    assert all(word in loaded.notes for word in ("predictions", "choices", "relation", "taxonomy"))


def test_label_studio_with_two_annotated_texts(tmp_path):
    data = {"title": "On codeine", "body": TEXT}
    results = [
        {"to_name": "a", "value": value("codeine", "DRUG", data["title"])},
        {"to_name": "b", "value": value(*SIGN)},
    ]
    loaded = load(save(tmp_path, [task(*results, data=data)]))
    assert [document.text for document in loaded.documents] == list(data.values())
    assert loaded.mentions == [("codeine", "DRUG"), SIGN]


def test_label_studio_csv_with_the_users_names(tmp_path):
    row = {"annotation_id": 1, "annotator": 1, "Befund": TEXT, "id": 1, "station": "B"}
    rows = [
        row | {"medikamente": json.dumps([value(*DRUG)]), "zeichen": json.dumps([value(*SIGN)])},
        row | {"id": 2, "Befund": "Slept"},
        row | {"id": 3, "Befund": "Skipped", "was_cancelled": True},
    ]
    pandas.DataFrame(rows).to_csv(tmp_path / "in.csv", index=False)
    loaded = load(tmp_path / "in.csv")
    assert [document.text for document in loaded.documents] == [TEXT, "Slept"]
    assert loaded.mentions == [DRUG, SIGN]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (task({"value": {"start": "0", "end": "0", "paragraphlabels": ["A"]}}), "paragraphlabels"),
        (
            {"text": TEXT, "annotation_id": 1, "ner": [{"start": "/p", "hypertextlabels": ["A"]}]},
            "hypertextlabels",
        ),
        (
            task(
                {"value": {"start": 2, "end": 5, "labels": ["A"]}},
                data={"text": "https://example.invalid/note.txt"},
            ),
            "only the link",
        ),
    ],
)
def test_label_studio_spans_that_have_no_text(tmp_path, record, cause):
    with pytest.raises(NersmithError, match=cause):
        load(save(tmp_path, [record]))


def test_label_studio_ocr(tmp_path):
    upright = {"x": 10, "y": 20, "width": 30, "height": 5, "rotation": 0}
    turned = {"x": 50, "y": 50, "width": 20, "height": 10, "rotation": 90}
    values = [upright, upright | {"labels": ["DRUG"]}, upright | {"text": ["aspirin"]}]
    results = [{"value": one} for one in (*values, turned | {"text": ["paid"]})]
    loaded = load(save(tmp_path, [task(*results, data={"ocr": "/data/upload/1.png"})]))
    assert loaded.mentions == [DRUG]
    boxes = [box[2:] for box in loaded.documents[0].boxes]
    assert boxes == [(100, 200, 400, 250), (400, 500, 500, 700)]


def test_a_span_rejected_in_prodigy_is_excluded(tmp_path):
    spans = [{"start": 0, "end": 4, "label": "DRUG", "answer": "reject"}]
    loaded = load(save(tmp_path, [{"text": TEXT, "spans": spans, "answer": "accept"}]))
    assert (loaded.mentions, [row.outcome for row in loaded.account.rows]) == ([], ["excluded"])


def docbin(tmp_path, ents=None, **groups):
    doc = Doc(Vocab(), words=[*TEXT.split(), "s"], spaces=[True] * 4 + [False] * 2)
    if ents is not None:
        doc.ents = [Span(doc, *span) for span in ents]
    for name, spans in groups.items():
        doc.spans[name] = [Span(doc, *span) for span in spans]
    return save(tmp_path, DocBin(docs=[doc]).to_bytes(), "in.spacy")


def test_a_span_group_is_read_where_it_is_the_only_annotation(tmp_path):
    loaded = load(docbin(tmp_path, mine=[(1, 2, "DRUG")], coref_clusters=[(0, 1, "A")]))
    assert (loaded.mentions, loaded.documents[0].partial_labels) == ([DRUG], [])
    assert "'mine'" in loaded.notes and "left the span group 'coref_clusters'" in loaded.notes


def test_a_second_span_group_needs_a_choice(tmp_path):
    path = docbin(tmp_path, [(1, 2, "DRUG")], mine=[(3, 5, "SIGN")], copy=[(1, 2, "DRUG")])
    with pytest.raises(NersmithError, match="ents and mine each"):
        load(path)
    assert load(path, tag_column="ents").mentions == [DRUG]
    assert load(path, tag_column=["ents", "mine"]).mentions == [DRUG, SIGN]


def test_a_docbin_keeps_one_inner_span_and_its_own_token_edges(tmp_path):
    loaded = load(docbin(tmp_path, [(3, 5, "SIGN")], sc=[(3, 5, "SIGN"), (3, 4, "PART")]))
    assert loaded.documents[0].text.endswith("chest pains")
    assert (loaded.mentions, loaded.nested) == ([SIGN], [("chest", "PART")])
    assert loaded.account.rows == []


def webanno(layers, *rows):
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", *rows]).replace(" | ", "\t")


DKPRO = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api"
LAYERS = webanno(
    [
        f"{DKPRO}.lexmorph.type.pos.POS|PosValue",
        "#T_SP=webanno.custom.Drug|",
        "#T_SP=webanno.custom.Finding|kind|negated",
        "#T_RL=webanno.custom.Treats|BT_webanno.custom.Drug",
    ],
    "#Text=aspirin for",
    "#Text=pain",
    "1-1 | 0-7 | aspirin | NN | * | _ | _ | 1-3",
    "1-2 | 8-11 | for | IN | _ | _ | _ | _",
    "1-3 | 12-16 | pain | NN | _ | A\\_B | false | _",
)


def test_webanno_layers_need_a_choice(tmp_path):
    path = save(tmp_path, LAYERS, "in.tsv")
    with pytest.raises(NersmithError, match="Drug and Finding"):
        load(path)
    loaded = load(path, tag_column=["Drug", "Finding"])
    assert loaded.documents[0].text == "aspirin for\npain"
    assert loaded.mentions == [("aspirin", "Drug"), ("pain", "A_B")]
    assert "POS" in loaded.notes and "Treats" in loaded.notes


def test_webanno_parts_of_tokens_and_spans_over_two_sentences(tmp_path):
    content = webanno(
        [f"{DKPRO}.ner.type.NamedEntity|identifier|value"],
        "#Text=🎉Harnbys St.",
        "1-1 | 0-9 | 🎉Harnbys | _ | _",
        "1-1.1 | 2-8 | Harnby | * | LOC",
        "1-2 | 10-13 | St. | *[1] | ORG[1]",
        "",
        "#Text=Odes",
        "2-1 | 14-18 | Odes | *[1] | ORG[1]",
        "2-1.1 | 14-17 | Ode | *[1] | ORG[1]",
    )
    assert load(save(tmp_path, content)).mentions == [("Harnby", "LOC"), ("St. Ode", "ORG")]


def test_bioc_offsets_in_bytes_and_in_a_later_passage(tmp_path):
    content = (
        "<collection><source/><document><id>1</id><passage><offset>0</offset><text>A case</text>"
        "</passage><passage><offset>40</offset><sentence><offset>40</offset><text>5 µg aspirin"
        '</text><annotation><infon key="type">DRUG</infon><location offset="46" length="7"/>'
        "<text>aspirin</text></annotation></sentence></passage><relation/></document></collection>"
    )
    loaded = load(save(tmp_path, content))
    assert (loaded.mentions, loaded.documents[0].text) == ([DRUG], "A case\n5 µg aspirin")
    assert "left relations" in loaded.notes


def test_xml_entities_are_never_expanded(tmp_path):
    secret = save(tmp_path, "private", "secret.txt")
    content = (
        f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
        "<r><TEXT>&x;</TEXT><TAGS/></r>"
    )
    with pytest.raises(NersmithError, match="declares XML entities"):
        load(save(tmp_path, content, "in.xml"))


def test_mae_spans_and_links(tmp_path):
    content = (
        f'<Task><TEXT><![CDATA[{TEXT}]]></TEXT><TAGS><DRUG id="D0" spans="5~12" text="aspirin"/>'
        '<TREATS id="L0" fromID="D0" toID="D0"/></TAGS></Task>'
    )
    loaded = load(save(tmp_path, content))
    assert loaded.mentions == [DRUG] and "TREATS" in loaded.notes


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("Gave <DRUG>aspirin</DRUG> if <5 & <unwell>\n", ["Gave aspirin if <5 & <unwell>"]),
        (
            '<DOC>\n<DOCNO>7</DOCNO>\n<TEXT>\nA &amp;\n<ENAMEX TYPE="DRUG">aspirin</ENAMEX>\n'
            "</TEXT>\n</DOC>\n<DOC>Slept</DOC>",
            ["A &\naspirin", "Slept"],
        ),
    ],
)
def test_inline_tags(tmp_path, content, texts):
    loaded = load(save(tmp_path, content))
    assert ([document.text for document in loaded.documents], loaded.mentions) == (texts, [DRUG])


def test_an_inline_tag_that_is_not_closed(tmp_path):
    with pytest.raises(NersmithError, match="line 2: <DRUG> is never closed"):
        load(save(tmp_path, "Gave <DRUG>aspirin</DRUG>\nand <DRUG>codeine\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "chest B-SIGN B-PART\npain I-SIGN O\nnow O O\n"),
        ("a.csv", "word,2,3\nchest,B-SIGN,B-PART\npain,I-SIGN,O\nnow,O,O\n"),
    ],
)
def test_several_tag_columns_are_chosen_or_are_layers(tmp_path, name, content):
    path = save(tmp_path, content, name)
    with pytest.raises(NersmithError, match="2 and 3 each hold"):
        load(path)
    assert load(path, tag_column="3").mentions == [("chest", "PART")]
    body = content.removeprefix("word,2,3\n")
    loaded = load(save(tmp_path, content + f"\n{body}" * 19, name), tag_column=["2", "3"])
    assert (loaded.mentions, loaded.nested) == ([SIGN] * 20, [("chest", "PART")] * 20)


def test_a_second_tag_column_far_down_is_noticed(tmp_path):
    content = "Gave O O\naspirin B-DRUG O\n\n" * 3000 + "pain O B-SIGN\n"
    with pytest.raises(NersmithError, match="2 and 3"):
        load(save(tmp_path, content))


@pytest.mark.parametrize(
    ("content", "text", "found"),
    [
        ("가\tB-PS\n \tI-PS\n나\tI-PS\n다\tO\n", "가 나다", [("가 나", "PS")]),
        ("Gave aspirin\nO B-DRUG\n\nat once\nO O\n", "Gave aspirin", [DRUG]),
        ("Gave aspirin ||| O DRUG\n", "Gave aspirin", [DRUG]),
        ("text_a\tlabel\n在\2成\2都\tO\2B-LOC\2I-LOC\n", "在成都", [("成都", "LOC")]),
        ("Gave,O\naspirin,B-DRUG\n\nnow,O\n", "Gave aspirin", [DRUG]),
        ("Gave <DRUG>aspirin</DRUG>\rnow\r", "Gave aspirin", [DRUG]),
        ("<b> O\naspirin B-DRUG\n<x> O\n</x> O\n", "<b> aspirin <x> </x>", [DRUG]),
        ("Gave/O 1/2/O aspirin/B-DRUG\n", "Gave 1/2 aspirin", [DRUG]),
        ("chest B-Sign\npain I-SIGN\n", "chest pain", [("chest pain", "Sign")]),
        (
            "# text = zum Arzt\n1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n1\tzu\t_\t_\t_\t_\t0\t_\t_\t_\n"
            "2\tdem\t_\t_\t_\t_\t1\t_\t_\t_\n3\tArzt\t_\t_\t_\t_\t1\t_\t_\tB-JOB\n",
            "zu dem Arzt",
            [("Arzt", "JOB")],
        ),
    ],
)
def test_lines_of_tags(tmp_path, content, text, found):
    loaded = load(save(tmp_path, content))
    assert (loaded.documents[0].text, loaded.mentions) == (text, found)


def test_a_file_of_words_finds_its_tags_and_is_read_once(tmp_path):
    files = {"dev.words.txt": "Gave aspirin\nSlept\n", "dev.tags.txt": "O B-DRUG\nO\n"}
    paths = [save(tmp_path, content, name) for name, content in files.items()]
    for inputs in (paths, paths[:1], paths[1:]):
        assert load(*inputs).mentions == [DRUG]
    save(tmp_path, "O B-DRUG O\nO\n", "dev.tags.txt")
    with pytest.raises(NersmithError, match="line 1: there are 2 words but 3 tags"):
        load(paths[0])
