from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from dtlib.model.detection import Event
from dtlib.model.trained import Verdict
from dtlib.plots.overlay import PALETTE, outline, overlay
from dtlib.video.read import frame_shape, read_video
from dtlib.video.time import Frame, Span
from dtlib.video.write import pictures, write_video
from tests.video.files import write_movie

CLASSES = np.array(["a", "b"])


def drawn_over(frame, verdicts, classes=CLASSES):
    frames = (Frame(frame, t, t + 1) for t in range(len(verdicts)))
    regions = [(Span(t, t + 1, t, t + 1), verdict) for t, verdict in enumerate(verdicts)]
    return [drawn.to_ndarray(format="rgb24") for drawn, _, _ in overlay(frames, regions, classes)]


def picture(frame, unfamiliar=False):
    verdict = Verdict(CLASSES[None], np.ones((1, 2)), np.array([[False, unfamiliar]]))
    (drawn,) = drawn_over(frame, [verdict])
    return np.array(drawn).astype(int)


@pytest.mark.parametrize(("white", "dtype"), [(4095, np.uint16), (1, np.float32)])
def test_deep_and_float_frames_are_as_visible_as_bytes(white, dtype):
    ramp = np.tile(np.linspace(0, 1, 200), (100, 1))
    deep, ordinary = picture((ramp * white).astype(dtype)), picture((ramp * 255).astype(np.uint8))
    assert np.abs(deep - ordinary).max() <= 2  # one step of luma


def test_only_unfamiliar_cells_are_hatched():
    frame = np.zeros((100, 200), np.uint8)
    changed = (picture(frame, True) != picture(frame)).any(axis=(0, 2))
    assert np.flatnonzero(changed).tolist() == list(range(100, 200))


def test_among_many_classes_those_in_view_get_the_clearest_colours_and_keep_them():
    classes, frame = np.arange(30), np.zeros((100, 200), np.uint8)
    regions = [
        Verdict(np.array([labels]), np.ones((1, 2)), np.zeros((1, 2), bool))
        for labels in [(20, 28), (28, 20)]
    ]
    first, second = (np.array(p)[0, [0, 199]] for p in drawn_over(frame, regions, classes))
    np.testing.assert_array_equal(first, picture(frame)[0, [0, 199]])
    np.testing.assert_array_equal(second, first[::-1])


def test_a_few_classes_have_the_same_colours_in_every_map():
    frame = np.zeros((100, 200), np.uint8)
    only_b = Verdict(CLASSES[None, 1:], np.ones((1, 1)), np.zeros((1, 1), bool))
    (drawn,) = drawn_over(frame, [only_b])
    np.testing.assert_array_equal(np.array(drawn)[0, 0], picture(frame)[0, 199])


def test_twenty_colours_stay_far_apart():
    assert len(PALETTE) == 20 and pdist(PALETTE).min() > 60


@pytest.mark.parametrize("turns", [0, 1])
def test_a_box_lands_on_its_pixels_even_if_they_are_turned_and_not_square(tmp_path, turns):
    def tag(_, track):
        track.codec_context.sample_aspect_ratio = Fraction(5, 2)
        track.set_display_rotation(90 * turns)

    upright = np.zeros((2, 62, 62), np.uint8)
    upright[:, 10:30, 20:60] = 128
    stored, output = np.rot90(upright, -turns, (1, 2)), tmp_path / "boxes.mp4"
    video = write_movie(tmp_path / "a.mp4", stored, "libx264", "yuv420p", prepare=tag)
    frames, rate = pictures(video, 25, colour=True)
    events = [Event(None, "a", 0.04, 1, 20, 10, 40, 20, 1)]
    write_video(outline(frames, events, frame_shape(video)), rate, output)

    before, during = read_video(output, colour=True).astype(int)
    assert before.shape[:2] == ((900, 360) if turns else (360, 900))
    patch, box = np.argwhere(before[..., 0] > 64), np.argwhere(np.ptp(during, axis=-1) > 120)
    np.testing.assert_allclose([box.min(0), box.max(0)], [patch.min(0), patch.max(0)], atol=3)
