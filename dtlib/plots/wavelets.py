"""Pictures of the dual-tree transform and of the Gumbel model."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gumbel_r

from dtlib.plots.explorer import Explorer
from dtlib.plots.theme import plain
from dtlib.plots.volumes import picture
from dtlib.wavelets import BANDS, fit_gumbel, subband_directions, subband_magnitudes


def filter_bank(ax: Axes) -> None:
    """Draw two levels of the dual tree in one dimension (paper B's Fig. 1)."""

    def node(text: str, at: tuple[float, float], source: tuple[float, float], colour: str) -> None:
        bend = (source[0] + at[0]) / 2
        ax.plot([source[0], bend, bend, at[0]], [source[1], source[1], at[1], at[1]], color="0.4")
        box = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": colour, "lw": 2}
        ax.text(*at, text, ha="center", va="center", bbox=box)

    trees = [("a", 1.9, "C0", "even"), ("b", -1.9, "C1", "odd")]
    for tree, y, colour, kept in trees:
        node(f"low-pass, ↓2\nkeep {kept} samples", (2.4, y + 0.5), (0, 0), colour)
        node(f"high-pass, ↓2\nkeep {kept} samples", (2.4, y - 1), (0, 0), colour)
        node("q-shift\nlow-pass, ↓2", (5.4, y + 1), (2.4, y + 0.5), colour)
        node("q-shift\nhigh-pass, ↓2", (5.4, y), (2.4, y + 0.5), colour)
        node("on to level 3", (8.2, y + 1), (5.4, y + 1), "white")
        node(f"level 2 detail, {tree}", (8.2, y), (5.4, y), "white")
        node(f"level 1 detail, {tree}", (8.2, y - 1), (2.4, y - 1), "white")
        ax.text(0.9, y, f"tree {tree}", color=colour, weight="bold", ha="right", va="center")
    node("signal", (0, 0), (0, 0), "0.4")
    ax.set(xlim=(-0.6, 9.4), ylim=(-3.4, 3.5))
    ax.set_axis_off()


def tree_positions(ax: Axes, rows: Mapping[str, tuple[float, float, int]]) -> None:
    """Mark where both trees' samples lie. Each row is (first of a, first of b, spacing)."""
    for row, (a, b, spacing) in enumerate(rows.values()):
        ax.axhline(row, color="0.85", zorder=0)
        for tree, first, style in [("a", a, "C0o"), ("b", b, "C1s")]:
            places = np.arange(first, 15.9, spacing)
            ax.plot(places, [row] * len(places), style, label="" if row else f"tree {tree}")
    ax.set(yticks=range(len(rows)), yticklabels=list(rows), ylim=(len(rows) - 0.5, -0.5))
    ax.set(xlabel="position in the original signal", xticks=range(16))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def signed(ax: Axes, image: np.ndarray, label: str = "") -> None:
    """Draw an image that has both signs: red above zero and blue below."""
    peak = np.abs(image).max()
    ax.imshow(image, cmap="RdBu_r", vmin=-peak, vmax=peak, interpolation="bicubic")
    ax.set(xticks=[], yticks=[], xlabel=label, frame_on=False)


def motion(band: int) -> tuple[float, float]:
    """The heading (degrees anticlockwise from rightwards) and speed that a subband prefers."""
    t, y, x = subband_directions()[band]
    return float(np.degrees(np.arctan2(t * y, -t * x)) % 360), float(abs(t) / np.hypot(y, x))


def moving_wavelet(ax: Axes, frame: np.ndarray, band: int) -> None:
    """Draw one frame of a subband's wavelet, with an arrow for the motion of its stripes."""
    heading, speed = motion(band)
    signed(ax, frame, f"{heading:.0f}°, speed {speed:.1f}")
    arrow = 0.3 * len(frame) * np.sqrt(speed) * np.exp(1j * np.radians(heading))
    middle = (len(frame) - 1) / 2
    ax.quiver(middle, middle, arrow.real, arrow.imag, units="xy", scale=1.1, width=0.7)
    ax.text(0.04, 0.96, str(band), weight="bold", va="top", transform=ax.transAxes)


def gumbel_histogram(ax: Axes, medians: np.ndarray) -> tuple[float, float]:
    """Draw the histogram of `medians` under its fitted Gumbel density; return the parameters."""
    location, scale = fit_gumbel(np.ravel(medians))
    _, edges, _ = ax.hist(np.ravel(medians), 40, density=True, color="0.8", label="block medians")
    x = np.linspace(edges[0], edges[-1], 300)
    ax.plot(x, gumbel_r.pdf(x, location, scale), linewidth=2, label="Gumbel fit")
    ax.set(xlabel="block median (grey levels)", ylabel="density")
    ax.legend()
    return location, scale


def subband_picture(clips: Mapping[str, np.ndarray], texture: str, level: int, band: int) -> Figure:
    """A clip's middle frame, one subband's magnitudes there, and that level's 28 means."""
    clip = clips[texture]
    magnitudes = np.moveaxis(subband_magnitudes(clip, level)[-1], -1, 0)
    means = magnitudes.mean(axis=(1, 2, 3))
    figure = Figure(figsize=(9, 3.1))
    frame, subband, bars = figure.subplots(1, 3, width_ratios=[1, 1, 1.4])
    picture(frame, clip[len(clip) // 2])
    frame.set(title=plain(texture), xlabel="x", ylabel="y")
    image = subband.imshow(magnitudes[band, magnitudes.shape[1] // 2], cmap="magma", vmin=0)
    subband.set(title=f"level {level}, band {band}", xlabel=f"x / {2**level}")
    subband.locator_params(integer=True, nbins=4)
    figure.colorbar(image, label="magnitude", shrink=0.8)
    bars.bar(range(BANDS), means, color=["C1" if b == band else "C0" for b in range(BANDS)])
    bars.set(xlabel="band", ylabel="mean magnitude", xticks=range(0, BANDS, 4))
    heading, speed = motion(band)
    figure.suptitle(
        f"Band {band} (heading {heading:.0f}°, speed {speed:.1f}) "
        f"ranks {1 + (means > means[band]).sum()} of {BANDS} in this clip"
    )
    return figure


def subband_explorer(clips: Mapping[str, np.ndarray]) -> Explorer:
    """`subband_picture` with controls for the texture, the level and the band."""
    return Explorer(
        partial(subband_picture, clips), texture=[*clips], level=(2, 1, 3), band=(0, 0, BANDS - 1)
    )
