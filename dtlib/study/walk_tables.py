"""Paper A's four tables: their rows, their sets and protocols, and the figures that it gives."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dtlib import datasets
from dtlib.compare.methods import RIVALS, Method
from dtlib.learn.neighbours import Nearest
from dtlib.learn.protocols import Protocol, k_fold, of_paper, random_halves
from dtlib.rivals import dpsw_top, network_features
from dtlib.walks.graph import BINS, MEMORIES, RULES
from dtlib.walks.signature import walk_names, walk_signature

SETS = {1: "ucla50", 2: "ucla9", 3: "ucla8", 4: "dyntex++"}
TABLE_BINS = {1: 3, 2: 3, 3: 3, 4: BINS}
# Quoted from the paper's text, which gives CNDT and DPSW-TOP as gaps to its own accuracy.
QUOTED = {
    1: {"DPS walks": "96.00", "CNDT-style": "95.00", "DT-CNN-style": "99.50"},
    2: {"DPS walks": "96.80", "CVLBP-style": "96.90", "DT-CNN-style": "98.35"},
    3: {"DPS walks": "96.59", "CVLBP-style": "95.65", "DT-CNN-style": "99.02"},
    4: {"DPS walks": "94.50", "DPSW-TOP-style": "91.29", "CNDT-style": "83.76"}
    | dict.fromkeys(["LBP-TOP", "RI-VLBP"], "above the walks"),
}

# The columns of `_all_walks`. DPSW-TOP's plane XY is the spatial half of the signature.
_GRAPHS = np.arange(walk_names().size).reshape(walk_names().shape)
_PLANES = np.array([_GRAPHS[:, 0], *_GRAPHS + _GRAPHS.size])


class Table(NamedTuple):
    """What one table is computed on."""

    data: datasets.Dataset
    protocol: Protocol
    bins: int


def walks(bins: int = BINS, memory: int = MEMORIES[-1], rules: Sequence[str] = RULES) -> Method:
    """Paper A's method with memories 0 to `memory`, as columns of the full signature."""
    kept = _GRAPHS[[RULES.index(rule) for rule in rules], :, : memory + 1, :bins]
    return RIVALS["DPS walks"]._replace(descriptor=_all_walks, columns=kept.ravel())


def walk_methods(bins: int = BINS, network: str | None = None) -> dict[str, Method]:
    """The tables' rows, with a pretrained network's if one is named. All walks keep `bins`."""
    methods = {}
    for name, method in {
        "DPS walks": walks(bins),
        "CNDT-style": RIVALS["CNDT-style"],
        "DPSW-TOP-style": RIVALS["DPSW-TOP-style"]._replace(
            descriptor=_all_walks, columns=_PLANES[..., :bins].ravel()
        ),
    }.items():
        methods[name] = method
        methods[f"{name}, scaled"] = method._replace(classifier=Nearest(scaled=True))
    methods |= {name: RIVALS[name] for name in ("LBP-TOP", "VLBP", "RI-VLBP", "CVLBP-style")}
    if network:
        named = partial(network_features, name=network)
        methods["DT-CNN-style"] = RIVALS["DT-CNN-style"]._replace(descriptor=named)
    return methods


def plan(data: str | None = None, groups: str | None = None, seed: int = 0) -> dict[int, Table]:
    """The tables to compute, by number.

    `data` is "paper" for those of the paper's sets that are on this machine; "ucla" for Tables 1
    to 3, after a download if need be; or the name of one of `SETS`. Any other set or folder takes
    the place of all four. By default scenes30 stands for UCLA, and wild's tiles for DynTex++.
    """
    if data == "paper":
        own = [number for number, name in SETS.items() if datasets.present(name)]
        if not own:
            raise ValueError("neither UCLA nor DynTex++ is here; data 'ucla' downloads the first")
    else:
        own = [1, 2, 3] if data == "ucla" else [n for n, name in SETS.items() if name == data]
    if own:
        sets = {number: datasets.load(SETS[number], groups=groups) for number in own}
        return {number: _table(number, each, each.labels, seed) for number, each in sets.items()}
    scenes = datasets.choose(data, "scenes30", groups=groups)
    last = scenes if data else datasets.choose(None, "wild_tiles")
    return {
        1: _table(1, scenes, scenes.labels, seed),
        2: _table(2, scenes, scenes.kinds, seed),
        3: Table(scenes, _halves_without_largest(scenes.kinds, seed), TABLE_BINS[3]),
        4: _table(4, last, last.labels, seed),
    }


def _all_walks(clip: np.ndarray) -> np.ndarray:
    return np.r_[walk_signature(clip), dpsw_top(clip, ["xt", "yt"])]


def _table(number: int, data: datasets.Dataset, labels: np.ndarray, seed: int) -> Table:
    if number in (2, 3):
        return Table(data, random_halves(labels, seed=seed), TABLE_BINS[number])
    folds = k_fold(labels, 4, seed=seed) if number == 1 else of_paper("A", labels, seed)
    return Table(data, folds, TABLE_BINS[number])


def _halves_without_largest(labels: np.ndarray, seed: int) -> Protocol:
    """As UCLA-8 is UCLA-9 without its largest class. Of just two classes, both stay."""
    names, counts = np.unique(labels, return_counts=True)
    if (counts > 1).sum() < 3:
        return random_halves(labels, seed=seed)
    kept = np.flatnonzero(labels != names[counts.argmax()])
    halves = random_halves(labels[kept], seed=seed)
    splits = [(kept[train], kept[test]) for train, test in halves.splits]
    return Protocol(f"{halves.name}, largest class left out", labels, splits)
