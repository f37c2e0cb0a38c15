"""The commands on videos, run as a user runs them."""

import shutil
import subprocess
import sys

import av
import numpy as np
import pandas as pd
import pytest

import dtlib
from dtlib.cli import main
from dtlib.commands import features
from dtlib.model import training
from dtlib.video import generate
from tests.model.samples import takes, write

LABELS = {"flames": "=1+1", "rain": "$x$ été", "waves": "-calm"}


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DTLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("videos")
    for take, (clip, name) in enumerate(zip(*takes(), strict=True)):
        write(root / LABELS[name] / f"{take}.mkv", clip)
    return root


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    assert run("train", folder, "-o", path, "--no-cache") == 0
    return path


@pytest.fixture
def rain(tmp_path):
    return write(tmp_path / "rain.mkv", generate("rain", (40, 64, 64), seed=100))


def test_train_reports_on_distinct_videos_and_lists_the_bad(folder, tmp_path, capsys):
    mine = shutil.copytree(folder, tmp_path / "mine")
    shutil.copy(mine / "=1+1/0.mkv", mine / "=1+1/copy.mkv")
    (mine / "=1+1/empty.mp4").touch()
    assert run("train", mine) == 1
    out, err = capsys.readouterr()
    assert "of 15; 95% interval" in out and "empty.mp4" in err
    matrix = np.array([line.split()[-3:] for line in out.strip().splitlines()[-3:]], int)
    assert matrix.sum(axis=1).tolist() == [5, 5, 5]
    assert f"({matrix.trace()} of 15" in out
    assert dtlib.load_model("model.npz").classes_.tolist() == sorted(LABELS.values())


def test_train_prints_no_number_from_too_few_videos(folder, tmp_path, capsys):
    rows = [f"{folder}/=1+1/0.mkv,fire", f"{folder}/-calm/2.mkv,sea"]
    (tmp_path / "list.csv").write_text("\n".join(["file,label", *rows]))
    assert run("train", "list.csv") == 0
    out = capsys.readouterr().out
    assert "cannot be judged" in out and "%" not in out


def test_a_killed_run_keeps_the_old_model_and_resumes(folder, tmp_path, monkeypatch):
    (tmp_path / "model.npz").write_text("old")
    calls, describe = [], training.describe

    def mortal(*args):
        calls.append(1)
        if len(calls) == 11:
            raise KeyboardInterrupt
        return describe(*args)

    monkeypatch.setattr(training, "describe", mortal)
    assert run("train", folder, "-j", 1) == 130
    assert (tmp_path / "model.npz").read_text() == "old"
    assert run("train", folder, "-j", 1) == 0
    assert len(calls) == 15 + 1


def test_predict_finishes_the_good_files_and_keeps_labels_as_text(model, folder, tmp_path, capsys):
    (tmp_path / "text.mp4").write_text("no video")
    assert run("predict", model, "text.mp4", folder / "=1+1", "absent.avi", "-o", "out.csv") == 1
    err = capsys.readouterr().err
    assert "text.mp4" in err and "absent.avi" in err and "2 of the files" in err
    table = pd.read_csv("out.csv")
    assert table.label.tolist() == ["'=1+1"] * 5
    expected = dtlib.load_model(model).judge(table.file)
    np.testing.assert_allclose(table.probability, expected.probability, atol=1e-3)


def test_predict_prints_a_timeline(model, rain, capsys):
    assert run("predict", model, rain.name, "--timeline") == 0
    rows = [line.split()[:7] for line in capsys.readouterr().out.splitlines()[1:]]
    assert rows == [
        ["rain.mkv", "0", "32", "0.00", "1.28", "$x$", "été"],
        ["rain.mkv", "32", "40", "1.28", "1.60", "$x$", "été"],
    ]


def test_predict_labels_the_files_of_a_list(model, rain, tmp_path):
    (tmp_path / "list.csv").write_text("Notes;File\nwet;rain.mkv")
    assert run("predict", model, "-o", "out.csv", "list.csv") == 0
    assert pd.read_csv("out.csv").label.tolist() == ["$x$ été"]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_map_shows_each_frame_at_its_own_time(model, tmp_path, suffix):
    times = [*range(20), *range(20, 120, 5)]
    video = write(tmp_path / "a.mkv", generate("rain", (40, 64, 64)), times=times)
    assert run("map", model, video, "-o", f"map{suffix}") == 0
    starts = [frame.start for frame in dtlib.video.timed_frames(f"map{suffix}")]
    np.testing.assert_allclose(starts, np.divide(times, 25), atol=0.011)


def test_the_cache_keeps_one_timeline_for_each_model(model, rain, tmp_path):
    clips, labels = takes(2)
    dtlib.TextureClassifier().fit(clips, labels[1:] + labels[:1]).save("shifted.npz")
    for path in [model, "shifted.npz", model]:
        assert run("predict", path, rain, "--timeline", "-o", "out.csv") == 0
        assert set(pd.read_csv("out.csv").label) == {"$x$ été" if path == model else "waves"}
    assert len(list(tmp_path.glob("cache/arrays/*"))) == 2


def test_features_are_the_signatures_or_their_mean_over_pieces(rain, monkeypatch):
    def signatures(clip):
        return np.r_[dtlib.walk_signature(clip), dtlib.gumbel_signature(clip).ravel()]

    clip = dtlib.read_video(rain)
    assert run("features", rain, "-o", "whole.csv") == 0
    np.testing.assert_allclose(pd.read_csv("whole.csv", index_col="file").iloc[0], signatures(clip))
    monkeypatch.setattr(features, "PIECE_BYTES", clip[:32].nbytes)
    assert run("features", rain, "-o", "pieces.csv", "--no-cache") == 0
    mean = 0.8 * signatures(clip[:32]) + 0.2 * signatures(clip[8:])
    np.testing.assert_allclose(pd.read_csv("pieces.csv", index_col="file").iloc[0], mean)


def test_map_tints_each_half_in_the_colour_of_its_legend_entry(model, tmp_path, capsys):
    halves = np.concatenate(takes()[0][:2], axis=2)
    video = write(tmp_path / "halves.mkv", np.concatenate([halves, halves])[:37, :, :127])
    assert run("map", model, video) == 0
    assert capsys.readouterr().out.count("50.0%") == 2
    with av.open("map.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(frames) == 37

    def hue(pixels):
        colour = pixels.mean(axis=(0, 1)) - pixels.mean()
        return colour / np.linalg.norm(colour)

    picture, legend = frames[0][:, :-240], frames[0][:, -240:]
    assert hue(picture[:, 400:]) @ hue(legend[16:24, 16:24]) > 0.95  # rain is listed first
    assert hue(picture[:, :300]) @ hue(legend[60:68, 16:24]) > 0.95


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("map MODEL rain.mkv -o rain.mkv", "also an input"),
        ("map MODEL rain.mkv -o map.txt", "must end in"),
        ("map MODEL rain.mkv --zoom 1e9", "zoom must be"),
        ("predict MODEL rain.mkv -o link.csv", "also an input"),
        ("predict MODEL rain.mkv -o .", "is a folder"),
        ("predict MODEL rain.mkv -o rain.mkv/out.csv", "cannot be written"),
        ("predict MODEL absent.mkv -o old.csv", "absent.mkv"),
        ("predict old rain.mkv", "old"),
        ("predict rain.mkv MODEL", "name it first"),
        ("predict MODEL rain.mkv --fps 0", "fps must be"),
        ("features -o rain.mkv other.mkv", "not a .csv file"),
        ("features rain.mkv --side 0", "side must be"),
        ("train absent", "absent"),
        ("predict MODEL rain.mkv -j 0", "n_jobs"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(
    model, rain, tmp_path, capsys, arguments, cause
):
    (tmp_path / "link.csv").hardlink_to(rain)
    (tmp_path / "old.csv").write_text("old")

    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    before = files()
    assert run(*(model if word == "MODEL" else word for word in arguments.split())) == 1
    assert cause in capsys.readouterr().err
    assert files() == before


@pytest.mark.parametrize(
    ("command", "heavy"), [("--help", {"numpy"}), ("predict", {"sklearn", "pandas", "matplotlib"})]
)
def test_quick_commands_import_nothing_heavy(model, rain, command, heavy):
    line = [sys.executable, "-X", "importtime", "-m", "dtlib.cli", command, model, rain]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "argparse" in imported and not imported & heavy
