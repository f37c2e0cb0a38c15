"""Finding the videos that share a recording, so that a test can hold them out together.

Two videos are linked if they show the same view, if one begins where the other ends, or if their
textures differ no more than the halves of either do. A recording is a chain of such links.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from dtlib.core.cache import record
from dtlib.core.parallel import Workers
from dtlib.datasets.labels import group_key
from dtlib.rivals import lbp_top
from dtlib.video import resize, scaled_shape
from dtlib.video.windows import Window, measure, sample, working_format

THUMBNAIL = 32  # pixels a side
SAME_VIEW = 0.5  # as a correlation; different real videos reached 0.42 in 34,000 pairs
SAME_PATTERNS, SAME_GREYS = 1.0, 0.8  # as multiples of the distance between a video's own halves
NEAR_PATTERNS = 0.2  # or a video whose halves differ would be linked to everything
BITS, SAME_BITS = 512, 0.7  # of a digest; a correlation of 0.6 makes this share agree
BLOCK = 512  # videos that are compared with all others at once


def find_recordings(videos: Sequence[Any], workers: Workers | None = None) -> np.ndarray:
    """A number for each clip or file, which is the same for those of one recording.

    Examples
    --------
    >>> from dtlib.video import generate
    >>> sea, leaves = generate("waves", (64, 64, 64)), generate("foliage", (64, 64, 64))
    >>> find_recordings([sea[:32], leaves[:32], sea[32:], leaves[32:]]).tolist()
    [0, 1, 0, 1]
    """
    workers = workers or Workers()
    working = working_format(workers.map(measure, videos, "sizes"))
    sketches = workers.map(lambda video: sketch(sample(video, working, None)), videos, "recordings")
    return link(np.array(sketches))


def sketch(windows: Sequence[Window]) -> np.ndarray:
    """What `link` compares: a `sample`'s first, mean and last picture, and each half's texture."""
    clip = np.concatenate([window.clip[window.own] for window in windows])
    small = resize(clip, scaled_shape(clip.shape[1], clip.shape[2], 2 * THUMBNAIL))
    small = small[..., 1] if small.ndim == 4 else small  # green is most of the brightness
    small = np.pad(small, [(0, max(6 - len(small), 0)), (0, 0), (0, 0)], "edge")
    frames = small[0], small.mean(axis=0), small[-1]
    pictures = np.array([_detail(frame.astype("f4")) for frame in frames], "f4")
    halves = np.array_split(small, 2)
    patterns = np.array([np.sqrt(lbp_top(half)) for half in halves], "f4")
    greys = np.array([np.quantile(half[::4], np.linspace(0.02, 0.98, 16)) for half in halves], "f4")
    return record(pictures=pictures, patterns=patterns, greys=greys)


def link(sketches: np.ndarray) -> np.ndarray:
    """The recording of each sketch, numbered in order of appearance."""
    from scipy.sparse import csr_array, vstack
    from scipy.sparse.csgraph import connected_components

    blocks = (sketches[start : start + BLOCK] for start in range(0, len(sketches), BLOCK))
    links = vstack([csr_array(_linked(block, sketches)) for block in blocks])
    return connected_components(links, directed=False)[1]


def digests(sketches: np.ndarray, names: np.ndarray | None) -> np.ndarray:
    """What a model may keep of its videos, to know them again: no picture and no name.

    Each of a sketch's pictures gives the signs of 512 random projections. A hash of the
    recording's name follows, or zeros.
    """
    pictures = sketches["pictures"].reshape(len(sketches), 3, -1)
    directions = np.random.RandomState(0).standard_normal((pictures.shape[-1], BITS))  # frozen
    hashes = [
        bytes(64) if name is None else hashlib.sha512(group_key(name).encode()).digest()
        for name in ([None] * len(sketches) if names is None else names)
    ]
    hashed = np.frombuffer(b"".join(hashes), np.uint8).reshape(-1, 1, BITS // 8)
    return np.hstack([np.packbits(pictures @ directions > 0, axis=-1), hashed])


def known(sketches: np.ndarray, names: np.ndarray | None, others: np.ndarray) -> np.ndarray:
    """Which videos share a view, a frame at either end or a name with any of some `digests`."""
    mirrored = sketches.copy()
    mirrored["pictures"] = sketches["pictures"][..., ::-1]

    def alike(ours: np.ndarray, part: int) -> bool:
        differing = np.bitwise_count(others[:, part] ^ ours).sum(axis=1)
        return bool(ours.any() and differing.min() < (1 - SAME_BITS) * BITS)

    pairs = [(0, 0), (1, 1), (2, 2), (0, 2), (2, 0), (3, 3)] if others.size else []
    both = zip(digests(sketches, names), digests(mirrored, None), strict=True)
    return np.array([any(alike(d[a], b) for d in pair for a, b in pairs) for pair in both], bool)


def _linked(some: np.ndarray, every: np.ndarray) -> np.ndarray:
    def correlation(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        return ours.reshape(len(some), -1) @ theirs.reshape(len(every), -1).T

    def distances(field: str) -> tuple[np.ndarray, np.ndarray]:
        """Between the videos, and what is usual between the halves of one."""
        a, b = (videos[field].mean(axis=1, dtype=float) for videos in (some, every))
        squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
        own = (np.linalg.norm(v[field][:, 0] - v[field][:, 1], axis=1) for v in (some, every))
        return np.sqrt(squares.clip(0)), np.sqrt(np.outer(*own))

    (_, view, end), (start, other_view, _) = (v["pictures"].swapaxes(0, 1) for v in (some, every))
    seam = correlation(end, start)
    views = (correlation(ours, other_view) for ours in (view, view[..., ::-1]))  # mirrored too
    likeness = np.max([seam, *views], axis=0)
    (patterns, own_patterns), (greys, own_greys) = distances("patterns"), distances("greys")
    alike = patterns < np.minimum(SAME_PATTERNS * own_patterns, NEAR_PATTERNS)
    hinted = (seam > 0.8 * SAME_VIEW) & (patterns < 2 * own_patterns)  # two weak signs at once
    return (likeness > SAME_VIEW) | hinted | alike & (greys < SAME_GREYS * own_greys)


def _detail(picture: np.ndarray) -> np.ndarray:
    """A thumbnail's fine detail, of even contrast and length 1.

    A horizon is then too little to link two videos. Black bars, which many share, are left out.
    """
    from scipy.ndimage import gaussian_filter

    thumbnail = resize(picture[None] - picture.min(), (THUMBNAIL, THUMBNAIL))[0].astype(float)
    inside = tuple(_within_bars(np.ptp(thumbnail, axis)) for axis in (1, 0))
    fine = thumbnail[inside] - gaussian_filter(thumbnail[inside], 2)
    detail = np.zeros_like(thumbnail)
    detail[inside] = fine / np.sqrt(gaussian_filter(fine**2, 3) + 0.05 * np.mean(fine**2) + 1e-12)
    return detail / (np.linalg.norm(detail) + 1e-6)


def _within_bars(spans: np.ndarray) -> slice:
    """The lines between flat borders, less the two on each side that resizing smears them into."""
    varied = np.flatnonzero(spans >= 0.02 * spans.max())
    first, last = varied[0], varied[-1]
    if last - first < 8:
        return slice(None)
    return slice(first + 2 * (first > 0), last + 1 - 2 * (last < len(spans) - 1))
