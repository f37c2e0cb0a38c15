"""Putting the blocks of `features.describe` on one scale, so that distances make sense."""

from typing import NamedTuple, Self

import numpy as np

from dtlib.model.features import BLOCKS, LENGTH, PARTS, Block

# Each block's share of a squared distance, whatever its size.
TEXTURE = {name: 1.0 for name in BLOCKS if name not in ("checks", "jitter")}
TEXTURE |= {"flow": 2, "colour": 2, "direction": 0.5}
WITH_NETWORK = TEXTURE | {"network": 5, "network colour": 5}
PRIOR = 2  # a block's usual spread counts as so many videos


def is_coloured(rows: np.ndarray) -> np.ndarray:
    """Which of `describe`'s rows show colour. Three equal channels are grey."""
    return rows[:, PARTS["checks"].start] > 0


class Scaler(NamedTuple):
    """Centres and weighs `describe`'s rows, which readies them for Euclidean distances."""

    columns: np.ndarray
    tinted: np.ndarray  # the columns that a grey window lacks; it is given their mean
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(
        cls,
        rows: np.ndarray,
        blocks: dict[str, float] = WITH_NETWORK,
        members: np.ndarray | None = None,
        videos: float | None = None,
    ) -> Self:
        """Standardise the `blocks`, and give each its share. By default a network gets half.

        `members` (class, row) averages each class's rows. Features that vary less within classes
        than between them then count for more. The rows come from so many `videos`.
        """
        layout = dict(BLOCKS)
        if size := (rows.shape[1] - LENGTH) // 2:  # an embedding is two vectors of length 1
            layout["network"] = layout["network colour"] = Block(size, size**-0.5)
        sizes, spreads = zip(*layout.values(), strict=True)
        shares = np.repeat([blocks.get(name, 0) / layout[name].size for name in layout], sizes)
        columns = np.flatnonzero(shares).astype(np.int32)
        shares, usual = shares[columns], np.repeat(spreads, sizes)[columns]
        tinted = np.repeat(["colour" in name for name in layout], sizes)[columns]
        members = np.full((1, len(rows)), 1 / len(rows), np.float32) if members is None else members
        weights, known = members.mean(axis=0), ~np.outer(~is_coloured(rows), tinted)
        values = rows.take(columns, axis=1)
        centre = weights @ (values * known) / np.maximum(weights @ known, 1e-9)
        values = (values - centre) * known
        variance = weights @ values**2 - np.mean((members @ values) ** 2, axis=0) / 2
        variance += (usual**2 - variance) * PRIOR / (PRIOR + (videos or len(rows)))
        scale = np.sqrt(shares / shares.sum() / variance, dtype=np.float32)
        return cls(columns, tinted, centre, scale)

    def transform(self, rows: np.ndarray) -> np.ndarray:
        """The scaled features. A typical training row has a length near 1."""
        points = (rows.take(self.columns, axis=1) - self.centre) * self.scale
        points[np.ix_(~is_coloured(rows), self.tinted)] = 0
        return points
