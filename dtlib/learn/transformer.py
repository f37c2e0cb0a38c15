"""Any function from a clip to its features, as a scikit-learn transformer."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from dtlib.core.cache import Versioned, is_ours
from dtlib.core.checks import as_videos
from dtlib.core.parallel import Workers, name_of
from dtlib.video import read_video

Describe = Callable[..., Any]  # from a clip to its features


class Descriptor(TransformerMixin, BaseEstimator):
    """Apply `function` to each clip or video file. Nothing is learnt, so nothing can leak.

    Parameters
    ----------
    function : callable
        From a clip to an array of finite numbers, as many for every clip.
    version : str or int, optional
        With one, the features are kept on disk. Give a new one whenever they would change.
    names : sequence of str, optional
        The name of each feature.
    n_jobs : int, optional
        How many clips to work on at once; -1 uses every core.
    cache : bool
        Whether to keep the features of one of dtlib's functions on disk. They need no version.

    Examples
    --------
    >>> flicker = Descriptor(lambda clip: [clip.std(axis=0).mean()])
    >>> flicker.transform([np.ones((4, 8, 8)), np.indices((2, 8, 8))[0]]).tolist()
    [[0.0], [0.5]]
    """

    version: str | int | None = None

    def __init__(
        self,
        function: Describe,
        version: str | int | None = None,
        names: Sequence[str] | None = None,
        *,
        n_jobs: int | None = None,
        cache: bool = False,
    ) -> None:
        self.function, self.version, self.names = function, version, names
        self.n_jobs, self.cache = n_jobs, cache

    def task(self) -> Describe:
        """The function, as the cache knows it."""
        return self.function if self.version is None else Versioned(self.function, self.version)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: the features of a clip depend on that clip alone."""
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one row of features for each clip or path in `X`."""
        videos, task = as_videos(X), self.task()
        ours = is_ours(task)
        if len(videos) == 1 and ours and "n_jobs" in signature(task).parameters:
            task = partial(task, n_jobs=self.n_jobs)  # the workers share the one clip
        workers = Workers(self.n_jobs, self.cache or self.version is not None)
        rows: list[np.ndarray] = []
        for index, row in workers.each(partial(_row, task, ours), videos, "Describing"):
            rows.append(row)
            if len(row) != len(rows[0]):
                where = name_of(videos[index], index)
                raise ValueError(f"{where}: {len(row)} features, but the first has {len(rows[0])}")
        return np.array(rows)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the name of each column of `transform`."""
        if self.names is None:
            raise ValueError("the features have no names: give Descriptor its `names`")
        return np.array(self.names, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        return tags


def _row(task: Describe, ours: bool, video: Any) -> np.ndarray:
    clip = read_video(video) if isinstance(video, Path) else video
    if ours:
        result = task(clip)
    else:
        try:
            result = task(np.array(clip))  # a copy, which the function may change
        except Exception as error:
            raise ValueError(f"the function raised {type(error).__name__}: {error}") from error
    row = np.array(result).ravel()  # also a copy, in case the function reuses its buffer
    if row.dtype.kind not in "buif" or not row.size:
        raise ValueError(f"the function must return real numbers, not {result!r:.60}")
    if not np.isfinite(row).all():
        raise ValueError(f"feature {np.isfinite(row).argmin()} is NaN or infinite")
    return row
