from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from dtlib.wavelets import FLOOR, gumbel_kl, gumbel_signature, kl_matrix
from tests.naive import gumbel as naive


@pytest.mark.parametrize(
    "laws", [(0, 1, 0, 1), (1, 2, 0.5, 1.5), (3, 0.7, 4, 2), (0.2, 0.1, 0.3, 0.05)]
)
def test_the_closed_form_agrees_with_quadrature(laws):
    p, q = stats.gumbel_r(*laws[:2]), stats.gumbel_r(*laws[2:])
    limits = laws[0] - 5 * laws[1], laws[0] + 60 * laws[1]
    area, _ = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), *limits)
    np.testing.assert_allclose([naive.kl(*laws), gumbel_kl(*laws)], area, rtol=1e-7, atol=1e-9)


def test_gumbel_kl_broadcasts():
    laws = np.uint8([[1], [5]]), 2, np.uint8([2, 3, 4]), [1, 2, 3]
    expected = naive.kl(*(np.asarray(values, float) for values in laws))
    np.testing.assert_allclose(gumbel_kl(*laws), expected, rtol=1e-12)


def test_the_matrix_agrees_with_the_definition():
    rng = np.random.default_rng(0)
    p, q = rng.uniform(0.2, 12, (7, 5, 2)), rng.uniform(0.2, 12, (300, 5, 2))
    expected = naive.kl(p[:, None, :, 0], p[:, None, :, 1], q[..., 0], q[..., 1]).sum(axis=2)
    np.testing.assert_allclose(kl_matrix(p, q), expected, rtol=1e-9)
    np.testing.assert_array_equal(kl_matrix(p.reshape(7, 10), q), kl_matrix(p, q))
    np.testing.assert_allclose(kl_matrix(q, q).diagonal(), 0, atol=1e-12)


def test_every_ratio_of_scales_is_accurate():
    scales = np.geomspace(0.0125, 500, 4000)
    expected = naive.kl(1, 1, 2, scales)
    ours = kl_matrix([[1, 1]], np.column_stack([np.full(4000, 2), scales]))
    np.testing.assert_allclose(ours[0], expected, rtol=3e-10, atol=3e-10)


@pytest.mark.parametrize("count", [1, 8, 17, 100])
def test_a_set_against_itself_gives_what_each_query_gives_alone(count):
    rows = np.exp(np.random.default_rng(0).normal(0, 2, (count, 6)))  # some pairs overflow
    rows[-1] = rows[0]  # copies must tie exactly, on either side of the diagonal
    alone = np.concatenate([kl_matrix([row], np.tile(rows, (2, 1))) for row in rows])
    np.testing.assert_array_equal(kl_matrix(rows, rows), alone[:, :count])


def test_empty_subbands_are_floored():
    expected = naive.kl(FLOOR, FLOOR, 0.5, 0.25)
    assert kl_matrix([[0, 0, 9, 9]], [[0.5, 0.25, 9, 9]]) == pytest.approx(expected)
    assert gumbel_kl(3, 0, 3, 0) == 0


def test_neighbours_keep_their_order_through_overflow():
    scales = np.geomspace(100, 0.002, 500)  # the exact values pass 1e308 a third of the way along
    references = np.column_stack([np.ones(500), scales])
    matrix, single = kl_matrix([[1, 200]], references)[0], gumbel_kl(1, 200, 1, scales)
    assert np.isfinite(matrix).all() and (np.diff(matrix) > 0).all()
    np.testing.assert_allclose(matrix, single, rtol=1e-8)


def test_two_overflowing_subbands_are_farther_than_one():
    one, two = kl_matrix([[1, 500, 1, 500]], [[1, 1, 1, 500], [1, 1, 1, 1]])[0]
    assert 1e299 < one < two < np.inf


def test_extreme_parameters_give_finite_distances():
    pairs = np.array(list(product([0, 1e-320, 1e-150, 1, 1e150, 1e308], repeat=2)))
    for distances in kl_matrix(pairs, pairs), gumbel_kl(*pairs.T[..., None], *pairs.T):
        assert np.isfinite(distances).all() and (distances >= 0).all()


def test_classifies_traffic_as_the_definition_does(traffic):
    rows = np.array([gumbel_signature(clip) for clip in traffic.clips])
    distances, labels = kl_matrix(rows, rows), traffic.labels
    right = [
        labels[train][distances[np.ix_(test, train)].argmin(axis=1)] == labels[test]
        for train, test in traffic.splits
    ]
    assert np.concatenate(right).mean() == pytest.approx(0.949, abs=0.008)  # two clips


@pytest.mark.parametrize(
    ("queries", "cause"),
    [
        ([1, 1], "rows of"),
        ([[1, 1, 1]], "rows of"),
        ([[1, 1, 1, 1]], "2 subbands"),
        ([[1, -1]], "negative"),
        ([[1, np.nan]], "finite"),
        ([["a", "b"]], "real"),
    ],
)
def test_bad_signatures_are_named(queries, cause):
    with pytest.raises(ValueError, match=cause):
        kl_matrix(queries, [[1, 1]])


@pytest.mark.parametrize(
    ("laws", "cause"), [((0, -1, 0, 1), "negative"), ((np.inf, 1, 0, 1), "loc_p")]
)
def test_bad_laws_are_named(laws, cause):
    with pytest.raises(ValueError, match=cause):
        gumbel_kl(*laws)
