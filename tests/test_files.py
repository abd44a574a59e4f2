"""No command harms a file that it did not write, or leaves a copy of the user's text."""

import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from conftest import QUICK, SAMPLE, nersmith, refuse, sample_rows, succeed, write_jsonl

from nersmith.errors import NersmithError
from nersmith.files import LEDGER, discard, replacing

NOTE = "She takes metformin for diabetes."


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


def test_only_our_own_unchanged_file_is_replaced_or_discarded(tmp_path):
    ours, edited, theirs = (tmp_path / name for name in "abc")
    for path in (ours, edited):
        write(path, "first")
    edited.write_text("corrected")
    theirs.write_text("mine")
    write(ours, "second")
    for path in (edited, theirs):
        with pytest.raises(NersmithError, match="move or delete it"):
            write(path, "second")
        discard(path)
    assert [path.read_text() for path in (ours, edited, theirs)] == ["second", "corrected", "mine"]
    discard(ours)
    assert sorted(path.name for path in tmp_path.iterdir()) == [LEDGER, "b", "c"]


def test_a_model_that_a_killed_run_had_moved_aside_comes_back(tmp_path):
    (moved := tmp_path / ".nersmith-0123abcd/earlier/model-best").mkdir(parents=True)
    (moved / "meta.json").write_text("{}")
    write(tmp_path / "other", "")
    assert (tmp_path / "model-best/meta.json").exists() and not hidden(tmp_path)


def test_annotations_called_like_an_output_stay(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = "text,start,end,label\nTook aspirin,5,12,DRUG\n"
    (tmp_path / "labels.csv").write_text(table)
    assert "input and output" in refuse("evaluate", trained, "labels.csv", "--output", ".")
    assert "move or delete" in refuse("evaluate", trained, SAMPLE, "--output", ".")
    assert [path.read_text() for path in tmp_path.iterdir()] == [table]


@pytest.mark.parametrize("has_ledger", [True, False])
def test_the_users_files_in_a_model_folder_stay(trained, small, few, tmp_path, has_ledger):
    folder = shutil.copytree(trained, tmp_path / "model-best")
    if not has_ledger:
        (folder / LEDGER).unlink()
    mine = shutil.copy(small, folder / "mine.jsonl")
    arguments = ("train", mine, "--dev", few, "--output", tmp_path)
    assert "input and output" in refuse(*arguments, "--base", folder)
    succeed(*arguments, *QUICK)
    assert mine.read_bytes() == small.read_bytes()
    assert not (folder / "ner/pieces.json").exists()


def test_a_folder_of_the_users_is_not_taken_for_a_model(small, tmp_path):
    (tmp_path / "model-best").mkdir()
    (tmp_path / "model-best/meta.json").write_text("{}")
    assert "move or delete" in refuse("train", small, "--output", tmp_path)


def test_a_missing_folder_is_not_tagged_as_a_sentence(trained, tmp_path):
    said = refuse("predict", trained, "clinic notes/2024", "--output", tmp_path / "found.csv")
    assert "clinic notes" in said and not (tmp_path / "found.csv").exists()


def test_each_output_keeps_its_own_rejects(trained, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "Fine."}\n{"text": "cut\n')
    good = write_jsonl(tmp_path / "good.jsonl", [{"text": NOTE}])
    assert (
        nersmith(
            "predict", trained, tmp_path / "bad.jsonl", "--output", tmp_path / "x.jsonl"
        ).status
        == 3
    )
    succeed("predict", trained, good, "--output", tmp_path / "x.csv")
    assert [path.name for path in tmp_path.glob("*.rejects.*")] == ["x.rejects.jsonl"]


def hidden(folder):
    return [path for path in folder.glob(".*") if path.name != LEDGER]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_no_helper_and_no_text(trained, tmp_path, name):
    output = tmp_path / "out" / "found.jsonl"
    command = [sys.executable, "-m", "nersmith", "predict", trained, "-", "--output", output]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--processes", "2"], **pipes) as process:
        process.stdin.write(f"{NOTE}\n" * 20_000)
        process.stdin.flush()
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.rglob("found.jsonl")))
        helpers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, name))
        assert process.wait()
        wait_until(lambda: not any(map(is_alive, helpers)))
        assert process.stderr.read().strip().splitlines()[-1:] in (["Error: Interrupted."], [])
    assert not output.exists()
    assert bool(hidden(output.parent)) == (name == "SIGKILL")
    succeed(
        "predict",
        trained,
        write_jsonl(tmp_path / "in.jsonl", sample_rows()[:2]),
        "--output",
        output,
    )
    assert not hidden(output.parent)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_a_stopped_training_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "nersmith", "train", SAMPLE, "--output", tmp_path]
    with subprocess.Popen(
        [*command, "--paths.word_table", "null"], stdout=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: list(tmp_path.glob(".*/model-last")))
        process.terminate()
    assert process.returncode == 143 and not list(tmp_path.iterdir())
