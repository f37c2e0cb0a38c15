import numpy as np
import pytest

from dtlib.study.densities import CRITERIA, LAWS, chi_square, fit_laws, misfits, subband_misfits

TRUTH = {
    "Gumbel": (5, 1),
    "gamma": (2, 0, 3),
    "Weibull": (2.5, 0, 4),
    "generalised Gaussian": (1.5, 20, 2),
}


def draw(law, count=20_000):
    return LAWS[law].rvs(*TRUTH[law], size=count, random_state=np.random.default_rng(0))


@pytest.mark.parametrize("law", LAWS)
def test_a_fit_finds_the_true_parameters(law):
    assert fit_laws(draw(law))[law] == pytest.approx(TRUTH[law], rel=0.03)


@pytest.mark.parametrize("source", ["Gumbel", "gamma"])
def test_fits_are_scipys_even_where_the_law_is_wrong(source):
    x = draw(source, 500)
    fixed = {"gamma": 0, "Weibull": 0, "generalised Gaussian": x.mean()}
    for law, fit in fit_laws(x).items():
        expected = LAWS[law].fit(x, **({"floc": fixed[law]} if law in fixed else {}))
        assert fit == pytest.approx(expected, rel=5e-3), law


def test_chi_square_by_hand():
    # Seen 1/4, 1/2, 1/4; expected 1/2, 1/4, 1/4. So two terms of (1/4)² / (3/4), and a zero.
    x, cuts = np.array([0.5, 1.5, 1.7, 9]), np.array([1, 2])
    assert chi_square(x, cuts, [0.5, 0.75]) == pytest.approx(1 / 6)
    assert chi_square(x, cuts, [0.25, 0.75]) == 0
    assert chi_square(x + 2, cuts, [1, 1]) == 2  # nothing in common, and a bin that both leave out


@pytest.mark.parametrize("law", LAWS)
def test_every_judge_picks_the_true_law(law):
    x = draw(law)
    scores = misfits(x)
    for criterion in CRITERIA:
        assert min(LAWS, key=lambda name: scores[criterion, name]) == law
    # For the true law, 2n χ² follows a chi-square law of 16 to 19 degrees of freedom.
    assert all(5 < 2 * len(x) * scores[criterion, law] < 40 for criterion in CRITERIA[:2])
    assert scores["likelihood", law] == pytest.approx(LAWS[law].entropy(*TRUTH[law]), abs=0.02)


def test_zeros_are_left_out_and_too_little_is_not_judged():
    x = draw("gamma", 200)
    assert misfits(np.append(x, [0, 1e-6])) == misfits(x) != {}
    assert misfits(x[:50]) == misfits(np.ones(500)) == misfits(np.zeros(500)) == {}


def test_the_magnitudes_of_white_noise_are_rayleigh_and_their_medians_are_not():
    noise = np.random.default_rng(0).normal(128, 30, (32, 64, 64))
    table = subband_misfits([0 * noise, noise], bands=3)
    assert table.index.droplevel("band").tolist() == [(1, 1)] * 3 + [(1, 2)] * 3
    finest = table.loc[1, 1].mean()
    assert finest["magnitudes", "likelihood"].idxmin() == "Weibull"  # Rayleigh's is one such law
    assert finest["medians", "likelihood"].idxmin() == "gamma"


def test_a_clip_with_nothing_to_judge_gives_an_empty_table():
    table = subband_misfits([np.zeros((8, 8, 8))], block=(4, 4, 4))
    assert table["medians"]["likelihood"].shape == (0, 4)
