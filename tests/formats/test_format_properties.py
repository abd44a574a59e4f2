import random

import pytest
from conftest import nersmith
from writers import WRITERS, Sentence, word_frame, write

from nersmith.formats.loading import Loader

WORDS = [
    "aspirin", "Tovask", "fever", "of", "the", "NA", "null", "None", "nan", "007", "3.5", "#", "#4",
    '"', ",", ";", "'s", "(", "[", "{", "a|b", "naïve", "µg", "दवाई", "🎉", "O'Varra", "\\",
    "-", ".",
]  # fmt: skip
LABELS = ["DRUG", "creative-work", "internalMedicine", "Größe"]


def random_sentences(seed):
    chance = random.Random(seed)
    sentences = []
    for number in range(chance.randint(1, 8)):
        words = [*chance.choices(WORDS, k=chance.randint(3, 12)), f"word{number}"]
        runs, position = [], chance.randint(0, 2)
        while position < len(words) and (number == 0 or chance.random() < 0.8):
            last = min(len(words), position + chance.randint(1, 4))
            runs.append((position, last, chance.choice(LABELS)))
            position = last + chance.randint(0, 4)
        sentences.append(Sentence(words, runs))
    return sentences


def assert_same(documents, sentences):
    assert [document.text for document in documents] == [s.text for s in sentences]
    assert [document.entities for document in documents] == [s.entities for s in sentences]
    assert not any(document.partial_labels for document in documents)


@pytest.mark.parametrize("name", WRITERS)
def test_what_is_written_is_read_back(name, convert):
    for seed in range(40):
        sentences = random_sentences(seed)
        assert_same(convert(write(name, sentences), name=name), sentences)
        assert not convert.account.exists()


def test_a_dataframe_is_read_back():
    for seed in range(20):
        sentences = random_sentences(seed)
        assert_same(Loader().load([word_frame(sentences)])[0], sentences)


JUNK = [
    b"null", b"[]", b"{}", b"-1", b"1e999", b"true", b'""', b'"', b"\n", b"\t", b",", b" ", b"\x00",
    b"\xff", b"99999999999999999999", b"\\ud83d", b"[[", b"O", b"B-", b"\r", b"1.5",
]  # fmt: skip


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 2, 5, 30, len(data)])
        data = data[:start] + chance.choice([b"", *JUNK, data[start:end] * 2]) + data[end:]
    return data


@pytest.mark.parametrize("name", WRITERS)
def test_a_mutated_file_converts_or_is_refused_whole(name, tmp_path):
    source, output = tmp_path / name, tmp_path / "out" / "corpus.spacy"
    for seed in range(60):
        source.write_bytes(mutated(write(name, random_sentences(seed % 6)), random.Random(seed)))
        output.unlink(missing_ok=True)
        status, said = nersmith("convert", source, "--output", output, "--max-set-aside", "100")
        assert output.exists() == (status == 0)
        assert status == 0 or "Error: " in said
