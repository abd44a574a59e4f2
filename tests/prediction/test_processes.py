"""Commands and scripts as whole processes: how they share work, and how they end."""

import os
import sys
import time
import zipfile

import pytest
from conftest import QUICK, ROOT, python, refuse, sample_rows, succeed, write_jsonl

from nersmith.prediction.processes import map_in_order

SCRIPT = """
import sys, nersmith
print("started")
frame = nersmith.predict(sys.argv[1], ["She takes metformin."] * 5000, processes=2)
print(set(frame.text), len(frame))
"""


def test_training_ends_with_its_own_last_line(small, tmp_path):
    said = python("-m", "nersmith", "train", small, "--output", tmp_path, *QUICK).said
    assert "nanobind" not in said and "Traceback" not in said


def test_a_script_without_a_main_guard_runs_once(trained, tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    assert python(tmp_path / "mine.py", trained).said == "started\n{'metformin'} 5000\n"


def test_the_projects_script_takes_processes(trained, tmp_path):
    data = write_jsonl(tmp_path / "in.jsonl", sample_rows() * 3)
    said = python(ROOT / "scripts/predict.py", trained, data, "--processes", "2").said
    assert said == succeed("predict", trained, data)


class WhoDidIt:
    """Work that takes a helper `seconds` to load."""

    def __init__(self, seconds):
        self.seconds = seconds

    def __setstate__(self, state):
        time.sleep(state["seconds"])

    def __call__(self, value):
        return value, os.getpid()


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="one core gets no helper")
def test_a_helper_takes_a_share_and_the_order_stays():
    workers = set()

    def until_both_have_worked():
        for number in range(6_000):
            if len(workers) < 2:
                time.sleep(0.01)
                yield number, number

    results = []
    for key, (value, worker) in map_in_order(WhoDidIt(0), until_both_have_worked(), 2):
        workers.add(worker)
        results.append((key, value))
    assert len(workers) == 2
    assert results == [(number, number) for number in range(len(results))]


def test_a_short_job_does_not_wait_for_its_helpers():
    results = list(map_in_order(WhoDidIt(3_600), [(n, n) for n in range(50)], 2))
    assert results == [(n, (n, os.getpid())) for n in range(50)]


def test_a_damaged_zstd_zip_is_refused(trained, tmp_path):
    path = tmp_path / "notes.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("notes.csv", "text\n" + "She takes metformin.\n" * 100)
    path.write_bytes(path.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"\0\0\0\0"))
    assert "cannot be read" in refuse("predict", trained, path)


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need wait4")
def test_the_benchmarks_count_a_worker_that_nobody_waits_for(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from measure import run_python

    worker = (
        "import time; held = b'x' * 200_000_000\n"
        "while time.process_time() < 1: pass\n"
        "print(flush=True); time.sleep(1)"
    )
    parent = (
        "import os, subprocess, sys, time\n"
        f"worker = subprocess.Popen([sys.executable, '-c', {worker!r}], stdout=-1)\n"
        "worker.stdout.readline(); time.sleep(0.5); os._exit(0)"
    )
    cost = run_python("-c", parent, log=tmp_path / "log")
    assert cost.cpu_seconds >= 0.9 and cost.peak_megabytes > 190
