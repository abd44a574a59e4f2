"""The cost of one command, run alone on one thread."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RUNS = Path(__file__).with_name("runs")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: int


def use_one_thread() -> None:
    """Start this script again if need be, since numpy reads the variables when it is imported."""
    if not ONE_THREAD.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)


def run_python(*arguments: str | Path, log: Path) -> Cost:
    """Run `python ARGUMENTS` with its output in `log`. Linux and macOS only."""
    log.parent.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, *arguments], stdout=output, stderr=output, env=os.environ | ONE_THREAD
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The command failed; see {log}")
    return Cost(
        cpu_seconds=round(usage.ru_utime + usage.ru_stime, 2),
        wall_seconds=round(time.perf_counter() - started, 2),
        peak_megabytes=usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    )
