"""The built-in model is what its recipe gives, and the recipe reaches its figures on `wild`."""

import subprocess
import sys

import numpy as np
import pytest

import dtlib
from dtlib.learn.protocols import grouped_folds
from dtlib.model import storage
from dtlib.model.__main__ import built_in
from tests.model.samples import write


@pytest.fixture(scope="module")
def stages(wild):
    return dtlib.TextureClassifier(n_jobs=-1, cache=True).stages(wild.files)


def test_it_is_small_and_is_what_the_recipe_gives(wild):
    assert storage.BUILT_IN.stat().st_size < 3e6
    shipped, rebuilt = dtlib.load_model(), built_in()
    assert shipped.model_.format == rebuilt.model_.format
    others = [dtlib.video.generate(name) for name in dtlib.video.TEXTURES] + wild.files[::40]
    np.testing.assert_allclose(*(m.predict_proba(others) for m in (shipped, rebuilt)), atol=0.02)


def test_the_recipe_names_new_recordings_with_honest_probabilities(wild, stages):
    (features, classifier), protocol = stages, grouped_folds(wild.labels, wild.groups)
    fits = protocol.fits(classifier, features, wild.groups)
    label, probability, flag = np.hstack(
        [np.array(m.verdicts(features[t]), object) for m, t in fits]
    )
    right = label == wild.labels[protocol.tests]
    assert right.mean() > 0.77 and flag.mean() < 0.2
    assert probability.mean() == pytest.approx(right.mean(), abs=0.07)
    unsure, sure = np.array_split(right[np.argsort(probability)], 2)
    assert sure.mean() > unsure.mean() + 0.15


def test_calm_water_keeps_its_label_at_other_frame_rates(data_root, tmp_path):
    clip = dtlib.read_video(data_root / "scenes30/calm-water.mp4", frames=50, side=128, colour=True)
    files = [
        write(
            tmp_path / f"{n}.mp4",
            clip[np.arange(2 * n) * 25 // n, :, :156],
            "libx264",
            "yuv420p",
            n,
        )
        for n in (25, 30, 50, 60)
    ]
    assert set(dtlib.load_model().predict(files)) <= {"water", "sea"}


def test_predict_needs_no_model_and_none_of_kingsburys_filters(data_root):
    video = data_root / "scenes30/cooking-fire.avi"
    line = [sys.executable, "-X", "importtime", "-m", "dtlib.cli", "predict", video, "--no-cache"]
    run = subprocess.run(line, capture_output=True, text=True, check=True)
    header, row = (text.split() for text in run.stdout.splitlines())
    assert row[-7] == "fire" and header[-2:] == ["third", "third_probability"]
    assert "numba" in run.stderr and "dtcwt" not in run.stderr
