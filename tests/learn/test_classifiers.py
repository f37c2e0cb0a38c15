import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dtlib import KLDistance, Nearest
from dtlib.learn import protocols
from dtlib.learn.classifiers import GaussianSVM, Linear
from dtlib.learn.neighbours import distances

LABELS = np.repeat(["a", "b"], 30)
ROWS = np.random.default_rng(0).uniform(1, 2, (60, 6)) * [1, 1, 1, 1, 30, 30]
ROWS[:, 0] += 1.0 * (LABELS == "b")
HALVES = protocols.random_halves(LABELS, repeats=3)


@pytest.mark.parametrize(
    ("nearest", "steps"),
    [
        (Nearest(), [KNeighborsClassifier(1)]),
        (Nearest(cdist), [KNeighborsClassifier(1)]),
        (Nearest("city-block", 5), [KNeighborsClassifier(5, p=1)]),
        (Nearest(scaled=True), [StandardScaler(), KNeighborsClassifier(1)]),
        (Nearest("city-block", 3, True), [StandardScaler(), KNeighborsClassifier(3, p=1)]),
        (Nearest("KL"), [KLDistance(), KNeighborsClassifier(1, metric="precomputed")]),
    ],
)
def test_neighbours_match_scikit_learn_with_and_without_the_shortcut(nearest, steps):
    expected = HALVES.evaluate(make_pipeline(*steps), ROWS).predicted
    for score in (HALVES.evaluate(each, ROWS) for each in (nearest, make_pipeline(nearest))):
        np.testing.assert_array_equal(score.predicted, expected)


def test_distances():
    a, b = ROWS[:7], ROWS[7:26]
    np.testing.assert_allclose(distances(a, b, "city-block"), cdist(a, b, "cityblock"), rtol=1e-5)
    np.testing.assert_allclose(distances(b, b, "Euclidean"), cdist(b, b) ** 2, rtol=1e-5)
    np.testing.assert_allclose(distances(a, b, "reverse KL"), distances(b, a, "KL").T)
    np.testing.assert_allclose(distances(a, b, "symmetric KL"), distances(b, a, "symmetric KL").T)
    with pytest.raises(ValueError, match="do not match"):
        distances(a, b[:, :4], "Euclidean")


def test_a_tied_vote_goes_to_the_nearest():
    assert Nearest(k=2).fit([[1], [2]], ["z", "a"]).predict([[0]]).tolist() == ["z"]


@pytest.mark.parametrize(("noise", "better"), [(100, True), (0.001, False)])
@pytest.mark.parametrize("groups", [None, np.arange(60) // 3, LABELS])
def test_automatic_scaling_takes_the_better_choice(noise, better, groups):
    rng = np.random.default_rng(0)
    rows = np.c_[(LABELS == "b") + rng.normal(0, 0.1, 60), rng.normal(0, noise, (60, 12))]
    auto, good, bad = (
        HALVES.evaluate(Nearest("city-block", scaled=scaled), rows, groups).percent
        for scaled in ("auto", better, not better)
    )
    assert auto == good > bad


@pytest.mark.parametrize("classifier", [GaussianSVM(), Linear(), Nearest(scaled="auto")])
def test_tuned_models_learn_and_never_see_other_test_rows(classifier):
    train, test = HALVES.splits[0]
    protocol = protocols.official(LABELS, [(train, test)])
    spoilt = ROWS.copy()
    spoilt[test[20:]] *= 1000
    clean, other = (protocol.evaluate(classifier, rows) for rows in (ROWS, spoilt))
    assert clean.percent > 70
    np.testing.assert_array_equal(clean.predicted[:20], other.predicted[:20])


def test_the_shortcut_hands_a_metric_floats():
    nearest = Nearest(lambda a, b: np.abs(a[:, None] - b).sum(axis=2))
    protocol = protocols.official(["a", "b", "a"], [([0, 1], [2])])
    assert protocol.evaluate(nearest, np.uint8([[11], [0], [10]])).percent == 100
