import pytest
from conftest import found, python, sample_rows, succeed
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


def test_errors_name_python_arguments():
    data = [("Short", {"entities": [(0, 50, "A")]})]
    with pytest.raises(nersmith.NersmithError, match="with max_set_aside=100"):
        nersmith.read(data)
    with pytest.raises(nersmith.NersmithError, match=r"^rules_first=True goes with terms="):
        nersmith.train(data, "unused", rules_first=True)


def test_a_frames_index_comes_back(trained):
    frame = DataFrame({"text": ["She takes metformin."] * 200}).iloc[[5, 13, 117]]
    assert list(nersmith.predict(trained, frame).id) == [5, 13, 117]


def test_the_language_that_was_named_last_holds(small, few, tmp_path):
    docs = nersmith.read(small, lang="de")
    assert (
        nersmith.train(docs, tmp_path, dev=few, overrides=QUICK | {"training.max_steps": 60}).lang
        == "de"
    )
    succeed("convert", small, "--lang", "de", "--output", tmp_path / "de.spacy")
    for lang, options in (("de", ()), ("en", ("--lang", "en"))):
        succeed("convert", tmp_path / "de.spacy", "--output", tmp_path / "x.spacy", *options)
        assert nersmith.read(tmp_path / "x.spacy")[0].lang_ == lang


def test_ner_model_reads_unspaced_text_by_character_and_makes_every_pass(tmp_path):
    sentences = [f"我{verb}{city}开会" for verb in "去在到" for city in ("北京", "成都", "上海")]
    tags = ["O", "O", "B-LOC", "I-LOC", "O", "O"]
    rows = [(n, *pair) for n, text in enumerate(sentences) for pair in zip(text, tags, strict=True)]
    frame = DataFrame(rows, columns=["sentence_id", "words", "labels"])
    model = nersmith.NERModel(args={"output_dir": tmp_path, "num_train_epochs": 200})
    model.train_model(frame, eval_data=frame)
    expected = [[{word: tag} for word, tag in zip(sentences[1], tags, strict=True)]]
    assert model.predict([sentences[1]])[0] == expected
    assert model.predict([list(sentences[1])], split_on_space=False)[0] == expected
    assert model.nlp.config["training"]["max_steps"]["most"] > 10**9
