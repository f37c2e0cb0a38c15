import numpy as np
import pytest

from dtlib.model import features, local
from dtlib.model.features import LENGTH, PARTS, describe, liveliness
from dtlib.video import generate

WINDOW = generate("flames", (32, 64, 64))
NOISE = np.random.default_rng(0).random((17, 19, 23))
SPECK = np.zeros((16, 16, 16), np.uint8)
SPECK[8, 8, 8] = 1


def gap(first, second, part):
    """The root-mean-square change of a block, in its usual spread between videos."""
    change = (describe(first) - describe(second))[PARTS[part]]
    return np.sqrt(np.mean(change**2)) / features.BLOCKS[part].spread


@pytest.mark.parametrize(
    "window",
    [
        np.zeros((16, 16, 16), np.uint8),
        np.full((16, 16, 16, 3), 0.3),
        np.broadcast_to(WINDOW[0], (16, 64, 64)),
        np.broadcast_to(WINDOW[:, :1, :1], (32, 16, 16)),
        SPECK,
        NOISE > 0.5,
        NOISE.astype(np.float16),
        NOISE * 1e-310,
        NOISE * 1e11,
        (NOISE * 255 - 128).astype(np.int8),
    ],
)
def test_odd_windows_give_finite_rows_of_one_length(window):
    row = describe(window)
    assert row.shape == (LENGTH,) and row.dtype == np.float32 and np.isfinite(row).all()


@pytest.mark.parametrize(
    "copy", [WINDOW / 255, WINDOW.astype(np.uint16) * 16, WINDOW[..., None].repeat(3, -1)]
)
def test_gain_depth_and_equal_channels_change_no_feature(copy):
    np.testing.assert_allclose(describe(copy), describe(WINDOW), atol=0.01)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_mirror_moves_direction_far_more_than_the_pooled_subbands(axis):
    sliding = np.array([np.roll(WINDOW[0], t, axis=1) for t in range(32)])
    mirrored = np.flip(sliding, axis)
    assert gap(sliding, mirrored, "wavelets") < gap(sliding, mirrored, "direction") / 10


def test_only_a_moving_picture_is_lively():
    noise = np.random.default_rng(0).random(WINDOW.shape)
    rows = np.array([describe(w) for w in (WINDOW, WINDOW[[0] * 32], 0 * WINDOW, noise)])
    assert (liveliness(rows) > 0.5).tolist() == [True, False, False, False]


def test_a_network_sees_a_grey_frame_and_then_a_coloured_one(monkeypatch):
    monkeypatch.setattr(features, "embed", lambda frame, name: np.array([frame.ndim]))
    assert describe(WINDOW[..., None] * [1, 0.5, 0], "any")[LENGTH:].tolist() == [2, 3]
    assert describe(WINDOW, "any")[LENGTH:].tolist() == [2, 0]


@pytest.mark.parametrize(("window", "cause"), [(WINDOW[:15], "16 voxels"), (NOISE * np.nan, "NaN")])
def test_bad_windows_are_refused(window, cause):
    with pytest.raises(ValueError, match=cause):
        describe(window)


def test_the_scanner_knows_how_many_of_its_features_are_colours():
    assert len([*local._colours(np.ones((4, 8, 8)), np.ones((2, 4, 8, 8)))]) == local.COLOURS
