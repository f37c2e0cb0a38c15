"""The files, labels and groups of a user's set: a folder for each class, or a CSV list."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dtlib.core.digest import file_digest
from dtlib.datasets.class_folders import labelled_by_folder
from dtlib.datasets.columns import read_groups, read_labels
from dtlib.datasets.csv_list import read_list
from dtlib.video.formats import entries


class Listing(NamedTuple):
    """A set's videos. Labels and groups are text, even where they look like numbers."""

    paths: list[Path]
    labels: list[str]
    groups: list[str] | None  # None if the source gives no groups
    column: str | None  # the heading of the groups' column


def list_videos(source: str | os.PathLike[str], groups: str | None = None) -> Listing:
    """The videos of a labelled set, each one once, without decoding any.

    Parameters
    ----------
    source : str or Path
        A folder with a subfolder for each class, or a CSV file with the columns "file" and
        "label", whose paths start from the CSV's own folder.
    groups : str, optional
        The heading of the column that says which videos belong together. By default it is the
        one with a name such as "group", "camera" or "Patient ID".
    """
    root = Path(source).expanduser()
    names = column = None
    if root.is_dir():
        if groups is not None:
            raise ValueError(
                f"{source} is a folder, which gives only files and labels; to take groups from a "
                f'column {groups!r}, list the videos in a CSV file with it, "file" and "label"'
            )
        found = dict(labelled_by_folder(root))
        paths, labels = list(found), list(found.values())
    else:
        headings, rows = read_list(root)
        paths, labels = [row.file for row in rows], read_labels(root, rows)
        names, column = read_groups(root, headings, rows, groups)
    if len(set(labels)) < 2:
        has = f"only one class, {labels[0]!r}" if labels else "no labelled videos"
        raise ValueError(
            f"{source} has {has}; a set needs two classes or more, "
            "as subfolders of videos or as a CSV list of files and labels"
        )
    firsts: dict[Path, int] = {}
    originals = [firsts.setdefault(path.resolve(), k) for k, path in enumerate(paths)]
    kept = list(firsts.values())
    for first, k in [*zip(originals, range(len(paths)), strict=True), *_copies(paths, kept)]:
        for values, told in [(labels, "labelled"), (names, f"listed, under {column!r}, as")]:
            if values and values[first] != values[k]:
                copy = "" if paths[first] == paths[k] else f", of which {paths[k]} is a copy,"
                raise ValueError(
                    f"{source}: {paths[first]}{copy} is {told} both "
                    f"{values[first]!r} and {values[k]!r}"
                )
    names = names and [names[k] for k in kept]
    return Listing([paths[k] for k in kept], [labels[k] for k in kept], names, column)


def list_files(source: str | os.PathLike[str]) -> list[Path]:
    """The file in each row of a CSV list, which needs no labels."""
    _, rows = read_list(Path(source).expanduser(), labelled=False)
    if not rows:
        raise ValueError(f"{source} lists no videos")
    return [row.file for row in rows]


def _copies(paths: list[Path], among: list[int]) -> list[tuple[int, int]]:
    """Pairs of indices of an original and its copy. Only videos that begin alike are read whole."""
    by_opening, by_bytes = defaultdict(list), defaultdict(list)
    for k in among:
        parts = [*filter(Path.is_file, entries(paths[k]))] if paths[k].is_dir() else [paths[k]]
        # A locked or empty video is reported when it is decoded.
        with suppress(OSError, IndexError), parts[0].open("rb") as file:
            if opening := file.read(1 << 16):
                by_opening[hash(opening)].append((k, parts))
    for alike in by_opening.values():
        for k, parts in alike if len(alike) > 1 else ():
            with suppress(OSError):
                by_bytes[tuple(map(file_digest, parts))].append(k)
    return [(first, k) for first, *others in by_bytes.values() for k in others]
