"""Pictures of a clip: as frames, as a volume and as a graph."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Affine2D

from dtlib.video.levels import grey_levels
from dtlib.walks import OFFSETS


def picture(ax: Axes, pixels: np.ndarray) -> None:
    """Draw a frame or a slice on the full scale from black to white."""
    ax.imshow(grey_levels(pixels), "gray", vmin=0, vmax=255)


def filmstrip(clip: np.ndarray, axes: Sequence[Axes]) -> None:
    """Draw evenly spaced frames of `clip`, one on each of `axes`."""
    for ax, t in zip(axes, np.linspace(0, len(clip) - 1, len(axes), dtype=int), strict=True):
        picture(ax, clip[t])
        ax.set(xticks=[], yticks=[], xlabel=f"frame {t}", frame_on=False)


def volume(ax: Axes, clip: np.ndarray) -> None:
    """Draw `clip` as a box: its first frame in front, and time running into the page."""
    frames, height, width = clip.shape
    grey, slant = grey_levels(clip), 0.5 * width / frames
    faces = {
        "XY": (grey[0], Affine2D()),
        "XT": (grey[:, 0], Affine2D.from_values(1, 0, slant, -slant, 0, 0)),
        "YT": (grey[:, :, -1], Affine2D.from_values(0, 1, slant, -slant, width, 0)),
    }
    for name, (face, place) in faces.items():
        rows, columns = face.shape
        ax.pcolormesh(face, vmin=0, vmax=255, transform=place + ax.transData)
        outline = place.transform([(0, 0), (columns, 0), (columns, rows), (0, rows)])
        ax.fill(*outline.T, fill=False, edgecolor="C1", linewidth=2)
        ax.annotate(name, outline.mean(axis=0), ha="center", backgroundcolor="white")
    ax.text(width / 2, height + 1, "x →", ha="center", va="top")
    ax.text(-1, height / 2, "y\n↓", ha="right", va="center")
    ax.text(1.28 * width, height - 0.12 * width, "t →", rotation=45)
    ax.set(xlim=(-1, 1.5 * width + 1), ylim=(height + 1, -0.5 * width - 1), aspect="equal")
    ax.set_axis_off()


def slices(axes: Sequence[Axes], clip: np.ndarray) -> None:
    """Draw the XY, XT and YT slices through the middle of `clip`, one on each of `axes`."""
    for axis, (ax, across, down) in enumerate(zip(axes, "xxy", "ytt", strict=True)):
        picture(ax, clip.take(clip.shape[axis] // 2, axis))
        ax.set(xlabel=f"{across} →", ylabel=f"← {down}", xticks=[], yticks=[], aspect="auto")


def numbers(
    ax: Axes, values: np.ndarray, top: float = 255, cmap: str = "gray", ink: str | None = None
) -> None:
    """Draw a small array as cells shaded up to `top`, each with its value unless it is masked."""
    image = ax.imshow(values, cmap, vmin=0, vmax=top)
    for (y, x), value in np.ma.ndenumerate(values):
        colour = ink or ("white" if np.mean(image.cmap(value / top)[:3]) < 0.55 else "black")
        ax.text(x, y, f"{value:g}", color=colour, ha="center", va="center_baseline", zorder=5)
    ax.set(xlabel="x", ylabel="y", xticks=range(values.shape[1]), yticks=range(len(values)))
    ax.tick_params(length=0)
    ax.set_frame_on(False)


def lattice(ax: Axes, graph: str) -> None:
    """Draw one graph of a 3×3×3 clip in perspective, with the central vertex's edges in colour."""
    place = {(t, y, x): (3 * t + 0.55 * x, 0.36 * x - y) for t, y, x in np.ndindex(3, 3, 3)}
    for t in range(3):
        sheet = np.array([place[t, y, x] for y, x in [(0, 0), (0, 2), (2, 2), (2, 0)]])
        ax.fill(*sheet.T, color="0.94", linewidth=16, joinstyle="round", zorder=0)
        ax.text(3 * t + 0.55, -2.55, ["frame t − 1", "frame t", "frame t + 1"][t], ha="center")
    pairs = [(v, tuple(np.add(v, step))) for v, step in product(place, OFFSETS[graph])]
    edges = [(place[v], place[w]) for v, w in pairs if w in place]
    centre = place[1, 1, 1]
    own = [edge for edge in edges if edge[0] == centre]
    ax.add_collection(LineCollection(edges, colors="0.75", linewidths=0.4, zorder=1))
    ax.add_collection(LineCollection(own, colors="C0", linewidths=1.5, zorder=2))
    ax.plot(*np.transpose(list(place.values())), "o", color="0.55", markersize=5)
    ax.plot(*np.transpose([end for _, end in own]), "o", color="C0")
    ax.plot(*centre, "o", color="C1", markeredgecolor="black", markersize=11)
    ax.set(title=f"{graph} graph: {len(own)} neighbours", xlim=(-0.8, 7.9), ylim=(-2.7, 1))
    ax.set_axis_off()
