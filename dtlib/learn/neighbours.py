"""Nearest neighbours, the classifier of both papers, under each distance of their tables."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from dtlib.simd.jit import kernel
from dtlib.wavelets import kl_matrix

BLOCK = 16  # queries that stay in the cache together, even as wide histograms
TRIAL_WORK = 20_000_000  # differences that `scaled="auto"` may take, for each of its two trials

Metric = str | Callable[[np.ndarray, np.ndarray], np.ndarray]


class Nearest(ClassifierMixin, BaseEstimator):
    """The commonest label among the `k` nearest rows; of tied labels, that of the nearest.

    Parameters
    ----------
    metric : str or callable
        "Euclidean", "city-block", "KL", "reverse KL" or "symmetric KL"; or a function that returns
        the matrix of distances between two sets of rows.
    scaled : bool or "auto"
        Whether to divide each feature by its spread in the training rows. "auto" does so unless
        that labels the training rows worse, each by the rows of other groups.

    Examples
    --------
    >>> rows, labels = [[0, 0], [1, 100]], ["slow", "fast"]
    >>> [Nearest(scaled=s).fit(rows, labels).predict([[1, 40]]).item() for s in (False, True)]
    ['slow', 'fast']
    """

    def __init__(
        self, metric: Metric = "Euclidean", k: int = 1, scaled: bool | Literal["auto"] = False
    ) -> None:
        self.metric, self.k, self.scaled = metric, k, scaled

    def __str__(self) -> str:
        scaling = {False: "", True: "scaled ", "auto": "auto-scaled "}[self.scaled]
        return f"{self.k}-NN, {scaling}{getattr(self.metric, '__name__', self.metric)}"

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Keep the training rows, and find their scale."""
        rows, self.labels_ = np.asarray(X, float), np.asarray(y)
        self.rows_, self.origin_, self.spread_ = rows, 0.0, 1.0
        if self.scaled:
            scaled = rows - rows[0]  # a constant feature now has a spread of exactly 0
            spread = scaled.std(axis=0)
            spread[spread == 0] = 1
            scaled /= spread
            if self.scaled != "auto" or self._trial(scaled, groups) >= self._trial(rows, groups):
                self.rows_, self.origin_, self.spread_ = scaled, rows[0], spread
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's label."""
        queries = (np.asarray(X, float) - self.origin_) / self.spread_
        return _vote(distances(queries, self.rows_, self.metric), self.labels_, self.k)

    @property
    def classes_(self) -> np.ndarray:
        return np.unique(self.labels_)

    def predict_splits(self, rows: np.ndarray, labels: np.ndarray, splits: list) -> list:
        """The labels of each split's test rows, with each unscaled distance found only once."""
        rows = np.asarray(rows, float) if callable(self.metric) else rows  # or bytes would wrap
        matrix = distances(rows, rows, self.metric)
        return [_vote(matrix[np.ix_(test, train)], labels[train], self.k) for train, test in splits]

    def _trial(self, rows: np.ndarray, groups: ArrayLike | None) -> int:
        """How many of some training rows are labelled rightly by the others."""
        tried = np.random.default_rng(0).permutation(len(rows))[: 50 + TRIAL_WORK // rows.size]
        groups = np.arange(len(rows)) if groups is None else np.asarray(groups)
        hidden = groups[tried, None] == groups
        # Where a class has just one group, only the row itself can be held out.
        hidden[~((self.labels_[tried, None] == self.labels_) & ~hidden).any(axis=1)] = False
        hidden[range(len(tried)), tried] = True
        matrix = np.where(hidden, np.inf, distances(rows[tried], rows, self.metric))
        return int(np.sum(_vote(matrix, self.labels_, self.k) == self.labels_[tried]))


def _vote(matrix: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    if k == 1:
        return labels[matrix.argmin(axis=1)]
    nearest = labels[matrix.argsort(axis=1, kind="stable")[:, :k]]
    votes = (nearest[:, :, None] == nearest[:, None, :]).sum(axis=2)
    return nearest[np.arange(len(nearest)), votes.argmax(axis=1)]


def distances(queries: np.ndarray, references: np.ndarray, metric: Metric) -> np.ndarray:
    """The matrix of distances under one of `Nearest`'s metrics. Euclidean ones are squared."""
    if queries.shape[1:] != references.shape[1:]:
        raise ValueError(f"rows of shapes {queries.shape} and {references.shape} do not match")
    if callable(metric):
        return metric(queries, references)
    match metric:
        case "KL":
            return kl_matrix(queries, references)
        case "reverse KL":
            return kl_matrix(references, queries).T
        case "symmetric KL":
            return kl_matrix(queries, references) + kl_matrix(references, queries).T
        case "city-block" | "Euclidean":
            rows, mirror = np.ascontiguousarray(queries, np.float32), queries is references
            others = rows if mirror else np.ascontiguousarray(references, np.float32)
            matrix = _summed_gaps(rows, others, metric == "Euclidean", mirror)
            return np.maximum(matrix, matrix.T) if mirror else matrix
    raise ValueError(f"unknown metric {metric!r}")


@kernel(inline="always")
def _gap(a: np.float32, b: np.float32, square: bool) -> np.float32:
    return (a - b) * (a - b) if square else abs(a - b)


@kernel(fastmath={"reassoc"})
def _summed_gaps(rows: np.ndarray, others: np.ndarray, square: bool, upper: bool) -> np.ndarray:
    """With `upper`, most of the lower triangle is left at zero."""
    matrix, last = np.zeros((len(rows), len(others)), np.float32), len(others) - 1
    for first in range(0, len(rows), BLOCK):
        for j in range(first if upper else 0, len(others), 4):  # four at once share each load
            k, m, n = min(j + 1, last), min(j + 2, last), min(j + 3, last)
            for i in range(first, min(first + BLOCK, len(rows))):
                a = b = c = d = np.float32(0)
                for feature in range(rows.shape[1]):
                    a += _gap(rows[i, feature], others[j, feature], square)
                    b += _gap(rows[i, feature], others[k, feature], square)
                    c += _gap(rows[i, feature], others[m, feature], square)
                    d += _gap(rows[i, feature], others[n, feature], square)
                matrix[i, j], matrix[i, k], matrix[i, m], matrix[i, n] = a, b, c, d
    return matrix
