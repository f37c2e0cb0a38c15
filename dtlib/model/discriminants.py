"""Shrunk linear discriminants that score the classes, and subspaces that measure novelty.

Features are centred and scaled to length 1, so that classes are compared by cosine similarity: a
new recording lies far from all the known ones, but still in the direction of its own class.
"""

from typing import NamedTuple

import numpy as np

from dtlib.model.features import LENGTH, PARTS
from dtlib.model.scaling import TEXTURE, Scaler

State = dict[str, np.ndarray]


class Discriminant(NamedTuple):
    """A discriminant's blocks and shrinkage, its usual weight, and how far that may move."""

    blocks: dict[str, float]
    shrinkage: float
    weight: float
    prior: float  # the standard deviation of the weight's logarithm


DISCRIMINANTS = {
    "texture": Discriminant(TEXTURE, 0.35, 8, 0.1),
    # These two count for little, unless fine detail or direction is what tells the classes apart.
    "patterns": Discriminant({"patterns": 1}, 0.02, 0.2, 2),
    "direction": Discriminant({"direction": 1}, 0.35, 0.03, 2),
    "network": Discriminant({"network": 1, "network colour": 2}, 1, 8, 0.1),
}
NOVELTY = TEXTURE | {"colour": 0.5, "network": 10, "network colour": 10}
TYPICAL = 0.35  # the best score of a new video of a known class
RANK = 20  # the most directions in which one class is known to vary
SLACK = 0.1  # a direction with less than this sum of squares is discounted by less than half


def count_recordings(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How many recordings show each class. One may show several."""
    return np.bincount(np.unique([codes, groups], axis=1)[0])


def fit_discriminants(
    rows: np.ndarray, codes: np.ndarray, videos: np.ndarray, groups: np.ndarray, colour: bool
) -> State:
    """The discriminants and each class's subspace. Classes weigh alike, and so do their videos."""
    members = (np.arange(codes.max() + 1)[:, None] == codes) / np.bincount(videos)[videos]
    counts = members.sum(axis=1)  # of videos
    members, model = (members / counts[:, None]).astype(np.float32), {}
    recordings = count_recordings(codes, groups)[:, None]
    roots = np.sqrt(members.mean(axis=0))[:, None]

    def scaled(name: str, blocks: dict[str, float]) -> tuple[Scaler, np.ndarray]:
        kept = {block: share for block, share in blocks.items() if colour or "colour" not in block}
        scaler = Scaler.fit(rows, kept, members, counts.sum())
        model.update({f"{name}.{key}": array for key, array in scaler._asdict().items()})
        return scaler, scaler.transform(rows)

    for name, discriminant in DISCRIMINANTS.items():
        if name == "network" and rows.shape[1] == LENGTH:
            continue
        scaler, points = scaled(name, discriminant.blocks)
        lengths = _lengths(points)
        means = members @ (points / lengths)
        spread = (points / lengths - means[codes]) * roots
        if name == "patterns":  # what changes within one window cannot mark a class
            spread = np.r_[spread, rows[:, PARTS["jitter"]] * scaler.scale / lengths * roots]
        elif name != "direction":
            # The mean of few recordings lies too far out, and their class would never be named.
            means *= recordings / (recordings + 1)
        axes = _discounted(means, spread, float(discriminant.shrinkage / counts.sum()))
        axes /= np.sum(axes * means) / len(means) + 1e-9  # so that all score on one scale
        if name == "network":  # it needs fewer videos than the others do
            axes *= 1 + 7 / counts.mean()
        model |= {f"{name}.axes": axes, f"{name}.offsets": np.sum(axes * means, axis=1) / 2}

    _, points = scaled("novelty", NOVELTY)
    means, bases = members @ points, []
    for code, mean in enumerate(means):
        own = np.flatnonzero(codes == code)
        own = own[:: -(-len(own) // 500)]  # enough to find the main directions, in bounded time
        weights = members[code, own] * counts[code] / members[code, own].sum()
        spread = (points[own] - mean) * np.sqrt(weights)[:, None]
        sizes, turn = np.linalg.eigh(spread @ spread.T)
        bases.append((turn / np.sqrt(np.abs(sizes) + SLACK))[:, -RANK:].T @ spread)
    model |= {"means": means, "starts": np.cumsum([0, *map(len, bases[:-1])])}
    return model | {"bases": np.concatenate(bases, dtype=np.float32)}


def examine(model: State, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores (row, class, discriminant), and the distance to the nearest class's subspace."""

    def scaled(name: str) -> np.ndarray:
        return Scaler(*(model[f"{name}.{key}"] for key in Scaler._fields)).transform(rows)

    scores = []
    for name in DISCRIMINANTS:
        if f"{name}.axes" in model:
            points, axes = scaled(name), model[f"{name}.axes"]
            scores.append(points / _lengths(points) @ axes.T - model[f"{name}.offsets"])
    points, means, bases = scaled("novelty"), model["means"], model["bases"].astype(np.float32)
    owners = np.searchsorted(model["starts"], np.arange(len(bases)), "right") - 1
    along = points @ bases.T - np.sum(means[owners] * bases, axis=1)
    squares = _lengths(points) ** 2 - 2 * points @ means.T + np.sum(means**2, axis=1)
    left = (squares - np.add.reduceat(along**2, model["starts"], axis=1)).min(axis=1)
    # Videos far from the mean also lie further from their own kind.
    distances = np.maximum(left, 0) / np.maximum(_lengths(points)[:, 0], 0.5)
    if "network.axes" not in model:  # a network's distances are better left alone
        distances *= np.exp((TYPICAL - scores[0].max(axis=1)) / 2)  # what no class claims is novel
    return np.stack(scores, axis=-1), distances


def _discounted(means: np.ndarray, spread: np.ndarray, ridge: float) -> np.ndarray:
    """means @ inv(I + spread.T @ spread / ridge), by the smaller of two systems."""
    if len(spread) < spread.shape[1]:
        gram = spread @ spread.T + ridge * np.eye(len(spread), dtype=np.float32)
        return means - np.linalg.solve(gram, spread @ means.T).T @ spread
    gram = spread.T @ spread / ridge + np.eye(spread.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, means.T).T


def _lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points, axis=1, keepdims=True) + 1e-6
