"""Pictures of DPS walks and of their statistics."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from dtlib.plots.explorer import Explorer
from dtlib.plots.volumes import numbers, picture
from dtlib.walks import Walk, trace_walk
from dtlib.walks.graph import RULES

TRANSIENT, ATTRACTOR, MEMORY = "C0", "C1", "C6"
START: dict[str, Any] = {"marker": "o", "color": "white", "mec": "black", "linestyle": ""}
HALO = [withStroke(linewidth=3.5, foreground="white")]


def outcome(walk: Walk) -> str:
    """How a walk ends, in a few words."""
    if walk.period:
        return f"τ = {walk.transient}, ρ = {walk.period}"
    return f"dead end after {walk.transient - 1} steps"


def _route(walk: Walk, steps: int | None = None) -> np.ndarray:
    """The vertices of the first `steps` steps: by default, up to the close of the first lap."""
    lap = walk.path[walk.transient :]
    laps = np.tile(lap, (steps or 1, 1))
    return np.concatenate([walk.path, laps])[: (len(walk.path) if steps is None else steps) + 1]


def trail(ax: Axes, walk: Walk) -> None:
    """Draw a walk as a line, seen from the front of the clip."""
    route, turn = _route(walk)[:, [2, 1]], walk.transient
    ax.plot(*route[: turn + 1].T, color=TRANSIENT, linewidth=1.8, path_effects=HALO)
    ax.plot(*route[turn:].T, color=ATTRACTOR, linewidth=2.2, path_effects=HALO, zorder=3)
    ax.plot(*route[0], **START, zorder=4)


def walk_legend(figure: Figure, memory: bool = False) -> None:
    """Put the key to a walk's colours below `figure`."""
    keys = [
        Line2D([], [], label="start", **START),
        Line2D([], [], label="transient", color=TRANSIENT, linewidth=2),
        Line2D([], [], label="attractor", color=ATTRACTOR, linewidth=2),
        Line2D([], [], label="in memory", color=MEMORY, marker="o", markersize=12, linestyle=""),
    ]
    figure.legend(handles=keys[: 3 + memory], loc="outside lower center", ncols=4)


def walk_on_frame(ax: Axes, clip: np.ndarray, walk: Walk) -> None:
    """Draw a walk over the part of its first frame that it covers, at full contrast."""
    places = walk.path[:, 1:]
    side = max(np.ptp(places, axis=0).max() + 3, 7)
    corner = (places.min(axis=0) + places.max(axis=0) - side + 1) // 2
    top, left = np.minimum(corner, np.subtract(clip.shape[1:], side)).clip(0)
    patch = clip[walk.path[0, 0], top : top + side, left : left + side]
    extent = (left - 0.5, left + patch.shape[1] - 0.5, top + len(patch) - 0.5, top - 0.5)
    ax.imshow(patch, extent=extent)
    trail(ax, walk)
    ax.set(xlabel="x", ylabel="y", title=outcome(walk))
    ax.locator_params(integer=True, nbins=5)


def walk_so_far(ax: Axes, frame: np.ndarray, walk: Walk, memory: int, steps: int) -> None:
    """Draw a walk on a tiny frame after `steps` steps, with the vertices that it remembers."""
    numbers(ax, frame, top=110, ink="black")
    _, y, x = _route(walk, steps).T
    rows, columns = np.indices(frame.shape)
    ax.scatter(columns, rows, s=300, color="white", linewidth=0)
    ax.scatter(x[-max(memory, 1) :], y[-max(memory, 1) :], s=300, color=MEMORY, linewidth=0)
    ax.scatter(x[0], y[0], s=330, facecolor="none", edgecolor="black", linewidth=1.5)
    bent = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.15"}  # so that a return shows too
    style = {**bent, "linewidth": 2, "shrinkA": 9, "shrinkB": 9, "path_effects": HALO}
    for step, (here, there) in enumerate(pairwise(zip(x, y, strict=True))):
        colour = TRANSIENT if step < walk.transient else ATTRACTOR
        ax.annotate("", there, here, arrowprops=style | {"color": colour})
    ax.set_title(f"step {steps}")


def walk_film(frame: np.ndarray, walk: Walk, memory: int, steps: int) -> list[np.ndarray]:
    """`walk_so_far` after each step, as RGB frames for `animate`."""
    figure = Figure(figsize=(3.2, 3.2))
    ax, canvas, film = figure.subplots(), FigureCanvasAgg(figure), []
    for step in range(steps + 1):
        ax.clear()
        walk_so_far(ax, frame, walk, memory, step)
        canvas.draw()
        figure.set_layout_engine("none")  # later frames keep the first one's layout
        film.append(np.array(canvas.buffer_rgba())[..., :3])
    return film


def distributions(axes: np.ndarray, shares: list[np.ndarray], size: int = 21) -> None:
    """Draw the corner of each S(τ, ρ) as a heat map, all on one logarithmic scale."""
    norm = LogNorm(1e-4, 0.2, clip=True)
    for ax, share in zip(axes.flat, shares, strict=True):
        corner = np.ma.masked_equal(np.pad(share, (0, size))[:size, :size], 0)
        image = ax.imshow(corner, cmap="viridis", norm=norm, origin="lower")
        ax.set(xlabel="period ρ", ylabel="transient τ", xlim=(0.5, size - 0.5))
        ax.locator_params(integer=True, nbins=5)
    ax.figure.colorbar(image, ax=axes, label="share of walks", shrink=0.8)


def walk_picture(
    clip: np.ndarray, t: int, y: int, x: int, graph: str, rule: str, memory: int
) -> Figure:
    """One walk: where it starts, its route, and the frame and grey level of each step."""
    walk = trace_walk(clip, (t, y, x), graph, rule, memory)
    figure = Figure(figsize=(9, 3.6))
    axes = figure.subplot_mosaic("abc;abd", width_ratios=[0.8, 1, 1.1])
    picture(axes["a"], clip[t])
    axes["a"].plot(x, y, **START)
    axes["a"].set(title=f"frame {t}", xlabel="x", ylabel="y")
    walk_on_frame(axes["b"], clip, walk)
    axes["b"].set_title("the route, seen from the front")
    route, turn = _route(walk), walk.transient
    steps = np.arange(len(route))
    for name, label, values in [("c", "frame", route[:, 0]), ("d", "grey", clip[*route.T])]:
        axes[name].plot(steps[: turn + 1], values[: turn + 1], ".-", color=TRANSIENT)
        axes[name].plot(steps[turn:], values[turn:], ".-", color=ATTRACTOR)
        axes[name].set_ylabel(label)
        for axis in (axes[name].xaxis, axes[name].yaxis):
            axis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    axes["d"].set_xlabel("step")
    figure.suptitle(f"{graph.capitalize()} graph, rule {rule}, μ = {memory}: {outcome(walk)}")
    walk_legend(figure)
    return figure


def walk_explorer(clip: np.ndarray, start: tuple[int, int, int]) -> Explorer:
    """`walk_picture` with controls for the start, the graph, the rule and the memory."""
    place = {axis: (at, 0, n - 1) for axis, at, n in zip("tyx", start, clip.shape, strict=True)}
    ways = {"graph": ["temporal", "spatial"], "rule": [*RULES]}
    return Explorer(partial(walk_picture, clip), **place, **ways, memory=(0, 0, 8))
