"""The cost of one command, run alone on one thread."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

RUNS = Path(__file__).with_name("runs")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SAMPLING_SECONDS = 0.05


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
    """Run `python ARGUMENTS` with its output in `log`. Linux and macOS only.

    The system's totals miss workers that the command does not wait for, and give the memory of one
    process only. So all its processes are also sampled, and the larger figure counts.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    seconds: dict[int, float] = {}
    peak = 0
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, *arguments], stdout=output, stderr=output, env=os.environ | ONE_THREAD
        )
        root = psutil.Process(process.pid)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.NoSuchProcess):
                family = [root, *root.children(recursive=True)]
                seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(_SAMPLING_SECONDS)
    _, process.returncode, usage = ended
    if process.returncode:
        raise SystemExit(f"The command failed; see {log}")
    # A new process starts with its parent's peak, so only a higher one is its own.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10))
    return Cost(
        cpu_seconds=round(max(usage.ru_utime + usage.ru_stime, sum(seconds.values())), 2),
        wall_seconds=round(time.perf_counter() - started, 2),
        peak_megabytes=peak // 2**20,
    )
