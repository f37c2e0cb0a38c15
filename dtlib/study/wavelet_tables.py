"""Paper B's five tables: their rows, and their three sets."""

from functools import partial
from typing import Any

import numpy as np

from dtlib.compare.methods import RIVALS, Method
from dtlib.datasets import Dataset, choose
from dtlib.learn.neighbours import Nearest
from dtlib.rivals.subbands import SUBBANDS
from dtlib.study.variants import STATISTICS, block_signatures, gamma_kl_matrix, gamma_signature
from dtlib.wavelets import LEVELS
from dtlib.wavelets.signature import gumbel_names

DEPTHS = (1, 2, 3)  # the numbers of levels that the paper tries
MOST_TILES = 8000  # leave-one-out needs time and memory in proportion to the square
_SIZE = len(gumbel_names())
GAMMA = Method(gamma_signature, Nearest(gamma_kl_matrix))
BY_STATISTIC = {
    name: Method(block_signatures, Nearest("KL"), np.arange(_SIZE) + k * _SIZE)
    for k, name in enumerate(STATISTICS)
}

_DEEPEST = {
    name: method._replace(descriptor=partial(method.descriptor, levels=DEPTHS[-1]))
    for name, method in RIVALS.items()
    if name.startswith(("DWT", "DT-CWT"))
}


def wavelet_methods(levels: int = LEVELS) -> dict[str, Method]:
    """Paper B's method and its baselines, as the first `levels` of three levels."""
    methods = {}
    for transform, bands in {"DWT": SUBBANDS["dwt"], "DT-CWT": SUBBANDS["dtcwt"]}.items():
        energy, gumbel = (
            _DEEPEST[f"{transform} {feature}"]._replace(columns=slice(2 * bands * levels))
            for feature in ("energy-style", "Gumbel, KL")
        )
        methods[f"{transform} energy-style"] = energy
        methods[f"{transform} Gumbel, city-block"] = gumbel._replace(
            classifier=Nearest("city-block")
        )
        methods[f"{transform} Gumbel, KL"] = gumbel
    return methods


def effects(scores: Any) -> tuple[Any, Any]:
    """What the dual tree is worth, and then the Gumbel model, each averaged over the other choice.

    `scores` gives a score or a measurement by name, such as "DWT energy-style" or "DWT Gumbel".
    """
    plain, dual = (
        np.array([scores[f"{transform} {kind}"] for kind in ("energy-style", "Gumbel")])
        for transform in ("DWT", "DT-CWT")
    )
    return (dual - plain).mean(axis=0), np.diff(dual + plain, axis=0)[0] / 2


def quoted_order(row: str) -> str:
    """What the paper's text says that a row beats. Our copy lacks the tables' figures."""
    beaten = ["DWT"] * row.startswith("DT-CWT") + ["energy"] * ("Gumbel" in row)
    return f"beats {' and '.join(beaten)}" if beaten else "last"


def tilings(data: str | None = None, groups: str | None = None) -> dict[int, Dataset]:
    """A set (scenes30 by default) under the key 64 and, if it is tiled, at 128 and 32 pixels too.

    The small tiles are left out if there would be more than `MOST_TILES`.
    """
    middle = choose(data, "scenes30", 64, groups)
    sides = [128, 32] if 4 * len(middle.clips) <= MOST_TILES else [128]
    sets = {64: middle}
    for side in sides if middle.places is not None else ():
        tiles = choose(data, "scenes30", side, groups)
        # One short video per class makes one large tile per class, which no protocol can test.
        testable = (np.unique(tiles.labels, return_counts=True)[1] > 1).sum() > 1
        if testable and len(tiles.clips) != len(middle.clips):
            sets[side] = tiles
    return dict(sorted(sets.items(), reverse=True))
