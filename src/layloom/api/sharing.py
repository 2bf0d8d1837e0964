"""Sharing a long run of pages among the cores, with the same results in the same order."""

import logging
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from layloom.api.workers import COMMAND, ONE_THREAD, framed, unframed
from layloom.document import LayloomError

if TYPE_CHECKING:
    from concurrent.futures import Future
    from subprocess import Popen

TRIAL = 0.3  # Seconds of work, from which the rest is foreseen.
WORTHWHILE = 4.0  # Seconds of work that repay starting the workers, even on two cores.
_MOST_WORKERS = 8  # Each takes some 130 MB.
_AHEAD = 8  # Items for each worker, so that a slow one does not leave the others idle.

type _Reply[R] = tuple[R, list[logging.LogRecord]] | None


@contextmanager
def shared[T, R](
    job: Callable[[T], R], items: Iterable[T], size: Callable[[T], int], total: int
) -> Iterator[Iterator[tuple[T, Callable[[], R]]]]:
    """Each item, with a function that returns the job's result for it or raises its error.

    The work starts here, and moves to other processes if it proves long. `total` is about the sum of the sizes.
    """
    with ExitStack() as stack:
        yield _share(job, iter(items), size, total, stack)


def _share[T, R](
    job: Callable[[T], R], items: Iterator[T], size: Callable[[T], int], left: int, stack: ExitStack
) -> Iterator[tuple[T, Callable[[], R]]]:
    seconds, done, is_warm = 0.0, 0, False

    def timed(item: T) -> R:
        nonlocal seconds, done, is_warm
        started = time.perf_counter()
        result = job(item)
        if is_warm:  # The first loads the model.
            seconds, done = seconds + time.perf_counter() - started, done + size(item)
        is_warm = True
        return result

    for item in items:
        yield item, partial(timed, item)
        left -= size(item)
        if done and seconds >= TRIAL and seconds * left / done > WORTHWHILE:
            break
    else:
        return
    if (count := _worker_count()) < 2 or not (packed := _packed(job)):
        yield from ((item, partial(job, item)) for item in items)
        return

    def result(item: T, future: Future[_Reply[R]]) -> R:
        # What failed there is done again here, so that it fails, or succeeds, just as it would have alone.
        if (reply := future.result()) is None:
            return job(item)
        for record in reply[1]:
            logging.getLogger(record.name).handle(record)
        return reply[0]

    team = stack.enter_context(closing(_Team(packed, count)))
    team.start()  # Only now, so that an interrupt while they start still ends them.
    pending: deque[tuple[T, Callable[[], R]]] = deque()
    for item in items:
        pending.append((item, partial(result, item, team.submit(item))))
        if len(pending) > _AHEAD * count:
            yield pending.popleft()
    yield from pending


def _worker_count() -> int:
    """None where Python is built into another program, or has loaded a language or picture model of gigabytes."""
    is_python = Path(sys.executable or "").name.lower().startswith("python") and not hasattr(sys, "frozen")
    cores = int(os.environ.get("LAYLOOM_THREADS") or min(os.process_cpu_count() or 1, _MOST_WORKERS))
    return cores * (is_python and "transformers" not in sys.modules)


def _packed(job: object) -> bytes | None:
    """A job that holds an open file cannot be sent."""
    with suppress(pickle.PicklingError, TypeError, LayloomError):
        return pickle.dumps(job)
    return None


class _Team:
    """Workers that have been given one job, and a thread to wait on each."""

    def __init__(self, job: bytes, count: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._job, self._count, self._threads = job, count, ThreadPoolExecutor(count)
        self._workers: list[Popen[bytes]] = []
        self._idle: SimpleQueue[tuple[Popen[bytes], bytes | None]] = SimpleQueue()

    def start(self) -> None:
        from subprocess import PIPE, Popen

        environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        with suppress(OSError):
            for _ in range(self._count):
                # In a session of its own, it does not hear the terminal's Ctrl+C.
                self._workers.append(Popen(COMMAND, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True))
                self._idle.put((self._workers[-1], self._job))

    def submit(self, item: object) -> Future[Any]:
        return self._threads.submit(self._ask, item)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(OSError), worker:  # Closes its pipes, and waits for it.
                pass

    def _ask(self, item: object) -> Any:
        if not self._workers:
            return None
        worker, job = self._idle.get()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(framed((_work, (job, item))))
            worker.stdin.flush()
            return unframed(worker.stdout)
        except OSError, EOFError, RecursionError:
            return None
        finally:
            self._idle.put((worker, None))


_jobs: list[Callable[[Any], object]] = []  # In a worker, its one job.


def _work(packed: bytes | None, item: object) -> _Reply[object]:
    """In a worker: the result and the notes that go with it, or None if it failed. The job comes with the first."""
    from logging.handlers import BufferingHandler

    notes, logger = BufferingHandler(sys.maxsize), logging.getLogger("layloom")
    logger.handlers = [notes]
    with suppress(Exception):
        _jobs.extend([pickle.loads(packed)] if packed else [])
        return _jobs[0](item), [
            logging.makeLogRecord(vars(r) | {"msg": r.getMessage(), "args": ()}) for r in notes.buffer
        ]
    return None
