import numpy as np
import pytest

import dtlib
from dtlib.datasets import recordings
from dtlib.datasets.recordings import find_recordings
from dtlib.video import generate
from tests.model.samples import write


def view(seed, frames=24, start=0, pan=0):
    """A random still scene under sensor noise, from a camera that may pan."""
    scene = np.random.default_rng(seed).integers(40, 200, (16, 200)).repeat(4, 0).repeat(4, 1)
    clip = np.array([scene[:, pan * t :][:, :64] for t in range(start, start + frames)])
    return (clip + np.random.default_rng([seed, start]).integers(20, size=clip.shape)).astype("u1")


def test_a_camera_is_known_again_in_other_light_at_another_size_and_mirrored():
    later = view(0, start=100)
    copies = [later // 2, later.repeat(2, 1).repeat(2, 2), later[..., ::-1], later / 255]
    assert find_recordings([view(0), view(1), *copies]).tolist() == [0, 1, 0, 0, 0, 0]


def test_the_cuts_of_a_moving_camera_are_joined_end_to_start_in_any_order(monkeypatch):
    monkeypatch.setattr(recordings, "BLOCK", 2)
    monkeypatch.setattr(recordings, "NEAR_PATTERNS", 0)
    cuts = [(0, 160), (1, 0), (0, 0), (1, 80), (0, 80)]
    clips = [view(seed, 80, start, pan=1) for seed, start in cuts]
    assert find_recordings(clips).tolist() == [0, 1, 0, 1, 0]


def test_black_bars_link_nothing():
    names = ["clouds", "waves", "smoke", "rain", "snow", "ripples"]
    bars = [(0, 0), (0, 0), (70, 70)]
    clips = [np.pad(generate(name, (32, 64, 40), k), bars) for k, name in enumerate(names)]
    assert find_recordings(clips).tolist() == list(range(6))


@pytest.mark.parametrize("shape", [(2, 8, 8), (2, 3, 90), (40, 20, 20)])
def test_blank_and_tiny_videos_stand_alone(shape):
    assert find_recordings([np.zeros(shape), np.full(shape, 9), view(0)]).tolist() == [0, 1, 2]


def test_files_are_linked_like_their_clips(tmp_path):
    files = [write(tmp_path / f"{k}.mkv", view(k % 2, 40, 50 * k)) for k in range(4)]
    assert find_recordings(files).tolist() == [0, 1, 0, 1]


def test_real_videos_cut_in_three_are_put_together_again(scenes30):
    runs = dtlib.datasets.load("scenes30", tile=128)
    whole = np.reshape(runs.clips, (30, 160, 128, 128))
    thirds = [third for video in whole for third in np.array_split(video, 3)]
    assert find_recordings(thirds).tolist() == np.repeat(range(30), 3).tolist()


def test_one_camera_filmed_all_of_traffic(traffic):
    assert set(find_recordings(traffic.clips)) == {0}


def test_a_benchmark_does_not_call_files_of_one_recording_kept_apart(tmp_path):
    for k in range(6):
        write(tmp_path / "ab"[k % 2] / f"{k}.mkv", view(k % 2, 32, 32 * k))
    result = dtlib.benchmark({"mean": np.mean}, tmp_path, rivals=[], timed=False)
    assert result.table.protocol.iloc[0] == "unseen file"
    assert set(result.table.recordings) == {"on both sides"}
