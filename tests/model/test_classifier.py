import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from dtlib import TextureClassifier, TextureFeatures, load_model
from dtlib.model import features
from dtlib.video import generate, resize
from tests.model.samples import NAMES, takes, trained, write

NEW = [generate(name, seed=100) for name in NAMES]


def test_it_labels_new_takes_however_they_are_given(tmp_path):
    paths = [write(tmp_path / f"{i}.mkv", clip) for i, clip in enumerate(NEW)]
    forms = [NEW, np.array(NEW), paths, pd.Series(map(str, paths))]
    forms += [[c.astype(np.uint16) * 257 for c in NEW], [c.astype(float) for c in NEW]]
    expected = trained().predict_proba(NEW)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    assert trained().classes_[expected.argmax(axis=1)].tolist() == NAMES
    for form in forms:
        np.testing.assert_allclose(trained().predict_proba(form), expected, atol=0.02)


def tinted(clip, tint=(1, 0.6, 0.3)):
    return np.rint(clip[..., None] * tint).astype(np.uint8)


def test_classes_that_differ_only_in_colour_are_told_apart_in_arrays_and_files(tmp_path):
    tints = [(1, 0.6, 0.3), (0.3, 0.6, 1)] * 5
    clips = [tinted(generate("smoke", seed=seed), tint) for seed, tint in enumerate(tints)]
    model = TextureClassifier().fit(clips[:8], ["warm", "cold"] * 4)
    files = [write(tmp_path / f"{k}.mp4", clips[k], "libx264", "yuv420p") for k in (8, 9)]
    assert model.predict([*clips[8:], *files]).tolist() == ["warm", "cold"] * 2


def test_grey_and_colour_videos_work_against_a_model_of_the_other_kind():
    clips, labels = takes()
    assert TextureClassifier().fit([*map(tinted, clips)], labels).predict(NEW).tolist() == NAMES
    assert trained().predict([*map(tinted, NEW)]).tolist() == NAMES


def test_a_black_opening_changes_neither_the_label_nor_the_zoom():
    def opened(clip):
        return np.concatenate([np.zeros((100, *clip.shape[1:]), np.uint8), clip, clip[::-1]])

    assert trained().predict([*map(opened, NEW)]).tolist() == NAMES
    clips = takes()[0]
    mosaic = np.block([clips[:3], clips[4:7]])
    assert trained().map(opened(mosaic)[68:]).zoom == trained().map(mosaic).zoom == 2


def test_features_put_takes_of_one_texture_together():
    clips, labels = takes(3)
    transformer = TextureFeatures()
    rows = transformer.fit_transform(clips)
    np.testing.assert_allclose(transformer.transform(clips[:2]), rows[:2], atol=1e-6)
    nearest = KNeighborsClassifier(1).fit(rows, labels)
    assert nearest.predict(transformer.transform(NEW)).tolist() == NAMES


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    np.save("new.npy", NEW[0])
    trained().save("~/model.npz")
    assert (tmp_path / "model.npz").is_file()
    assert load_model("~/model.npz").predict(["~/new.npy"]).tolist() == NAMES[:1]


def test_another_resolution_gets_the_same_label():
    assert trained().predict([resize(clip, (171, 171)) for clip in NEW]).tolist() == NAMES


def test_short_small_and_constant_videos_train_and_predict():
    shapes = [(2, 9, 9), (5, 3, 40), (40, 17, 11), (33, 70, 20)]
    clips = [generate("rain", (40, 70, 40))[:t, :y, :x] for t, y, x in shapes]
    clips += [np.zeros((20, 20, 20)), np.tile(NEW[0][:1], (20, 1, 1))]
    model = TextureClassifier().fit(clips, [0, 0, 0, 0, 1, 1])
    assert np.isfinite(model.predict_proba(clips)).all()


@pytest.mark.parametrize("which", ["two clips", "fifteen", "built-in"])
def test_every_model_flags_black_frozen_and_noisy_videos(which, tmp_path):
    two = TextureClassifier().fit(NEW[:2], NAMES[:2])
    model = {"two clips": two, "fifteen": trained(), "built-in": load_model()}[which]
    rng, shape = np.random.default_rng(0), (32, 128, 128)
    noises = [rng.integers(256, size=shape), rng.normal(12, 3, shape).clip(0)]
    clips = [clip.astype(np.uint8) for clip in (np.zeros(shape), NEW[0][[0] * 32], *noises)]
    files = [
        write(tmp_path / f"{k}.mp4", clip, "libx264", "yuv420p") for k, clip in enumerate(clips)
    ]
    assert model.judge([*clips, *files]).unfamiliar.all()


def test_a_model_of_still_pictures_does_not_flag_them():
    stills = [generate("foliage", seed=seed)[[0] * 32] for seed in range(6)]
    model = TextureClassifier().fit(stills[:5] + takes()[0][::3], ["still"] * 5 + ["fire"] * 5)
    assert model.judge(stills[:5]).drop(columns="probability").values.tolist() == [["still", 0]] * 5


def test_it_flags_other_textures_and_not_its_own():
    assert trained().judge([generate("traffic"), generate("foliage")]).unfamiliar.all()
    assert not trained().judge(takes()[0]).unfamiliar.any()


def test_the_timeline_follows_a_change_of_scene():
    timeline = trained().timeline(np.concatenate(NEW))
    assert timeline.label.tolist() == NAMES
    assert timeline.stop.tolist() == [32, 64, 96]


def test_the_map_finds_the_scale_and_the_layout_of_a_mosaic():
    clips = takes()[0]
    regions = trained().map(np.block([clips[:3], clips[4:7]]))
    layout = np.array([NAMES, np.roll(NAMES, -1)]).repeat(2, 0).repeat(2, 1)
    assert regions.label.shape == (1, *layout.shape)
    assert np.mean(regions.label == layout) > 0.9


def test_it_works_in_scikit_learn():
    assert cross_val_score(TextureClassifier(n_jobs=2), *takes(), cv=3).mean() > 0.8
    assert pickle.loads(pickle.dumps(trained())).predict(NEW).tolist() == NAMES
    with pytest.raises(NotFittedError):
        clone(trained()).predict(NEW)


@pytest.mark.parametrize(
    ("clips", "labels", "cause"),
    [
        (NEW, ["a"] * 3, "only one class, 'a'"),
        (NEW, ["a", "b"], "3 videos, but 2 labels"),
        (NEW, ["a", None, "b"], "none missing"),
        (NEW, ["a", np.nan, "b"], "none missing"),
        (NEW, [1, np.inf, 2], "none missing"),
        (NEW, [0.5, 0.1, 0.2], "continuous"),
        (NEW[0], ["a", "b"], "in a list"),
        *((np.zeros((2, 32, 32, channels)), ["a", "b"], "in a list") for channels in (1, 3, 4)),
        ([NEW[0], NEW[1] * np.nan], ["a", "b"], "clip 1.*NaN"),
        ([NEW[0], NEW[1][0]], ["a", "b"], "clip 1.*shape"),
    ],
)
def test_bad_training_sets_are_refused(clips, labels, cause):
    with pytest.raises(ValueError, match=cause):
        TextureClassifier().fit(clips, labels)


@pytest.mark.parametrize("names", [["=1+1", "<b>", "été"], [7, -1, 3]])
def test_a_saved_model_predicts_the_same_and_holds_no_pickle(tmp_path, names):
    model = TextureClassifier().fit(takes()[0], pd.Series(names * 5))
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.predict(NEW).tolist() == names
    np.testing.assert_array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    with np.load(tmp_path / "model", allow_pickle=False) as stored:
        assert all(array.dtype != object for array in stored.values())


def test_a_saved_model_asks_for_the_network_it_was_trained_with(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(features, "embed", lambda frame, name: asked.append(name) or frame[0, :4])
    TextureClassifier("some/weights").fit(*takes(2)).save(tmp_path / "model.npz")
    asked.clear()
    load_model(tmp_path / "model.npz").predict(NEW)
    assert set(asked) == {"some/weights"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "newer dtlib"),
        ({"format": 0}, "damaged"),
        ({"side": 10**6}, "damaged"),
        ({"format": "one"}, "damaged"),
    ],
)
def test_a_model_of_another_version_is_refused(tmp_path, change, cause):
    path = tmp_path / "model.npz"
    trained().save(path)
    with np.load(path) as stored:
        arrays = dict(stored)
    np.savez(path, **arrays | {"about": json.dumps(json.loads(arrays["about"].item()) | change)})
    with pytest.raises(ValueError, match=f"model.npz.*{cause}"):
        load_model(path)


def test_a_damaged_model_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    trained().save(path)
    whole = path.read_bytes()
    with np.load(path) as stored:
        arrays = dict(stored)
    for content in [b"", b"text", whole[:-40], whole[:200] + bytes(200) + whole[400:]]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match="model.npz is damaged"):
            load_model(path)
    for name in arrays:
        np.savez(path, **{other: array for other, array in arrays.items() if other != name})
        with pytest.raises(ValueError, match="model.npz is damaged"):
            load_model(path)
