"""A model works at one frame rate, and tells time by the timestamps."""

import numpy as np
import pytest

import dtlib
from tests.model.samples import drifting, write

STEPS = {"slow": 2, "fast": 4}  # rows in a 25th of a second


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its fast videos are at 50 frames a second, where they move as the slow ones do at 25."""
    folder = tmp_path_factory.mktemp("speeds")
    files = [
        write(folder / f"{seed}.mkv", drifting(2, seed, 32 * times), rate=25 * times)
        for seed, times in enumerate([1, 2] * 5)
    ]
    dtlib.TextureClassifier().fit(files, list(STEPS) * 5).save(folder / "model.npz")
    return dtlib.load_model(folder / "model.npz")


@pytest.mark.parametrize("label", STEPS)
def test_the_label_does_not_depend_on_the_files_rate(model, tmp_path, label):
    clip = drifting(STEPS[label], seed=100)
    files = [write(tmp_path / "smooth.mkv", drifting(STEPS[label] // 2, 100, 64), rate=50)]
    for rate in 25, 30, 50, 60:
        repeated = clip[np.arange(32 * rate // 25) * 25 // rate]
        files.append(
            write(tmp_path / f"{rate}.mp4", repeated, "libx264", "yuv420p", rate, crf="16")
        )
    assert model.predict(files).tolist() == [label] * 5


def test_an_array_is_at_the_models_rate_unless_its_own_is_given(model, tmp_path):
    clip = drifting(2, seed=100, frames=64)
    np.save(tmp_path / "clip.npy", clip)
    assert model.predict([clip, tmp_path / "clip.npy"]).tolist() == ["slow"] * 2
    assert model.predict([clip, tmp_path / "clip.npy"], fps=50).tolist() == ["fast"] * 2
    assert model.timeline(clip, fps=50).stop_seconds.tolist() == [1.28]


def test_a_video_that_is_too_slow_is_flagged(model, tmp_path):
    with pytest.warns(UserWarning, match="5.mkv is too slow"):
        assert model.judge([write(tmp_path / "5.mkv", drifting(2, 0), rate=5)]).unfamiliar.all()


def test_spans_follow_a_rate_that_changes(model, tmp_path):
    times = [*range(64), *range(64, 192, 2)]  # in 50ths of a second
    path = write(tmp_path / "changing.mkv", drifting(2, 0, 128), rate=50, times=times)
    spans = model.timeline(path)[["start", "stop", "start_seconds", "stop_seconds"]]
    expected = [[0, 64, 0, 1.28], [64, 96, 1.28, 2.56], [96, 128, 2.56, 3.84]]
    np.testing.assert_allclose(spans, expected, atol=0.021)
    np.testing.assert_allclose(model.map(path).start_seconds, [0, 1.28, 2.56])


def test_held_out_flags_a_slow_video_as_predict_does(tmp_path):
    # The slow file's frames, once repeated, are just like the others', so only its rate can tell.
    clips = [drifting(step, seed, 8) for step in (1, -1) for seed in range(6)]
    files = [
        write(tmp_path / f"{k}.mkv", clip.repeat(4, 0), rate=24) for k, clip in enumerate(clips)
    ]
    labels, groups = ["down"] * 6 + ["up"] * 6, range(12)
    usual = dtlib.TextureClassifier().held_out(files, labels, groups).unfamiliar
    chosen = usual.idxmin()
    write(files[chosen], clips[chosen], rate=6)
    assert not usual[chosen]
    assert dtlib.TextureClassifier().held_out(files, labels, groups).unfamiliar[chosen]
