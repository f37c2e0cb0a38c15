"""Both papers' signatures, and paper B's distance, as scikit-learn transformers."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dtlib.learn.transformer import Describe, Descriptor
from dtlib.walks import walk_signature
from dtlib.walks.graph import BINS, MEMORIES
from dtlib.walks.signature import walk_names
from dtlib.wavelets import CELL, LEVELS, gumbel_signature, kl_matrix
from dtlib.wavelets.signature import gumbel_names


class WalkSignature(Descriptor):
    """Paper A's features: `walk_signature` of each clip or video file.

    `memories` and `bins` are as in `walk_signature`, and the rest as in `Descriptor`.

    Examples
    --------
    >>> clips = [np.zeros((8, 16, 16)), np.zeros((12, 20, 16))]  # their sizes may differ
    >>> table = WalkSignature().set_output(transform="pandas").fit_transform(clips)
    >>> table.shape, table.columns[-1]
    ((2, 180), 'max_temporal_memory8_length13')
    """

    def __init__(
        self,
        memories: Sequence[int] = MEMORIES,
        bins: int = BINS,
        *,
        n_jobs: int | None = None,
        cache: bool = False,
    ) -> None:
        self.memories, self.bins, self.n_jobs, self.cache = memories, bins, n_jobs, cache

    def task(self) -> Describe:
        return partial(walk_signature, memories=self.memories, bins=self.bins)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return walk_names(self.memories, self.bins).ravel()


class GumbelSignature(Descriptor):
    """Paper B's features: `gumbel_signature` of each clip or video file, flattened.

    `levels` and `block` are as in `gumbel_signature`, and the rest as in `Descriptor`.

    Examples
    --------
    >>> table = GumbelSignature().set_output(transform="pandas").fit_transform([np.ones((8, 8, 8))])
    >>> table.shape, table.columns[:2].tolist()
    ((1, 112), ['level1_band0_location', 'level1_band0_scale'])
    """

    def __init__(
        self,
        levels: int = LEVELS,
        block: tuple[int, int, int] = CELL,
        *,
        n_jobs: int | None = None,
        cache: bool = False,
    ) -> None:
        self.levels, self.block, self.n_jobs, self.cache = levels, block, n_jobs, cache

    def task(self) -> Describe:
        return partial(gumbel_signature, levels=self.levels, block=self.block)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return gumbel_names(self.levels)


class KLDistance(TransformerMixin, BaseEstimator):
    """Turn Gumbel signatures into KL(query ‖ training sample), for a precomputed k-NN.

    Examples
    --------
    >>> narrow, wide = [4, 1], [4, 2.5]  # one subband's location and scale
    >>> KLDistance().fit_transform([narrow, wide]).round(1).tolist()  # a row for each query
    [[0.0, 0.5], [2.3, 0.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the training signatures."""
        self.references_ = validate_data(self, X, copy=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the divergence from each row of `X` to each training signature."""
        check_is_fitted(self)
        return kl_matrix(validate_data(self, X, reset=False), self.references_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the name of each column of `transform`."""
        check_is_fitted(self)
        return np.array([f"kl_to_{i}" for i in range(len(self.references_))], dtype=object)
