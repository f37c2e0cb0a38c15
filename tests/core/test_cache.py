import gc
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from dtlib.core.cache import Versioned, cached, fingerprint, warn
from dtlib.core.files import replacing
from dtlib.core.parallel import Workers
from dtlib.video import read_video
from dtlib.walks import walk_signature

CALLS = []


def _total(item, offset=0):
    CALLS.append(item)
    if isinstance(item, np.ndarray):
        return np.array([item.sum() + offset])
    return np.array([int(item.read_text())])


total = Versioned(_total, 1)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DTLIB_CACHE", str(tmp_path / "cache"))
    CALLS.clear()


def test_the_key_is_the_pixels_and_the_parameters():
    clip = np.ones((2, 3, 4), np.uint8)
    assert cached(total, clip) == cached(total, np.asfortranarray(clip)) == 24
    assert len(CALLS) == 1
    assert cached(total, clip * 2) == 48
    assert cached(partial(total, offset=1), clip) == 25
    assert cached(partial(total, offset=2), clip) == 26


def test_the_same_bytes_in_another_shape_or_type_are_another_clip():
    clip = np.zeros((2, 3, 4), np.uint8)
    for form in clip, clip.reshape(4, 3, 2), clip.view(np.int8):
        cached(total, form)
    assert len(CALLS) == 3


def test_an_upgrade_computes_again(monkeypatch):
    for source in "old", "old", "new":
        monkeypatch.setattr("dtlib.core.cache._source", lambda source=source: [source])
        cached(total, np.ones((2, 2, 2)))
    assert len(CALLS) == 2


def test_a_file_is_known_by_its_bytes(tmp_path):
    path = tmp_path / "a"
    for text in "112":
        path.write_text(text)
        assert cached(total, path) == int(text)
    assert len(CALLS) == 2


def test_two_lambdas_do_not_share_an_entry():
    clip = np.ones((2, 2, 2))
    assert [cached(Versioned(scaled(k), 1), clip) for k in (1, 2, 1)] == [8, 16, 8]
    assert cached(Versioned(lambda c: c.sum() + np.array([1]), 1), clip) == 9
    assert cached(Versioned(lambda c: c.sum() + np.array([2]), 1), clip) == 10


def scaled(factor):
    return lambda clip: clip.sum() * np.array([factor])


SETTINGS = {"bins": 1}


def reads_a_constant(clip):
    return np.array([SETTINGS["bins"]])


@pytest.mark.parametrize("function", [reads_a_constant, partial(reads_a_constant)])
def test_a_users_function_is_not_cached_without_a_version(function, monkeypatch):
    for bins in 1, 2:
        monkeypatch.setitem(SETTINGS, "bins", bins)
        assert Workers(cache=True).map(function, [np.ones((2, 2, 2))]) == [bins]


def test_a_users_function_is_cached_until_its_version_changes(monkeypatch):
    found = []
    for bins, version in (1, "a"), (2, "a"), (2, "b"):
        monkeypatch.setitem(SETTINGS, "bins", bins)
        found += cached(Versioned(reads_a_constant, version), np.ones(1)).tolist()
    assert found == [1, 1, 2]


def test_a_result_that_came_with_a_warning_warns_again():
    for _ in range(2):
        with pytest.warns(UserWarning, match="damaged"):
            cached(Versioned(lambda: warn("damaged") or np.ones(1), 1))


def test_a_damaged_entry_is_computed_again(tmp_path):
    clip = np.ones((2, 2, 2))
    cached(total, clip)
    [entry] = tmp_path.glob("cache/**/*.npz")
    entry.write_bytes(entry.read_bytes()[:100])
    assert cached(total, clip) == 8


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "cache").write_text("a file, so that no folder can be made")
    assert cached(total, np.ones((2, 2, 2))) == 8


@pytest.mark.parametrize("cache", [False, True])
def test_workers_keep_the_order_across_batches(cache):
    clips = [np.full((40, 100, 100), i, np.uint8) for i in range(14)]
    for _ in range(2):
        assert [r[0] for r in Workers(2, cache).map(total, clips)] == [
            i * 400_000 for i in range(14)
        ]
    assert len(CALLS) == (14 if cache else 28)


def test_workers_name_a_bad_file_and_can_keep_going(tmp_path):
    (tmp_path / "good").write_text("7")
    (tmp_path / "broken").write_text("seven")
    paths = [tmp_path / "broken", tmp_path / "absent", str(tmp_path / "good")]
    with pytest.raises(ValueError, match="broken"):
        Workers().map(total, paths)
    errors = []
    [(index, good)] = Workers(on_error=errors.append).each(total, paths)
    broken, absent = errors
    assert index == 2
    assert "broken" in str(broken) and "absent" in str(absent) and good == 7


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize("reader", ["cache", "array file"])
def test_threads_can_read_while_the_collector_switches_between_them(tmp_path, reader):
    clip, path = np.ones((2, 3, 4), np.uint8), tmp_path / "clip.npy"
    np.save(path, clip)
    read = partial(cached, total, clip) if reader == "cache" else partial(read_video, path)
    expected, thresholds = read(), gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-6))  # as a finaliser that closes a file would
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: read(), range(200)))
    finally:
        gc.callbacks.pop()
        gc.set_threshold(*thresholds)
    np.testing.assert_array_equal(results, [expected] * 200)


def test_the_number_of_threads_is_no_part_of_the_key():
    keys = [
        fingerprint(partial(walk_signature, **more)) for more in ({}, {"n_jobs": 2}, {"bins": 2})
    ]
    assert keys[0] == keys[1] != keys[2]
