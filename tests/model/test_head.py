import numpy as np
import pytest

from dtlib import TextureClassifier
from dtlib.model import discriminants, head
from dtlib.model.features import BLOCKS, LENGTH, PARTS
from dtlib.model.head import Head
from tests.model.samples import drifting

SPREADS = np.concatenate([[block.spread] * block.size for block in BLOCKS.values()])


def recordings(videos, signal, classes=3, windows=4, seed=0):
    """Rows, labels and videos, in which each video has a strong mark of its own."""
    rng = np.random.default_rng(seed)
    means = signal * np.random.default_rng(99).normal(size=(classes, LENGTH))
    owners = np.repeat(np.arange(videos), windows)
    rows = means[owners % classes] + rng.normal(size=(videos, LENGTH))[owners]
    rows = (rows + 0.3 * rng.normal(size=rows.shape)) * SPREADS
    rows[:, PARTS["checks"]] = 0, 5, 5, 5
    return rows.astype(np.float32), owners % classes, owners


def fitted(rows, labels, videos):
    return Head.fit(rows, labels, videos, videos)


def chances(model, rows):
    return model.probabilities(model.scores(rows))


@pytest.mark.parametrize("steps", [(1, -1), (1, 2)], ids=["down or up", "slow or fast"])
def test_direction_and_speed_are_learnt_when_they_are_the_classes(steps):
    clips = [drifting(steps[seed % 2], seed, 16) for seed in range(20)]
    model = TextureClassifier().fit(clips[:8], [0, 1] * 4)
    assert model.predict(clips[8:]).tolist() == [0, 1] * 6


def test_labels_that_do_not_carry_over_give_modest_probabilities():
    new, confidence = recordings(60, signal=0, seed=9)[0], []
    for seed in range(5):  # one small set can look learnable by luck
        rows, labels, videos = recordings(45, signal=0, windows=2, seed=seed)
        grouped = Head.fit(rows, labels, np.arange(len(rows)), videos)
        confidence.append(chances(grouped, new).max(axis=1).mean())
    assert np.mean(confidence) < 0.45


def test_probabilities_match_accuracy_on_new_videos():
    model = fitted(*recordings(90, signal=0.1, windows=1))
    rows, labels, _ = recordings(900, signal=0.1, windows=1, seed=1)
    accuracy = np.mean(chances(model, rows).argmax(axis=1) == labels)
    assert 0.5 < accuracy < 0.98
    assert chances(model, rows).max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)


def test_a_class_left_out_is_flagged_and_known_ones_seldom_are():
    rows, labels, videos = recordings(48, signal=2, classes=4)
    model = fitted(rows[labels < 3], labels[labels < 3], videos[labels < 3])
    rows, labels, _ = recordings(48, signal=2, classes=4, seed=1)
    flags = model.novelty(model.scores(rows)) > 1
    assert flags[labels == 3].all() and flags[labels < 3].mean() < 0.25


@pytest.mark.parametrize("windows", [1, 2, 9])
def test_one_video_per_class_is_recognised_and_says_little_of_others(windows):
    rows, labels, videos = recordings(3, signal=0, windows=windows + 1)
    test = np.arange(len(rows)) % (windows + 1) == 0
    model = fitted(rows[~test], labels[~test], videos[~test])
    assert chances(model, rows[test]).argmax(axis=1).tolist() == [0, 1, 2]
    assert chances(model, recordings(30, signal=0, seed=1)[0]).max(axis=1).mean() < 0.5
    assert (model.novelty(model.scores(rows[test])) < 1).all()


def test_a_class_of_one_recording_is_named_beside_classes_of_many():
    rows, labels, videos = recordings(30, signal=0.7, windows=1)
    kept = (labels > 0) | (videos == 0)
    model = fitted(rows[kept], labels[kept], videos[kept])
    rows, labels, _ = recordings(90, signal=0.7, windows=1, seed=1)
    assert np.mean(chances(model, rows[labels == 0]).argmax(axis=1) == 0) > 0.8


def test_one_recording_is_validated_by_its_videos():
    rows, labels, videos = recordings(12, signal=1)
    one, many = Head.fit(rows, labels, videos, 0 * videos), fitted(rows, labels, videos)
    np.testing.assert_array_equal(one.scores(rows), many.scores(rows))


def test_identical_rows_give_even_odds():
    model = fitted(np.zeros((6, LENGTH)), np.arange(6) % 2, np.arange(6))
    np.testing.assert_allclose(chances(model, np.zeros((1, LENGTH))), 0.5, atol=1e-3)


def test_groups_are_held_out_whole_and_no_class_is_emptied():
    codes, groups = np.repeat([0, 0, 1, 1, 1, 2], 3), np.repeat(range(6), 3)
    folds = head._folds(codes, groups)
    assert (folds.reshape(6, 3) == folds[::3, None]).all()
    assert all(set(codes[folds != fold]) == {0, 1, 2} for fold in set(folds) - {-1})
    assert (folds[:15] >= 0).all()


@pytest.mark.parametrize("count", [10, 100], ids=["fewer rows than features", "more"])
def test_both_ways_to_shrink_a_discriminant_solve_its_equation(count):
    rng = np.random.default_rng(0)
    means, spread = rng.normal(size=(3, 40)), rng.normal(size=(count, 40))
    axes = discriminants._discounted(means, spread, 2.0)
    np.testing.assert_allclose(axes @ (np.eye(40) + spread.T @ spread / 2), means, atol=1e-6)


def test_a_camera_that_shows_several_classes_counts_for_each():
    codes, groups = np.tile([0, 1, 2], 6), np.repeat(range(6), 3)
    assert head._folds(codes, groups).tolist() == groups.tolist()
