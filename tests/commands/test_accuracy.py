"""What `train` and `evaluate` say about accuracy, and for whom."""

import re

import numpy as np
import pytest

from dtlib.cli import main
from dtlib.video import generate
from tests.model.samples import takes
from tests.model.test_training import cameras


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DTLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def listed(name, clips, **columns):
    for index, clip in enumerate(clips):
        np.save(f"{name}{index}.npy", clip)
    rows = zip((f"{name}{k}.npy" for k in range(len(clips))), *columns.values(), strict=True)
    lines = [",".join(map(str, row)) for row in [("file", *columns), *rows]]
    with open(f"{name}.csv", "w") as file:  # noqa: PTH123
        file.write("\n".join(lines))
    return f"{name}.csv"


def accuracies(text):
    found = re.findall(r"Accuracy on (.+?): ([\d.]+)% \(\d+ of (\d+);", text)
    return [(subject, float(percent), int(count)) for subject, percent, count in found]


@pytest.mark.parametrize("column", [False, True])
def test_labels_that_only_name_the_camera_are_not_praised(capsys, column):
    clips, labels, camera = cameras()
    assert (
        main(["train", listed("a", clips, label=labels, **{"Patient": camera} if column else {})])
        == 0
    )
    out = capsys.readouterr().out
    [(subject, percent, count)] = accuracies(out)
    assert (subject, count) == ("new recordings", 30) and percent < 80
    assert "10 recordings" in out and ("'Patient'" in out) == column


def test_several_columns_of_groups_need_a_choice(capsys):
    clips, labels = takes(2)
    source = listed("a", clips, label=labels, site="xxxyyy", patient=range(6))
    assert main(["train", source]) == 1
    assert "--groups" in capsys.readouterr().err
    assert main(["train", source, "--groups", "site"]) == 0
    out = capsys.readouterr().out
    assert "2 recordings" in out and accuracies(out)[0][::2] == ("new recordings", 6)


def test_one_camera_cannot_speak_for_others(capsys):
    clips, labels = takes(3)
    assert main(["train", listed("a", clips, label=labels, camera="x" * 9)]) == 0
    before, _, after = capsys.readouterr().out.partition("Accuracy")
    assert "New cameras or recordings cannot be judged" in before
    assert accuracies(f"Accuracy{after}")[0][::2] == ("new clips from the same camera", 9)


def test_a_class_with_one_video_is_named_and_the_others_are_measured(capsys):
    clips, labels = takes(3)
    assert main(["train", listed("a", clips, label=[*labels[:-1], "rare"])]) == 0
    out = capsys.readouterr().out
    assert accuracies(out)[0][::2] == ("new recordings", 8) and "judged for rare" in out


def test_evaluate_counts_apart_what_was_in_training_and_what_the_model_lacks(capsys):
    clips, labels = takes(5)
    assert main(["train", listed("a", clips[:9], label=labels[:9])]) == 0
    capsys.readouterr()
    others = [clips[0][:, ::1] // 2, *clips[9:], np.zeros_like(clips[0])]
    truth = ["Flames", *map(str.capitalize, labels[9:]), "night"]
    assert main(["evaluate", "model.npz", "-j1", listed("b", others, label=truth)]) == 0
    out = capsys.readouterr().out
    assert accuracies(out) == [
        ("new recordings", 100, 6),
        ("recordings that were also in training", 100, 1),
    ]
    assert re.findall(r"b\d\.npy", out) == ["b0.npy"]
    assert "does not know night: 1 of their 1" in out


def test_evaluate_keeps_apart_classes_that_differ_only_in_case(tmp_path, capsys):
    (tmp_path / "set" / "Rain").mkdir(parents=True)
    if (tmp_path / "set" / "rain").exists():
        pytest.skip("this file system ignores case")
    (tmp_path / "set" / "rain").mkdir()
    for folder, texture in ("Rain", "waves"), ("rain", "rain"):
        np.save(tmp_path / "set" / folder / "0.npy", generate(texture))
    assert main(["train", "set"]) == 0
    capsys.readouterr()
    assert main(["evaluate", "model.npz", "set"]) == 0
    assert "100.0% (2 of 2" in capsys.readouterr().out


def test_a_bad_rate_is_not_blamed_on_the_videos(capsys):
    clips, labels = takes(2)
    assert main(["train", listed("a", clips, label=labels), "--fps", "0"]) == 1
    assert capsys.readouterr().err == "dtlib train: --fps must be a positive number, not 0.0\n"
