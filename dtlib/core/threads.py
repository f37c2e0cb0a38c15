"""Threads that share one clip. joblib polls every 10 ms, which would show on a job of 50."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Threads start only when needed, and then stay. A forked process must have its own."""
    return ThreadPoolExecutor(1024, "dtlib")


def share(threads: int, function: Callable, items: Sequence) -> list:
    """`list(map(function, items))` on some threads. The caller is one, and takes the first item."""
    results: list[Any] = [None] * len(items)
    waiting = deque([*enumerate(items), *[None] * threads])  # a None ends each thread's work

    def work(job: tuple | None) -> None:
        try:
            while job:
                results[job[0]] = function(job[1])
                job = waiting.popleft()
        except BaseException:  # after an error or Ctrl-C, nothing more starts
            waiting.extendleft([None] * threads)
            raise

    mine, *others = (waiting.popleft() for _ in range(threads))
    helpers = [_helpers(os.getpid()).submit(work, job) for job in others if job]
    work(mine)
    for helper in helpers:
        helper.result()
    return results
