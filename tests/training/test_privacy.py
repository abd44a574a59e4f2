"""What a wheel's weights can give away of the names and numbers that were trained on."""

import io
import random
import string
import zipfile

import numpy as np
import pytest
import spacy
from conftest import build, sample_rows, succeed, write_jsonl

from nersmith.runtime.spelling import hash_features

CHANCE = random.Random(0)
NAMES = ["".join(CHANCE.choices(string.ascii_lowercase, k=9)).title() for _ in range(240)]
RARE, REGULAR, STRANGERS = NAMES[:100], NAMES[100], NAMES[120:]
WHOLE_WORD, LONG_PARTS = 1, [1, 5, 8, 9, 10, 11, 12, 13]  # columns of `hash_features`


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("planted"), sample_rows()[:300]
    for row, name in zip(rows, [*RARE, *[REGULAR] * 40], strict=False):
        for lead, secret, label in (
            (" Patient ", name, "NAME"),
            (", no. ", str(CHANCE.randrange(10**7, 10**8)), "NO"),
        ):
            row["text"] += lead + secret
            row["entities"].append([len(row["text"]) - len(secret), len(row["text"]), label])
    succeed(
        "train",
        write_jsonl(folder / "data.jsonl", rows),
        "--output",
        folder,
        "--training.max_steps",
        "240",
    )
    return folder / "model-best"


def test_no_row_is_learnt_for_a_name_however_many_notes_it_has(planted, tmp_path):
    with zipfile.ZipFile(build(planted, tmp_path, "planted")) as wheel:
        tables = wheel.read(next(name for name in wheel.namelist() if name.endswith("tables.npz")))
    is_learnt = np.load(io.BytesIO(tables))["is_learnt"]

    def learnt(words):
        return is_learnt[hash_features(words, len(is_learnt))]

    assert learnt(["cystitis"])[0, 8]  # its last four letters, which many words share
    assert not learnt([REGULAR])[0, WHOLE_WORD]
    assert learnt(RARE)[:, LONG_PARTS].mean() < learnt(STRANGERS)[:, LONG_PARTS].mean() + 0.02


def test_all_numbers_of_one_length_look_alike(planted):
    nlp = spacy.load(planted)
    docs = nlp.pipe(f"Patient {STRANGERS[0]}, no. {n}" for n in range(10**7, 10**8, 1_234_567))
    assert len({tuple((span.label_, span._.score) for span in doc.ents) for doc in docs}) == 1
    assert [span.label_ for span in nlp(f"Patient {STRANGERS[0]}, no. 12345678").ents] == [
        "NAME",
        "NO",
    ]
