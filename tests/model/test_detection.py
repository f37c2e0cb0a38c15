"""Events, with generated textures and, where the data is present, real ones."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import dtlib
from dtlib.cli import main
from dtlib.model.detection import join
from dtlib.model.scanner import Scale, Scanner, Step
from dtlib.video import generate, resize
from dtlib.video.time import Span
from tests.model.samples import write

BOX = ["x", "y", "width", "height"]


def scene(frames, seed, fire=None):
    """One camera's view of waves, with flames at (96, 32) during the frames `fire`."""
    clip = generate("waves", (frames, 128, 160), seed=seed)
    if fire:
        clip[slice(*fire), 32:80, 96:144] = generate(
            "flames", (fire[1] - fire[0], 48, 48), seed=seed
        )
    return clip


@cache
def camera():
    return dtlib.TextureClassifier().fit([scene(96, 0, (0, 96)), scene(96, 1)], ["fire", "normal"])


def overlap(a, b):
    """The intersection of two boxes over their union."""
    (a, b) = (np.array(box, float).reshape(2, 2) for box in (a, b))
    shared = (np.minimum(a.sum(0), b.sum(0)) - np.maximum(a[0], b[0])).clip(0).prod()
    return shared / (a[1].prod() + b[1].prod() - shared)


def test_two_videos_from_one_camera_teach_when_and_where_the_fire_is():
    clip = scene(160, 2, (50, 100))
    (event,) = camera().events(clip, "fire").itertuples()
    assert (event.start_seconds, event.stop_seconds) == pytest.approx((2, 4), abs=0.7)
    assert overlap(event[5:9], (96, 32, 48, 48)) > 0.4
    deep = camera().events(clip.astype(np.uint16) * 257, "fire")
    assert deep.probability.tolist() == pytest.approx([event.probability], abs=0.02)


def test_the_shared_background_is_not_fire_at_any_zoom():
    clip = scene(64, 3)
    assert camera().events(clip, "fire").empty
    for zoom in 1, 4, 8:
        regions = camera().map(clip, zoom)
        assert np.mean((regions.label == "normal") & ~regions.unfamiliar) > 0.9


def test_what_stands_still_is_no_class():
    for clip in np.zeros((40, 64, 64), np.uint8), scene(1, 4, (0, 1)).repeat(40, 0):
        assert camera().events(clip).empty and camera().map(clip).unfamiliar.all()


def test_a_far_tile_is_no_class_however_sure_the_network_is():
    scanner = camera().model_.scanner
    sure = replace(scanner, output_bias=scanner.output_bias + np.array([1000, 0, 0]))
    tiles = np.c_[[1, 1], scanner.centres[0] + [[0], [5]]]
    assert sure.classify(tiles).chances == pytest.approx(np.eye(3)[[0, 2]], abs=0.01)


def test_a_tile_is_outvoted_by_those_like_it_and_by_no_others():
    # The first feature tells the class, and the second only how a tile looks.
    layers = np.eye(2), np.zeros(2), np.array([[40.0, 0], [0, 0]]), np.array([-4, 0])
    scanner = Scanner(*layers, np.zeros((1, 2)), np.zeros((1, 2, 2)), np.array([0.5]))
    tiles = np.tile([1.0, 0, 0], (15, 99, 1))
    tiles[[2, 12], 50] = [1, 0.2, 0], [1, 0.2, 3]
    assert scanner.classify(tiles).chances[[2, 12], 50, 0] == pytest.approx([0, 1], abs=0.03)


def tracks(*pictures, threshold=0.5, rows=3):
    """The (start, stop) of each event. Each picture is a step, where # is a fire and + a hint."""

    def step(t, picture):
        chances = [{"#": 0.9, "+": 0.4, ".": 0}[letter] for letter in picture]
        fire = np.array([chances] * rows).repeat(3, 1)
        return Step([Scale(np.dstack([fire, 1 - fire]), fire + 1)], Span(0, 0, t, t + 1), False)

    steps = (step(*item) for item in enumerate(pictures))
    return [(track.start, track.stop) for track in join(steps, np.array([threshold]), [0])]


def test_windows_are_joined_over_space_and_time():
    on, off = "#....", "....."
    assert tracks(off, on, off) == []  # a flash
    assert tracks(on) == [(0, 1)]
    assert tracks(off, on, on, off, on, on) == [(1, 6)]
    assert tracks(on, on, *[off] * 5, on, on) == [(0, 2), (7, 9)]
    assert tracks(on, "#...#", "#...#") == [(0, 3), (1, 3)]
    assert tracks(on, "#...#", "#...#", "#####", "#####") == [(0, 5)]
    assert tracks(on, on, rows=1) == []


def test_what_is_faint_bridges_a_pause_but_does_not_lengthen_an_event():
    on, faint = ["#"] * 2, ["+"] * 6
    assert tracks(*faint) == []
    assert tracks(*faint, *on, *faint) == [(6, 8)]
    assert tracks(*on, *faint, *on) == [(0, 10)]
    assert tracks(*faint, *on, threshold=0.3) == [(0, 8)]  # it was an event before it grew


def test_an_event_is_told_before_the_video_ends():
    def steps():
        for t in range(10):
            fire = np.full((2, 2), 0.9 * (t < 2))
            yield Step([Scale(np.dstack([fire, 1 - fire]), fire + 1)], Span(0, 0, t, t + 1), False)
        raise AssertionError("it read on")

    assert next(join(steps(), np.array([0.5]), [0])).stop == 2


def test_the_command_finishes_good_files_and_draws_in_upright_pixels(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    camera().save("model.npz")
    clip = scene(112, 5, (32, 80))
    write(Path("plain.mkv"), clip)
    with av.open("turned.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "5"})
        stream.codec_context.width, stream.codec_context.height = 256, 320
        stream.set_display_rotation(90)
        for frame in np.rot90(resize(clip, (256, 320)), -1, (1, 2)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), "gray")))
        container.mux(stream.encode())
    Path("bad.mp4").write_text("no video")
    line = "detect model.npz plain.mkv bad.mp4 turned.mp4 --label fire -o events.csv"
    assert main(line.split()) == 1
    out, err = capsys.readouterr()
    table = pd.read_csv("events.csv", index_col="file")
    assert table.index.tolist() == ["plain.mkv", "turned.mp4"]
    assert "bad.mp4" in err and out.count("probability") == 2
    assert overlap(table.loc["turned.mp4", BOX], 2 * table.loc["plain.mkv", BOX]) > 0.7

    assert main(["detect", "model.npz", "plain.mkv", "--label", "fire", "--boxes", "b.mp4"]) == 0
    drawn = dtlib.read_video("b.mp4", colour=True).astype(int)
    coloured = np.ptp(drawn, axis=-1) > 100
    assert len(drawn) == len(clip) and not coloured[[0, -1]].any()
    y, x = np.array(np.nonzero(coloured[56])) * 128 / drawn.shape[1]
    assert overlap((x.min(), y.min(), np.ptp(x), np.ptp(y)), table.loc["plain.mkv", BOX]) > 0.9

    write(Path("plain.mkv"), clip[:32])  # no events must not leave the older table
    assert main(["detect", "model.npz", "plain.mkv", "--label", "fire", "-o", "events.csv"]) == 0
    assert pd.read_csv("events.csv").empty and "No fire" in capsys.readouterr().out


def test_an_unknown_label_and_an_old_model_are_explained():
    with pytest.raises(ValueError, match="no class 'smoke': its classes are fire, normal"):
        camera().events("absent.mp4", "smoke")
    with pytest.raises(ValueError, match="train it again"):
        dtlib.load_model(Path(__file__).with_name("format_1.npz")).events("absent.mp4")


@pytest.mark.parametrize("name", ["cooking-fire.avi", "brush-fire.mp4"])
def test_the_built_in_model_finds_a_real_fire_but_not_its_picture(data_root, scenes30, name):
    model, folder = dtlib.load_model(), data_root / "scenes30"
    fire = dtlib.read_video(folder / name, frames=50, side=32, colour=True)[:, :, 12:44]
    clip = dtlib.read_video(folder / "straw.avi", frames=100, side=128, colour=True)
    clip[25:75, 70:102, 20:52] = fire
    (event,) = model.events(clip, "fire", fps=25).itertuples()
    assert (event.start_seconds, event.stop_seconds) == pytest.approx((1, 3), abs=0.7)
    assert overlap(event[5:9], (20, 70, 32, 32)) > 0.3
    clip[25:75, 70:102, 20:52] = fire[0]
    assert model.events(clip, "fire", fps=25).empty


@pytest.mark.parametrize("name", ["neon-sign", "flashing-lights"])
def test_the_built_in_model_takes_no_blinking_lamp_for_fire(data_root, scenes30, name):
    [path] = (data_root / "scenes30").glob(f"{name}.*")
    clip = dtlib.read_video(path, frames=96, side=128, colour=True)
    assert dtlib.load_model().events(clip, "fire", fps=25).empty


def test_passing_cars_are_the_background_of_a_camera_that_saw_a_fire(data_root, scenes30):
    folder = data_root / "scenes30"
    road = dtlib.read_video(folder / "highway.avi", frames=240, side=128, colour=True)
    fire = dtlib.read_video(folder / "brush-fire.mp4", frames=150, side=40, colour=True)[
        :, :, 16:56
    ]
    road[:64, 30:70, 20:60] = fire[:64]
    model = dtlib.TextureClassifier().fit([road[:64], road[64:128]], ["fire", "normal"])
    assert model.events(road[128:], "fire").empty
    road[168:218, 70:110, 90:130] = fire[100:]
    (event,) = model.events(road[128:], "fire").itertuples()
    assert overlap(event[5:9], (90, 70, 40, 40)) > 0.3
