import numpy as np
import pytest

from dtlib.video.time import Frame, at_rate, joined, too_slow
from dtlib.video.windows import ticks


def filmed(times, pictures=None):
    pictures = range(len(times) - 1) if pictures is None else pictures
    return [Frame(np.full((2, 2), k), *times[t : t + 2]) for t, k in enumerate(pictures)]


def steady(fps, seconds=4):
    return filmed(np.round(np.arange(round(fps * seconds) + 1) / fps, 3))  # as Matroska rounds


def shown(frames, rate):
    return [pixels[0, 0] for pixels, _ in at_rate(frames, rate)]


@pytest.mark.parametrize(("fps", "rate"), [(25, 25), (29.97, 30), (24, 25), (25, 30), (7, None)])
def test_a_video_at_or_just_under_the_rate_gives_each_frame_once(fps, rate):
    assert shown(steady(fps, 60), rate) == list(range(round(fps * 60)))


@pytest.mark.parametrize(("fps", "rate"), [(50, 25), (10, 5), (60, 30), (120, 30), (240, 24)])
def test_a_multiple_of_the_rate_is_thinned_evenly(fps, rate):
    assert shown(steady(fps), rate) == list(range(0, 4 * fps, fps // rate))


@pytest.mark.parametrize("fps", [10, 12, 15, 30, 48, 59.94])
def test_any_other_rate_keeps_its_pace(fps):
    pictures = np.array(shown(steady(fps), 25))
    assert np.abs(pictures / fps - np.arange(len(pictures)) / 25).max() <= 1 / min(fps, 25)
    assert abs(len(pictures) - 100) <= 1


@pytest.mark.parametrize("rounding", [0, 0.5])
@pytest.mark.parametrize(("rate", "export"), [(25, 30), (25, 50), (25, 60), (24, 30), (30, 50)])
def test_an_export_that_repeats_frames_gives_the_original_back(rate, export, rounding):
    pictures = (np.arange(4 * export) * rate / export + rounding + 1e-9).astype(int)
    frames = filmed(np.arange(4 * export + 1) / export, pictures)
    assert shown(frames, rate)[: 4 * rate] == list(range(4 * rate))


@pytest.mark.parametrize("seed", range(5))
def test_spans_join_up_whatever_the_timestamps(seed):
    gaps = np.random.default_rng(seed).choice([0, 0.01, 0.04, 0.1, 30], 200)
    times = np.r_[0, np.cumsum(gaps)]
    found = list(at_rate(filmed(times), 25))
    spans = np.array([span for _, span in found])
    np.testing.assert_allclose(spans[1:, [0, 2]], spans[:-1, [1, 3]])
    assert joined(found) == (0, 200, 0, times[-1])
    assert all(times[k] <= s.start_seconds <= times[k + 1] for ((k, _), _), s in found)
    assert len(found) <= 4 * 200


@pytest.mark.parametrize(("fps", "slow"), [(1, True), (12, True), (16, False), (50, False)])
def test_a_video_far_under_the_rate_is_too_slow(fps, slow):
    assert too_slow(list(at_rate(steady(fps), 25))) == slow


def test_an_array_is_at_the_working_rate_unless_its_own_is_given():
    clip = np.arange(20.0)[:, None, None] * np.ones((8, 8))
    assert joined(list(ticks(clip, 8, 10))) == (0, 20, 0, 2)
    assert [pixels[0, 0] for pixels, _ in ticks(clip, 8, 10, fps=40)] == [0, 4, 8, 12, 16]
    with pytest.raises(ValueError, match="fps must be a positive number"):
        ticks(clip, 8, 10, fps=0)
