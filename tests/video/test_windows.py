import tracemalloc

import numpy as np
import pytest

from dtlib.video import generate, movies, windows
from dtlib.video.windows import SAMPLED, Format, sample
from tests.model.samples import write


def test_a_file_and_its_array_give_the_same_windows(tmp_path):
    clip = generate("waves", (70, 48, 60))
    filed = sample(write(tmp_path / "waves.mkv", clip), Format(48, 25), None)
    for ours, theirs in zip(filed, sample(clip, Format(48, 25), None), strict=True):
        np.testing.assert_array_equal(ours.clip[..., 1], theirs.clip)
        assert ours.span == pytest.approx(theirs.span)


def test_a_long_video_is_sampled_throughout_in_bounded_memory():
    long = np.broadcast_to(np.arange(10_000, dtype=np.uint16)[:, None, None], (10_000, 32, 32))
    tracemalloc.start()
    clips = [window.clip for window in sample(long, Format(32, None), None)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert SAMPLED / 2 <= len(clips) <= SAMPLED and peak < long.nbytes / 4
    assert (clips[0].min(), clips[-1].max()) == (0, 9999)
    assert np.histogram([clip.min() for clip in clips], 4, (0, 10_000))[0].all()


@pytest.mark.parametrize(
    ("name", "gop", "seeks"),
    [("a.mp4", 50, True), ("a.mkv", 50, True), ("a.ts", 50, True), ("a.mp4", 9999, False)],
)
def test_a_long_movie_is_sampled_by_seeking_where_it_can_be(
    tmp_path, monkeypatch, name, gop, seeks
):
    count = 25 * 3 * windows.LONG
    ramp = np.zeros((count, 16, 16), np.uint8)
    ramp[:, :8], ramp[:, 8:] = np.linspace(0, 255, count)[:, None, None], 128
    path = write(tmp_path / name, ramp, "libx264", "yuv420p", g=str(gop), sc_threshold="0")
    decoded, convert = [], movies._pixels
    monkeypatch.setattr(movies, "_pixels", lambda *args: decoded.append(1) or convert(*args))
    levels = [window.clip[:, 0, 0].mean() for window in sample(path, Format(16, 25), None)]
    assert levels == sorted(levels) and levels[0] < 10 and levels[-1] > 245
    assert np.diff(levels).max() < 70
    assert (len(decoded) < count / 3) == seeks


def test_a_long_movie_whose_picture_repeats_is_still_sampled_by_seeking(tmp_path, monkeypatch):
    still = np.zeros((25 * 3 * windows.LONG, 16, 16), np.uint8)
    path = write(tmp_path / "a.mp4", still, "libx264", "yuv420p", g="50")
    decoded, convert = [], movies._pixels
    monkeypatch.setattr(movies, "_pixels", lambda *args: decoded.append(1) or convert(*args))
    assert len(sample(path, Format(16, 25), None)) == SAMPLED and len(decoded) < len(still) / 3


@pytest.mark.parametrize(
    ("shape", "cause"), [((1, 64, 64), "single frame"), ((4, 2, 300), "as long as wide")]
)
@pytest.mark.parametrize("fps", [None, 5])
def test_what_is_no_video_is_refused(shape, cause, fps):
    with pytest.raises(ValueError, match=cause):
        sample(np.zeros(shape), Format(64, 25), fps)
