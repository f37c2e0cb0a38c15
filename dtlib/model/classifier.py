"""The scikit-learn face of the model."""

import os
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dtlib.core.cache import warn
from dtlib.core.checks import as_videos
from dtlib.core.parallel import Workers
from dtlib.model import storage
from dtlib.model.detection import Event, find_events, wanted
from dtlib.model.regions import Regions, map_regions
from dtlib.model.scaling import Scaler
from dtlib.model.trained import Model
from dtlib.model.training import Described, Examples, FeatureClassifier, evaluate
from dtlib.video.windows import Format


class _OnVideos(BaseEstimator):
    def __init__(
        self, network: str | None = None, *, n_jobs: int | None = None, cache: bool = False
    ) -> None:
        self.network = network
        self.n_jobs = n_jobs
        self.cache = cache

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    @property
    def _workers(self) -> Workers:
        return Workers(self.n_jobs, self.cache)


class TextureClassifier(ClassifierMixin, _OnVideos):
    """Learn to label videos of any size, length and frame rate.

    A video is a path, or an array of shape (frames, height, width), with RGB on a last axis if it
    has colour. Files are brought to the model's frame rate by their timestamps. Arrays and folders
    of images count as being at that rate, unless a method is given theirs as `fps`.

    Parameters
    ----------
    network : str, optional
        A pretrained image network to join our features, such as "facebook/dinov2-small".
        It needs dtlib's `network` extra.
    n_jobs : int, optional
        How many videos to work on at once; -1 uses every core.
    cache : bool
        Whether to keep the features on disk, and reuse them.

    Examples
    --------
    >>> from dtlib.video import generate
    >>> labels = ["waves", "rain"] * 4
    >>> clips = [generate(name, seed=take) for take, name in enumerate(labels)]
    >>> model = TextureClassifier().fit(clips, labels)
    >>> model.predict([generate("rain", seed=9)]).tolist()
    ['rain']
    """

    def fit(
        self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, *, fps: float | None = None
    ) -> Self:
        """Learn from videos and labels. `groups` names their recordings, or else they are found."""
        self.model_ = Examples(X, y, groups, self.network, self._workers, fps).fit()
        return self

    def held_out(
        self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, *, fps: float | None = None
    ) -> pd.DataFrame:
        """Return each video's `truth` and `recording`, and a verdict by a model that saw neither.

        This is what `dtlib train` reports. Videos that cannot be tested have no row. Where too few
        recordings can be held out, single videos are, and their `new_recording` is False.
        """
        table = Examples(X, y, groups, self.network, self._workers, fps).held_out()
        if table.empty or not table.new_recording.all():
            warn("too few recordings to judge new ones: see the column new_recording")
        return table

    def evaluate(
        self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, *, fps: float | None = None
    ) -> pd.DataFrame:
        """Return the table of `held_out` for this model, on other videos, as `dtlib evaluate`."""
        return evaluate(self._model, X, y, groups, self._workers, fps)

    def stages(self, X: Any) -> tuple[np.ndarray, FeatureClassifier]:
        """Return the videos' features and a classifier of those, to describe once and fit often."""
        described = Described(X, self.network, self._workers)
        return described.features, described.classifier

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`'s columns."""
        return self._model.classes

    def predict(self, X: Any, *, fps: float | None = None) -> np.ndarray:
        """Return each video's likeliest label."""
        return self._model.verdict(self._evidence(X, fps)).label

    def predict_proba(self, X: Any, *, fps: float | None = None) -> np.ndarray:
        """Return each video's probability of each of `classes_`."""
        return self._model.probabilities(self._evidence(X, fps))

    def judge(self, X: Any, *, fps: float | None = None) -> pd.DataFrame:
        """Return each video's label, its probability, and whether it is unlike the training set."""
        return pd.DataFrame(self._model.verdict(self._evidence(X, fps))._asdict())

    def timeline(self, video: Any, *, fps: float | None = None) -> pd.DataFrame:
        """Return what `judge` does for every 32 working frames, with their frames and seconds."""
        (found,) = self._workers.map(partial(self._model.followed, fps=fps), [video])
        verdict = self._model.verdict(found["evidence"])
        return pd.DataFrame(found["spans"]).assign(**verdict._asdict())

    def map(self, video: Any, zoom: float | None = None, *, fps: float | None = None) -> Regions:
        """Return `label`, `probability` and `unfamiliar` as arrays of (span, row, column).

        The cells divide the frame equally. `zoom` is how many training views fit across the
        shorter side; by default it is the least from 1 to 4 that keeps the textures apart.
        The result also has that `zoom`, and each span's `start_seconds` and `stop_seconds`.
        """
        return map_regions(self._model, video, zoom, self._workers, fps)[1]

    def events(self, video: Any, label: Any = None, *, fps: float | None = None) -> pd.DataFrame:
        """Return when and where a class appears, or any class, in the table of `dtlib detect`.

        An event has a `file`, a `label`, `start_seconds`, `stop_seconds`, a box (`x`, `y`, `width`
        and `height`, in the upright video's own pixels) and its highest `probability`.
        """
        video = Path(video) if isinstance(video, str | os.PathLike) else video
        found = find_events(self._model, video, wanted(self._model, label), fps)
        return pd.DataFrame(sorted(found, key=attrgetter("start_seconds")), columns=Event._fields)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, for `load_model` and `dtlib predict`."""
        storage.save(self._model, path)

    @property
    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _evidence(self, X: Any, fps: float | None) -> np.ndarray:
        return np.array(self._workers.map(partial(self._model.pooled, fps=fps), as_videos(X)))


class TextureFeatures(TransformerMixin, _OnVideos):
    """The features of `TextureClassifier`, one row for each video, ready for Euclidean distances.

    `fit` needs no labels: it finds the working size and frame rate, and each feature's scale. The
    parameters are those of `TextureClassifier`.

    Examples
    --------
    >>> from sklearn.cluster import AgglomerativeClustering
    >>> from dtlib.video import generate
    >>> clips = [generate(name, seed=take) for take, name in enumerate(["waves", "rain"] * 2)]
    >>> a, b, c, d = AgglomerativeClustering(2).fit_predict(TextureFeatures().fit_transform(clips))
    >>> bool(a == c != b == d)
    True
    """

    def fit(self, X: Any, y: Any = None, *, fps: float | None = None) -> Self:
        """Learn the format and the scales from some videos."""
        self.fit_transform(X, fps=fps)
        return self

    def fit_transform(self, X: Any, y: Any = None, *, fps: float | None = None) -> np.ndarray:
        """`fit` and `transform`, with each video described only once."""
        rows, self.format_ = self._rows(X, fps, None)
        self.scaler_ = Scaler.fit(rows)
        return self.scaler_.transform(rows)

    def transform(self, X: Any, *, fps: float | None = None) -> np.ndarray:
        """Return one row for each video."""
        check_is_fitted(self)
        return self.scaler_.transform(self._rows(X, fps, self.format_)[0])

    def _rows(self, X: Any, fps: float | None, working: Format | None) -> tuple[np.ndarray, Format]:
        found = Described(X, self.network, self._workers, fps, working)
        return np.array([rows.mean(axis=0) for rows in found.features]), found.classifier.format


def load_model(path: str | os.PathLike[str] | None = None) -> TextureClassifier:
    """Read a model that `TextureClassifier.save` or `dtlib train` wrote. It runs no stored code.

    Without a path, this is the built-in model of ten everyday textures.

    Examples
    --------
    >>> load_model().classes_.tolist()[:4]
    ['clouds', 'fire', 'foliage', 'rain']
    """
    model = storage.load(path)
    classifier = TextureClassifier(model.network)
    classifier.model_ = model
    return classifier
