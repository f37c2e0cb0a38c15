"""The one shape that every data set takes."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dtlib.video.tiles import RUN, cut_tiles

SCENE_SIDE = 128  # tiles take all, half or a quarter of it


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Clips and what is known about each.

    Attributes
    ----------
    name, caption : str
        The set's name, and a sentence that names and credits the data.
    clips : list of ndarray
        Each has shape (frames, height, width).
    labels, groups : ndarray
        Each clip's class, and the recording that it came from.
    splits : list of (train, test) indices, or None
        The set's official splits.
    categories, places : ndarray or None
        Each clip's broader class, and the index of its position in its video's frame.
    generated : bool
        Whether the clips are generated rather than filmed.
    files : list of Path, or None
        Each clip's file, with its colour and frame rate, for "wild". In a user's set, the tiles of
        one video share its file. Other sets are cut or generated, and have none.
    grouped : bool
        Whether the groups are whole recordings. If not, a split by group still mixes recordings.
    """

    name: str
    caption: str
    clips: list[np.ndarray]
    labels: np.ndarray
    groups: np.ndarray
    splits: list[tuple[np.ndarray, np.ndarray]] | None = None
    categories: np.ndarray | None = None
    places: np.ndarray | None = None
    generated: bool = False
    files: list[Path] | None = None
    grouped: bool = True

    @property
    def kinds(self) -> np.ndarray:
        """Each clip's broadest class: its category, or else its label."""
        return self.labels if self.categories is None else self.categories

    @property
    def whole_files(self) -> list[Path] | None:
        """The files, with their colour and frame rate, if each clip is all of one."""
        return self.files if len(set(self.files or ())) == len(self.clips) else None

    @cached_property
    def checksum(self) -> str:
        """Sixteen hex digits of the SHA-256 of all shapes, labels and pixels."""
        digest = hashlib.sha256()
        for clip, label in zip(self.clips, self.labels, strict=True):
            digest.update(f"{clip.shape}{label}".encode() + clip.tobytes())
        return digest.hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self.clips)} clips, {len(set(self.labels))} classes>"


def tiled(whole: Dataset, tile: int, frames: int = RUN) -> Dataset:
    """Cut a set of square videos into tiles, which inherit what is known about their video."""
    tiles = [
        (view, index, place)
        for index, video in enumerate(whole.clips)
        for place, view in cut_tiles(video, min(frames, len(video)), tile)
    ]
    clips, owners, places = (list(column) for column in zip(*tiles, strict=True))
    return replace(
        whole,
        clips=clips,
        labels=whole.labels[owners],
        groups=whole.groups[owners],
        categories=None if whole.categories is None else whole.categories[owners],
        places=np.array(places),
        files=whole.files and [whole.files[owner] for owner in owners],
    )
