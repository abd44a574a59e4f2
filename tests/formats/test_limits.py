"""Input that unpacks to too much is refused in little memory, and a damaged archive by name."""

import bz2
import gzip
import io
import lzma
import random
import tracemalloc
import zipfile
import zlib
from compression import zstd
from contextlib import contextmanager, suppress

import pytest
from openpyxl import Workbook
from writers import load, save, zipped

from nersmith import NersmithError
from nersmith.formats.containers import excel
from nersmith.steps.data import Reader

ROWS = b'{"text": "Took aspirin.", "entities": [[5, 12, "DRUG"]]}\n' * 50
PACKED = {
    "a.jsonl.gz": gzip.compress(ROWS),
    "a.jsonl.bz2": bz2.compress(ROWS),
    "a.jsonl.xz": lzma.compress(ROWS),
    "a.jsonl.zst": zstd.compress(ROWS),
    **{f"{method}.zip": zipped({"a.jsonl": ROWS}, method) for method in (0, 8, 12, 14, 93)},
}


@contextmanager
def memory_below(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


def test_a_gzip_bomb(tmp_path):
    path = save(tmp_path, gzip.compress(b"a" * 2**24) * 256, "a.jsonl.gz")
    with memory_below(100), pytest.raises(NersmithError, match="limit of 1 GiB"):
        load(path)
    with memory_below(200), pytest.raises(NersmithError, match="line 1: the line is longer"):
        list(Reader().stream(path))


def test_a_zip_bomb_of_many_members(tmp_path):
    member = zstd.compress(b"a" * 2**24)  # for speed, the zip itself holds each uncompressed
    texts = list(Reader().stream(save(tmp_path, zipped({"a.txt.zst": member * 256}), "a.zip")))
    assert "larger, unpacked, than the limit" in str(texts[0].problem)
    files = {f"{number}.txt": b"a" * 2**24 for number in range(65)}
    path = save(tmp_path, zipped(files, zipfile.ZIP_ZSTANDARD), "b.zip")
    with memory_below(10), pytest.raises(NersmithError, match="limit of 1 GiB"):
        load(path)


def test_a_docbin_bomb(tmp_path):
    packer = zlib.compressobj(1)
    data = b"".join(packer.compress(bytes(2**24)) for _ in range(65)) + packer.flush()
    with memory_below(100), pytest.raises(NersmithError, match="limit of 1 GiB"):
        load(save(tmp_path, data, "a.spacy"))


def wide_workbook(far_value):
    book, buffer = Workbook(), io.BytesIO()
    book.active.append(["text"])
    for row in range(2, 502):
        book.active.cell(row, 1, "Slept.")
        book.active.cell(row, 16384, far_value).number_format = "0.0"
    book.save(buffer)
    return buffer.getvalue()


def test_formatted_cells_far_from_a_table_cost_nothing(tmp_path):
    path = save(tmp_path, wide_workbook(None), "a.xlsx")
    with memory_below(20):
        assert len(list(Reader().stream(path))) == 500


def test_a_workbook_with_too_many_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_CELLS", 100_000)
    with pytest.raises(NersmithError, match="row 8: the workbook is past the limit"):
        list(Reader().stream(save(tmp_path, wide_workbook(1), "a.xlsx")))


@pytest.mark.parametrize("name", PACKED)
def test_an_archive_is_read_or_if_damaged_refused(tmp_path, name):
    data = PACKED[name]
    assert len(load(save(tmp_path, data, name)).documents) == 50
    with pytest.raises(NersmithError, match="cannot be read"):
        load(save(tmp_path, data[:-30], name))
    chance = random.Random(0)
    for _ in range(150):
        at = chance.randrange(len(data))
        path = save(tmp_path, data[:at] + chance.randbytes(2) + data[at + 2 :], name)
        with suppress(NersmithError):
            load(path)
        with suppress(NersmithError):
            list(Reader().stream(path))
