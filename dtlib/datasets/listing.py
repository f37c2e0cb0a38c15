"""The files, labels and groups of a user's set: a folder for each class, or a CSV list."""

import os
from pathlib import Path
from typing import NamedTuple

from dtlib.datasets.class_folders import labelled_by_folder
from dtlib.datasets.columns import read_groups, read_labels
from dtlib.datasets.csv_list import read_list
from dtlib.datasets.duplicates import distinct, original_files, originals
from dtlib.datasets.labels import check_classes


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
    check_classes(labels, source, ", as subfolders of videos or as a CSV list of files and labels")
    told = {f"labels in {source}": labels}
    told |= {f"values under {column!r} in {source}": names} if names else {}
    distinct(paths, range(len(paths)), original_files(paths), told)
    kept = sorted(set(originals(map(Path.resolve, paths))))
    names = names and [names[k] for k in kept]
    return Listing([paths[k] for k in kept], [labels[k] for k in kept], names, column)


def list_files(source: str | os.PathLike[str]) -> list[Path]:
    """The file in each row of a CSV list, which needs no labels."""
    _, rows = read_list(Path(source).expanduser(), labelled=False)
    if not rows:
        raise ValueError(f"{source} lists no videos")
    return [row.file for row in rows]
