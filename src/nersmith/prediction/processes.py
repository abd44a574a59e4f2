"""Share a stream of work between this process and helpers, and keep its order."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any

from nersmith.errors import NersmithError

_QUEUED_PER_HELPER = 3
_WAITING_PER_PROCESS = 8  # results held back because an earlier one is not done


def map_in_order[Key, Input, Output](
    work: Callable[[Input], Output], items: Iterable[tuple[Key, Input]], processes: int
) -> Generator[tuple[Key, Output]]:
    """Each key with `work` of its input. Keys stay in this process.

    This process is one of the `processes`. It never waits for a helper to start, which can take
    seconds, so a short job is no slower for having asked for help.
    """
    items = iter(items)
    head = list(islice(items, 2 if processes > 1 else 0))
    waiting: deque[tuple[Key, Future[Output]]] = deque()
    try:
        with ExitStack() as stack:
            count = min(processes, os.process_cpu_count() or 1) - 1 if len(head) == 2 else 0
            packed = pickle.dumps(work) if count else b""
            helpers = [_Helper(packed, stack) for _ in range(count)]
            for key, value in chain(head, items):
                if helper := next((one for one in helpers if one.has_room()), None):
                    future = helper.submit(value)
                else:
                    future = Future()
                    future.set_result(work(value))
                waiting.append((key, future))
                while waiting and (
                    waiting[0][1].done() or len(waiting) > _WAITING_PER_PROCESS * processes
                ):
                    key, future = waiting.popleft()
                    yield key, future.result()
            yield from ((key, future.result()) for key, future in waiting)
    except BrokenExecutor as error:
        raise NersmithError(
            "A process was killed, probably for memory. Lower --processes."
        ) from error


class _Helper:
    """One other process, which is killed when `stack` closes."""

    def __init__(self, work: bytes, stack: ExitStack) -> None:
        # Unlike multiprocessing, loky does not run the user's script again in the new process.
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(1)
        stack.callback(self._pool.shutdown, kill_workers=True)
        self._started = self._pool.submit(_start, work, os.getpid())
        self._queued: list[Future] = []

    def has_room(self) -> bool:
        self._queued = [future for future in self._queued if not future.done()]
        if not self._started.done():
            return False
        self._started.result()  # which raises what went wrong there
        return len(self._queued) < _QUEUED_PER_HELPER

    def submit(self, value: Any) -> Future:
        self._queued.append(self._pool.submit(_do_work, value))
        return self._queued[-1]


_WORK: list[Callable] = []  # in a helper


def _start(work: bytes, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _WORK.append(pickle.loads(work))


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its helpers."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _do_work(value: Any) -> Any:
    return _WORK[0](value)
