import threading
import time

import pytest

from dtlib.core.team import Team


@pytest.mark.parametrize("size", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 3, 100])
def test_each_is_map(size, count):
    with Team(size) as team:
        assert team.each(str, range(count)) == list(map(str, range(count)))


def test_all_threads_work_at_once_and_the_caller_is_the_first():
    meeting = threading.Barrier(3, timeout=30)

    def meet(_):
        meeting.wait()
        return threading.get_ident()

    with Team(3) as team:
        threads = team.each(meet, range(3))
    assert threads[0] == threading.get_ident() and len(set(threads)) == 3


@pytest.mark.parametrize(("failing", "error"), [(0, KeyboardInterrupt), (1, MemoryError)])
def test_a_failure_in_any_thread_reaches_the_caller_and_stops_the_rest(failing, error):
    started = []

    def work(item):
        started.append(item)
        if item == failing:
            raise error
        time.sleep(0.01)

    with pytest.raises(error), Team(2) as team:
        team.each(work, range(1000))
    assert len(started) < 1000
