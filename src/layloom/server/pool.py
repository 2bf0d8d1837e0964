"""Worker processes. Threads would share one interpreter lock, and a slow job could neither be passed nor stopped.

The standard pools do not serve: they re-run the caller's script, and have no way to let a quick job by.
"""

import asyncio
import os
import pickle
import tempfile
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from layloom.api.workers import COMMAND, LENGTH, ONE_THREAD, framed
from layloom.server.replies import RefusalError, Reply
from layloom.server.settings import Limits
from layloom.server.worker import answer

SPARES = 4  # Extra processes, which exist only while slow jobs hold the usual ones.
_PATIENCE = 0.5  # Seconds after which a job counts as slow, and gives its turn to the next.
_SPARE_LIFE = 60
_GRACE = 3  # Seconds for an idle process to end by itself.


class Pool:
    def __init__(self, limits: Limits, warm_up: Callable[[], Reply]) -> None:
        self._limits, self._warm_up = limits, warm_up
        self._turns, self._places = asyncio.Semaphore(limits.workers), asyncio.Semaphore(limits.workers + SPARES)
        self._alive: set[Process] = set()
        self._idle: dict[Process, float] = {}  # Since when. The last has the warmest caches, and goes first.
        self._waiting = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with tempfile.TemporaryDirectory(prefix="layloom-") as self._scratch:
            try:
                # With two ready, the first slow job costs the next request nothing. More start when they are needed.
                await asyncio.gather(*(self._run(self._warm_up, ()) for _ in range(min(self._limits.workers, 2))))
                yield
            finally:
                await asyncio.gather(*(self._stop(w, gently=w in self._idle) for w in list(self._alive)))

    async def run(self, job: Callable[..., Reply], *arguments: object) -> Reply:
        if self._waiting >= self._limits.queue and (self._turns.locked() or self._places.locked()):
            raise RefusalError(503, "the server's queue is full; try again in a moment")
        self._waiting += 1
        try:
            await self._turns.acquire()
            await self._places.acquire()
        finally:
            self._waiting -= 1
        work = asyncio.create_task(self._run(job, arguments))
        work.add_done_callback(lambda _: self._places.release())
        try:
            await asyncio.wait([work], timeout=_PATIENCE)
        finally:
            self._turns.release()
        return await work

    async def _run(self, job: Callable[..., Reply], arguments: tuple[object, ...]) -> Reply:
        try:
            message = framed((answer, (job, arguments)))
        except RecursionError:
            raise RefusalError(400, "the JSON is nested too deeply") from None
        worker = await self._take()
        assert worker.stdin and worker.stdout
        try:
            async with asyncio.timeout(None if job is self._warm_up else self._limits.seconds):
                worker.stdin.write(message)
                size = LENGTH.unpack(await worker.stdout.readexactly(LENGTH.size))
                reply: Reply = pickle.loads(await worker.stdout.readexactly(*size))
        except TimeoutError:
            await self._stop(worker)
            raise RefusalError(504, f"the job was stopped at the limit of {self._limits.seconds:g} seconds") from None
        except asyncio.IncompleteReadError:
            await self._stop(worker)
            raise RefusalError(500, "the job's process ended, perhaps for lack of memory") from None
        self._idle[worker] = time.monotonic()
        return reply

    async def _take(self) -> Process:
        for worker, since in list(self._idle.items()):
            is_spare = len(self._idle) > self._limits.workers and time.monotonic() - since > _SPARE_LIFE
            if worker in self._idle and (is_spare or worker.returncode is not None):
                del self._idle[worker]
                await self._stop(worker)
        if self._idle:
            return self._idle.popitem()[0]
        environment = {**ONE_THREAD, **os.environ, "TMPDIR": self._scratch}
        # In a session of its own, it does not hear the terminal's Ctrl+C.
        worker = await asyncio.create_subprocess_exec(
            *COMMAND, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True, limit=2**22
        )
        self._alive.add(worker)
        return worker

    async def _stop(self, worker: Process, *, gently: bool = False) -> None:
        """One that is killed after it has loaded a language model leaves a warning on the terminal."""
        self._alive.discard(worker)
        if gently and worker.stdin:
            worker.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(worker.wait(), _GRACE)
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()
