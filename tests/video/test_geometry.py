import numpy as np
import pytest

from dtlib.video import resize
from dtlib.video.tiles import cut_tiles


def test_shrinking_averages_fine_detail_away():
    stripes = np.tile(np.array([0, 200], np.uint8), (2, 90, 45))
    np.testing.assert_allclose(resize(stripes, (17, 17))[:, :, 2:-2], 100, atol=5)


def test_depth_does_not_change_the_picture(clip):
    small = resize(clip, (13, 20))
    np.testing.assert_allclose(resize(clip * np.uint16(257), (13, 20)) / 257, small, atol=1.5)
    np.testing.assert_allclose(resize(clip / 255, (13, 20)) * 255, small, atol=1.5)


def test_each_colour_is_resized_as_grey_is(clip):
    small = resize(np.stack([clip, clip[::-1], clip], axis=-1), (13, 20))
    np.testing.assert_array_equal(small[..., 1], resize(clip[::-1], (13, 20)), strict=True)


def test_overshoot_at_an_edge_does_not_wrap():
    edge = np.repeat(np.array([[[0, 65535]]], np.uint16), 8, axis=2)
    assert (np.diff(resize(edge, (1, 40)).astype(int)) >= 0).all()


def test_tiles_are_views_that_leave_the_remainder(clip):
    places, tiles = zip(*cut_tiles(clip[:11, :40, :40], 5, 16), strict=True)
    assert places == (0, 1, 2, 3) * 2
    np.testing.assert_array_equal(tiles[5], clip[5:10, :16, 16:32])
    assert all(np.shares_memory(tile, clip) for tile in tiles)


def test_bad_shapes_are_refused(clip):
    for shape, cause in [((0, 8), "whole number from 1"), (8, "2 whole numbers")]:
        with pytest.raises(ValueError, match=cause):
            resize(clip, shape)
