"""The default model's classifier: held-out recordings set its weights, probabilities and flag."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dtlib.model import discriminants
from dtlib.model.discriminants import DISCRIMINANTS, Discriminant, State, examine, fit_discriminants
from dtlib.model.features import CHECKS
from dtlib.model.scaling import is_coloured

MOST_FOLDS = 8
UNTESTED = 0.3  # scales the usual weights when no recording can be held out
FAMILIAR = 0.865  # the share of new videos of known classes within the flag's limit
LEAST_LIMIT = 0.5  # or classes of near copies would have the smallest change flagged


@dataclass(frozen=True)
class Head:
    """Class scores and novelty for `describe`'s rows. `state` is all that it knows.

    It holds one model for grey windows and, if every class was seen in colour, one for the rest.
    """

    state: State

    @classmethod
    def fit(
        cls, rows: np.ndarray, codes: np.ndarray, videos: np.ndarray, groups: np.ndarray
    ) -> Self:
        """Learn from each row's class (0, 1, ..., with none missing), video and recording."""
        videos, groups = (np.unique(ids, return_inverse=True)[1] for ids in (videos, groups))
        rows, classes = np.asarray(rows, np.float32), range(codes.max() + 1)
        if np.mean(_folds(codes, groups) >= 0) < 0.25:
            groups = videos  # with too few recordings, it can only suit new clips from those
        checks = _by_video(rows[:, CHECKS], videos)
        labels = codes[np.unique(videos, return_index=True)[1]]
        # A class that was itself frozen, noisy or blank is excused from that test.
        least = np.array([checks[labels == code].min(axis=0) for code in classes])
        state = {"floors": np.minimum(0.8 * least**2, 1)}
        coloured = np.isin(classes, codes[is_coloured(rows)]).all()
        for kind in ("grey", "colour")[: 1 + coloured]:
            model = _validated(rows, codes, videos, groups, kind == "colour")
            state |= {f"{kind}.{name}": array for name, array in model.items()}
        return cls(state)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Per row: each class's logit, the novelty and the three checks. Rows may be averaged."""
        scores = np.empty((len(rows), len(self.state["floors"]) + 1))
        coloured = is_coloured(rows) & ("colour.limit" in self.state)
        for kind, chosen in ("grey.", ~coloured), ("colour.", coloured):
            if chosen.any():
                model = {
                    k.removeprefix(kind): v for k, v in self.state.items() if k.startswith(kind)
                }
                each, distances = examine(model, rows[chosen])
                scores[chosen] = np.c_[each @ model["weights"], distances / model["limit"]]
        return np.c_[scores, rows[:, CHECKS]]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Each class's probability, from scores or their means, if all are equally common."""
        return np.exp(log_softmax(self._parts(scores)[0]))

    def novelty(self, scores: np.ndarray) -> np.ndarray:
        """Above 1 for footage unlike every class, and for frozen, noisy or blank footage."""
        logits, distance, checks = self._parts(scores)
        floors = self.state["floors"][logits.argmax(axis=-1)]
        return np.maximum(distance[..., 0], (floors / (checks + 0.02)).max(axis=-1))

    def _parts(self, scores: np.ndarray) -> list[np.ndarray]:
        classes = len(self.state["floors"])
        return np.split(scores, [classes, classes + 1], axis=-1)


def _validated(
    rows: np.ndarray, codes: np.ndarray, videos: np.ndarray, groups: np.ndarray, colour: bool
) -> State:
    """A model of all the rows, with the weights and limit that suit held-out recordings."""
    folds, tests = _folds(codes, groups), []
    for fold in np.unique(folds[folds >= 0]):
        train, test = folds != fold, folds == fold
        model = fit_discriminants(rows[train], codes[train], videos[train], groups[train], colour)
        tests.append((*examine(model, rows[test]), codes[test], videos[test]))
    model = fit_discriminants(rows, codes, videos, groups, colour)
    used = [each for name, each in DISCRIMINANTS.items() if f"{name}.axes" in model]
    weights, limit = UNTESTED * np.array([each.weight for each in used]), 1.0
    if tests:
        *columns, owners = map(np.concatenate, zip(*tests, strict=True))
        scores, distances, labels = (_by_video(column, owners) for column in columns)
        weights = _fit_weights(scores, np.rint(labels).astype(int), used)
        # The folds' models know fewer videos, so they are less often right, and find more novel.
        weights *= (1 + 1 / max(len(tests) - 1, 2)) ** 0.75
        share = max(FAMILIAR - 2 / len(distances), 0.5)
        limit = max(LEAST_LIMIT, np.quantile(distances, share, method="weibull"))
    model["bases"] = model["bases"].astype(np.float16)  # they are most of a model's file
    return model | {"weights": weights, "limit": np.array(limit)}


def _folds(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """As many folds as the usual class has recordings."""
    from dtlib.learn.protocols import inner_folds

    usual = np.median(discriminants.count_recordings(codes, groups))
    return inner_folds(codes, groups, int(np.clip(usual, 2, MOST_FOLDS)))


def _fit_weights(scores: np.ndarray, labels: np.ndarray, used: list[Discriminant]) -> np.ndarray:
    """The most probable weights, given held-out scores (video, class, discriminant)."""
    from scipy.optimize import minimize, minimize_scalar

    usual = np.array([each.weight for each in used])
    precision = np.linalg.inv(np.diag([each.prior**2 for each in used]) + 1)
    counts, truth = np.bincount(labels), np.eye(scores.shape[1])[labels]
    shares = (counts[counts > 0].mean() / counts[labels])[:, None]

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights, pull = usual * np.exp(logs), precision @ logs
        guess = log_softmax(scores @ weights)
        slope = np.tensordot(shares * (np.exp(guess) - truth), scores, 2) * weights
        return logs @ pull / 2 - np.sum(shares * truth * guess), slope + pull

    best = minimize(loss, np.zeros(len(usual)), jac=True, bounds=[(-8, 8)] * len(usual))
    logits = scores @ (usual * np.exp(best.x))
    # A few gross errors make the likeliest weights timid, so match confidence to accuracy instead.
    accuracy = (shares[:, 0] @ (logits.argmax(axis=1) == labels) + 0.5) / (len(labels) + 1)

    def gap(log: float) -> float:
        confidence = np.exp(log_softmax(logits * np.exp(log)).max(axis=1))
        return abs(shares[:, 0] @ confidence / len(labels) - accuracy)

    return usual * np.exp(best.x + minimize_scalar(gap, bounds=(-2, 1)).x)


def _by_video(values: np.ndarray, videos: np.ndarray) -> np.ndarray:
    """The mean of each video's values."""
    _, owners, counts = np.unique(videos, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), *values.shape[1:]))
    np.add.at(sums, owners, values)
    return (sums.T / counts).T


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """As SciPy's, along the last axis. It spares each prediction the import of scipy.special."""
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
