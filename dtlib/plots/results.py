"""Pictures of data sets, scores and claims."""

from collections import Counter
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix

from dtlib.datasets import Dataset
from dtlib.plots.theme import plain
from dtlib.plots.volumes import picture

MARKERS = "osD^vP*X"


def sheet(data: Dataset) -> Figure:
    """A frame of the first clip of up to 60 classes, as in paper B's Fig. 4."""
    names, firsts = (column[:60] for column in np.unique(data.labels, return_index=True))
    rows = -(-len(names) // 6)
    figure, axes = plt.subplots(rows, 6, figsize=(8, 1.5 * rows + 0.4))
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, name, first in zip(axes.flat, names, firsts, strict=False):
        picture(ax, data.clips[first][len(data.clips[first]) // 2])
        ax.set_title(plain(name), fontsize="small", pad=2)
    return figure


def confusion(ax: Axes, truth: ArrayLike, predicted: ArrayLike) -> None:
    """Draw each true class's shares as colour and, for up to 12 classes, the counts as numbers."""
    names = [plain(name) for name in np.union1d(truth, predicted)]
    shares = pd.DataFrame(confusion_matrix(truth, predicted, normalize="true"), names, names)
    counts = confusion_matrix(truth, predicted) if len(names) <= 12 else False
    style = {"cmap": "Blues", "cbar": False, "xticklabels": True, "yticklabels": True}
    sns.heatmap(shares, vmin=0, vmax=1, annot=counts, fmt="d", square=True, ax=ax, **style)
    ax.set(xlabel="predicted", ylabel="true class")
    ax.tick_params(axis="y", rotation=0)


def mix_ups(truth: Any, predicted: Any) -> tuple[str, pd.Series]:
    """A title that names the commonest mix-up, and the count of each, from the commonest down."""
    wrong = [(true, said) for true, said in zip(truth, predicted, strict=True) if true != said]
    pairs = [" and ".join(sorted(map(str, pair))) for pair in wrong]
    counts = pd.Series(dict(Counter(sorted(pairs)).most_common()))  # ties stay in order of name
    return f"The commonest mix-up is {counts.index[0]}" if pairs else "No clip is wrong", counts


def curves(ax: Axes, table: pd.DataFrame, xlabel: str, ylabel: str) -> None:
    """One line for each column of `table`, over its rows."""
    for k, (name, values) in enumerate(table.items()):
        ax.plot(table.index.map(str), values, marker=MARKERS[k % len(MARKERS)], label=plain(name))
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.grid(axis="y", alpha=0.3)


def wavelet_curves(ax: Axes, accr: pd.DataFrame, legend: bool) -> None:
    """Wavelet methods over levels: the colour is the feature, and the DWT is dashed."""
    curves(ax, accr, "levels", "ACCR (%)")
    for line, name in zip(ax.lines, accr, strict=True):
        feature = 0 if "energy" in name else 2 if "city-block" in name else 1
        dashes = "--" if name.startswith("DWT") else "-"
        line.set(color=f"C{feature}", marker=MARKERS[feature], linestyle=dashes)
    if legend:
        below = (0.5, -0.25)
        ax.legend(loc="upper center", bbox_to_anchor=below, ncols=2, fontsize=8, handlelength=3)


def against_size(ax: Axes, percents: pd.Series, sizes: pd.Series) -> None:
    """Each method's score against its number of features."""
    for k, name in enumerate(percents.index):
        marker = MARKERS[k % len(MARKERS)]
        colour = f"C{k}" if k < 10 else "black"  # the palette has ten
        ax.scatter(sizes[name], percents[name], 55, colour, marker=marker, label=name)
    ax.set(xscale="log", xlabel="features", ylabel="score (%)")
    ax.grid(alpha=0.3)


def forest(ax: Axes, intervals: pd.DataFrame, shift: float = 0, **style: Any) -> None:
    """A row for each (value, low, high), from the top down, moved by `shift` rows."""
    value, low, high = intervals.to_numpy(float).T
    rows, reach = np.arange(len(intervals)), np.clip([value - low, high - value], 0, None)
    ax.errorbar(value, rows + shift, xerr=reach, fmt="o", markersize=4, **style)
    ax.set_yticks(rows, map(plain, intervals.index))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.grid(True, axis="x", alpha=0.3)


def claim_forest(
    ax: Axes, findings: pd.DataFrame, sets: list[str], bar: float, below: bool
) -> None:
    """A row for each set, a colour for each `part`, and shade where the claim needs them."""
    parts = findings.groupby("part", sort=False)
    for k, (part, rows) in enumerate(parts):
        spans = rows.set_index("set")[["value", "low", "high"]].reindex(sets)
        forest(ax, spans, 0.25 * (k - (len(parts) - 1) / 2), color=f"C{k}", label=part)
    ax.axvline(bar, color="0.2", linewidth=1)
    left, right = ax.get_xlim()
    left, right = min(left, bar - 0.1 * (right - left)), max(right, bar + 0.1 * (right - left))
    ax.axvspan(bar, left if below else right, color="C2", alpha=0.1, linewidth=0)
    ax.set_xlim(left, right)
    if len(parts) > 1:
        tight = {"columnspacing": 0.6, "handletextpad": 0.3, "handlelength": 1, "borderaxespad": 0}
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.28), ncols=3, fontsize=8, **tight)


def time_against_size(ax: Axes, seconds: pd.Series) -> None:
    """Seconds against voxels, beside the line of exact proportion through the last point."""
    proportional = seconds.index * seconds.iloc[-1] / seconds.index[-1]
    ax.loglog(seconds.index, proportional, "--", color="0.6", label="proportional to N")
    ax.loglog(seconds.index, seconds, "o", label="measured")
    ax.set(xlabel="voxels, N", ylabel="seconds")
    ax.legend()
