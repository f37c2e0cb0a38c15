"""Threads that share one clip. joblib polls every 10 ms, which would show on a job of 50."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class Team(ThreadPoolExecutor):
    """`size` threads, of which the caller is one: it starts at once, and no result must wake it."""

    def __init__(self, size: int) -> None:
        super().__init__(size)  # it starts a thread only when there is work for one
        self.size = size

    def each(self, function: Callable, items: Sequence) -> list:
        """`list(map(function, items))`. The caller takes the first item."""
        results: list[Any] = [None] * len(items)
        waiting = deque([*enumerate(items), *[None] * self.size])  # a None ends each one's work

        def work(job: tuple | None) -> None:
            try:
                while job:
                    results[job[0]] = function(job[1])
                    job = waiting.popleft()
            except BaseException:  # after an error or Ctrl-C, nothing more starts
                waiting.extendleft([None] * self.size)
                raise

        mine, *others = (waiting.popleft() for _ in range(self.size))
        helpers = [self.submit(work, job) for job in others if job]
        work(mine)
        for helper in helpers:
            helper.result()
        return results
