import pandas
import pytest
from conftest import mentions, refuse

import nersmith

TEXT = "Gave aspirin for chest pain"


@pytest.mark.parametrize(
    "table",
    [
        f"text,start,end,label\n{TEXT},5,12,DRUG\nSlept,,,\n{TEXT},17,27,SIGN\n",
        f"Export\n\nText;Start;End;Type\n{TEXT};5.0;12.0;DRUG\n;17;27;SIGN\n\nSlept;;;\n",
        f"id, text, start, end, label\n1, {TEXT}, 5, 12, DRUG\n1, {TEXT}, 17, 27, SIGN\n"
        "2, Slept, NA, NA, NA\n",
        "sentence,text,start_char,end_char,label\n"
        f"{TEXT},aspirin,5,12,DRUG\n{TEXT},chest pain,17,27,SIGN\nSlept,,,,\n",
        f"text,entity,label\n{TEXT},aspirin,DRUG\nSlept,,\n{TEXT},chest pain,SIGN\n",
        f"Export\n\nNote;Type;Mention\n{TEXT};DRUG;Aspirin \n"
        ";SIGN;chest pain\n;DRUG;aspirin\nSlept;;\n",
    ],
)
def test_an_entity_a_row(convert, table):
    documents = convert(table, name="spans.csv")
    assert [document.text for document in documents] == [TEXT, "Slept"]
    assert mentions(documents) == [("aspirin", "DRUG"), ("chest pain", "SIGN")]


def test_words_with_offsets_are_still_words(convert):
    table = "sentence,text,start,end,label\n1,Gave,0,4,O\n1,aspirin,5,12,B-DRUG\n"
    assert [document.text for document in convert(table, name="words.csv")] == ["Gave aspirin"]


def test_a_row_without_its_end_is_named(tmp_path):
    (tmp_path / "a.csv").write_text(f"text,start,end,label\n{TEXT},5,12,DRUG\n{TEXT},17,,SIGN\n")
    assert "line 3" in refuse("convert", tmp_path / "a.csv", "--output", tmp_path / "a.spacy")


@pytest.mark.parametrize(("row", "cause"), [("pain,", "line 4"), ("headache,SIGN", "headache")])
def test_a_mention_without_a_label_or_not_in_its_text_is_named(convert, row, cause):
    table = f"text,entity,label\n{TEXT},aspirin,DRUG\n{TEXT},chest,PART\n{TEXT},{row}\n"
    assert cause in convert.refuses(table, name="mentions.csv")


def test_a_text_without_spaces_is_not_taken_for_a_word(convert):
    table = "text,entity,label\n他住在北京,北京,LOC\n上海很大,上海,LOC\n"
    assert mentions(convert(table, name="zh.csv")) == [("北京", "LOC"), ("上海", "LOC")]


def test_a_dataframe():
    rows = [(TEXT, 5, 12, "DRUG"), ("Slept", None, None, None)]
    docs = nersmith.read(pandas.DataFrame(rows, columns=["text", "start", "end", "label"]))
    assert [[span.text for span in doc.ents] for doc in docs] == [["aspirin"], []]
