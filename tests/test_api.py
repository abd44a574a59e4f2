import pytest
from conftest import found, python, sample_rows
from pandas import DataFrame

import nersmith

QUICK = {"training.max_steps": 90, "paths.word_table": None}
DRUGS = ["aspirin", "codeine", "heparin", "insulin", "lithium", "senna"]


def words_frame(single="B-DRUG", begin="B-SIGN", end="I-SIGN"):
    sentences = [
        [("Took", "O"), (drug, single), ("for", "O"), (part, begin), ("pain", end), (".", "O")]
        for drug in DRUGS
        for part in ("chest", "back", "knee")
    ]
    rows = [(number, *pair) for number, pairs in enumerate(sentences) for pair in pairs]
    return DataFrame(rows, columns=["sentence_id", "words", "labels"])


def test_from_tuples_to_frames_without_a_word_printed(tmp_path, capfd):
    data = [(row["text"], {"entities": row["entities"]}) for row in sample_rows()[:100]]
    nlp = nersmith.train(data, tmp_path, overrides=QUICK)
    scores = nersmith.evaluate(nlp, data).to_frame()
    assert scores.loc["(all)", "f1"] > 0.3
    assert scores.loc["(all)", "gold"] == sum(len(doc.ents) for doc in nersmith.read(data))
    texts = [text for text, _ in data]
    entities = nersmith.predict(nlp, DataFrame({"text": texts})).dropna()
    assert list(entities.text) == [span.text for doc in nlp.pipe(texts) for span in doc.ents]
    assert nersmith.package(nlp, tmp_path, name="mine", version="1.0.0").is_file()
    assert capfd.readouterr() == ("", "")


def test_a_frame_is_read_with_options():
    docs = nersmith.read(words_frame(), rename={"SIGN": "SYMPTOM"})
    assert found(docs[0]) == [("aspirin", "DRUG"), ("chest pain", "SYMPTOM")]


def test_errors_are_raised():
    with pytest.raises(nersmith.NersmithError, match="outside the text"):
        nersmith.read([("Short", {"entities": [(0, 50, "A")]})])
    with pytest.raises(nersmith.NersmithError, match="encodng is not an option"):
        nersmith.read([], encodng="cp1252")


def test_help_needs_neither_torch_nor_spacy():
    said = python("-X", "importtime", "-m", "nersmith", "train", "--help").said
    assert "--terms" in said
    assert not {"torch", "spacy"} & {line.split("|")[-1].strip() for line in said.splitlines()}


@pytest.mark.parametrize("tags", [("B-DRUG", "B-SIGN", "I-SIGN"), ("S-DRUG", "B-SIGN", "E-SIGN")])
def test_ner_model(tmp_path, tags):
    frame = words_frame(*tags)
    model = nersmith.NERModel(args={"output_dir": tmp_path, "num_train_epochs": 60})
    model.train_model(frame, eval_data=frame)
    results, _, predicted = model.eval_model(frame)
    assert results == {"precision": 1, "recall": 1, "f1_score": 1}
    assert [tag for sentence in predicted for tag in sentence] == list(frame.labels)

    words = ["Took", "senna", "for", "back", "pain."]
    tagged = [dict([pair]) for pair in zip(words, ["O", tags[0], "O", *tags[1:]], strict=True)]
    again = nersmith.NERModel("fast", tmp_path)
    assert again.predict([" ".join(words), ""])[0] == [tagged, []]
    assert again.predict([words * 500], split_on_space=False)[0] == [tagged * 500]
    with pytest.raises(nersmith.NersmithError, match="overwrite_output_dir"):
        model.train_model(frame)


def test_ner_model_refuses_by_name(tmp_path):
    with pytest.raises(nersmith.NersmithError, match="max_seq_length"):
        nersmith.NERModel(args={"max_seq_length": 128})
    with pytest.raises(nersmith.NersmithError, match="SIGN, which `labels` lacks"):
        nersmith.NERModel(labels=["O", "B-DRUG"]).train_model(words_frame(), tmp_path)
