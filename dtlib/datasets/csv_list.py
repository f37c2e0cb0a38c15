"""A CSV list of files, as people and spreadsheets save one."""

import csv
import io
import os
import re
import warnings
from collections.abc import Callable
from functools import cache
from itertools import dropwhile, permutations
from pathlib import Path
from typing import NamedTuple

from dtlib.datasets.labels import folded
from dtlib.video.formats import VIDEOS, is_animated

# Headings, in order of preference, as `squeezed` spells them.
FILE_HEADINGS = ("filepath", "videopath", "path", "file", "filename", "videofile", "video", "clip")
LABEL_HEADINGS = ("label", "labels", "class", "classname", "category")
Lines = list[tuple[int, list[str]]]


class Row(NamedTuple):
    """A line that names a file. Its `cells` are those under the headings, in their order."""

    line: int
    file: Path
    label: str
    cells: list[str]


def read_list(path: Path, labelled: bool = True) -> tuple[list[str], list[Row]]:
    """The headings, if there are any, and the rows. Paths start from the list's own folder."""
    names = cache(lambda folder: {folded(child.name): child for child in folder.iterdir()})

    @cache
    def find(cell: str) -> Path | None:
        """The file as Windows would find it: with either slash, and in any letter case."""
        found = path.parent
        for part in Path(os.path.expanduser(cell.replace("\\", "/"))).parts:  # noqa: PTH111
            if os.path.exists(found / part):  # noqa: PTH110, as Path.exists fails on long text
                found /= part
            elif found.is_dir() and folded(part) in names(found):
                found = names(found)[folded(part)]
            else:
                return None
        return found if cell else None

    headings, lines, files, labels = _table(path, labelled, find)
    width = len(headings or lines[0][1])
    lines = [(line, row + [""] * (width - len(row))) for line, row in lines]

    def named(row: list[str], columns: tuple[int, ...]) -> str:
        return "/".join(row[k] for k in columns if row[k]) if row[columns[-1]] else ""

    def existing(columns: tuple[int, ...]) -> tuple[int, int]:
        found = {file for _, row in lines if (file := find(named(row, columns)))}
        return len(found), sum(map(Path.is_file, found))

    # One column names the files, or one their folders and another their names.
    columns = max([*permutations(files, 1), *permutations(files, 2)], key=existing)
    rows = []
    for line, row in lines:
        name, label = named(row, columns), row[labels[0]] if labels else ""
        swallowed = re.split(r"[,;\t|\n]", ",".join(row).partition("\n")[2])  # by an open quote
        if file := find(name):
            if any(row[width:]) or "\n" in label or any(map(_names_video, swallowed)):
                raise ValueError(f"{path}, line {line}: a cell too many, or a stray quote")
            if labelled and not label:
                raise ValueError(f"{path}, line {line}: {name} has no label")
            rows.append(Row(line, file, label, row[: len(headings)]))
        elif row[0].startswith("#") or squeezed(name) in FILE_HEADINGS:
            continue  # a comment, or the header of a second list pasted below
        elif label or _names_video(name) or (name and not labels):
            raise ValueError(f"{path}, line {line}: there is no file {name!r} in {path.parent}")
    return headings, rows


def squeezed(heading: str) -> str:
    """A heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(heading))


def _table(
    path: Path, labelled: bool, find: Callable[[str], Path | None]
) -> tuple[list[str], Lines, list[int], list[int]]:
    """The headings, the numbered rows below them, and the columns that may hold files or labels."""
    columns = 'the columns "file" and "label"' if labelled else 'a column "file"'
    refusal = f"{path} is not a folder, nor a CSV list with {columns}"
    if path.stat().st_size > 64e6:
        raise ValueError(f"{refusal} of up to 64 MB")
    tables = _by_each_separator(path, refusal)
    for needs_labels in True, labelled:  # a title such as "Video" gives way to a better header
        for lines in tables:
            for index, (_, row) in enumerate(lines):
                cells = [*map(squeezed, row)]
                files = [cells.index(name) for name in FILE_HEADINGS if name in cells]
                labels = [cells.index(name) for name in LABEL_HEADINGS if name in cells]
                if files and (labels or not needs_labels):
                    return row, lines[index + 1 :], files, labels

    def is_file(cell: str) -> bool:
        return _names_video(cell) or bool((found := find(cell)) and is_animated(found))

    def is_video(cell: str) -> bool:
        return is_file(cell) or bool((found := find(cell)) and found.is_dir())

    bodies = [[*dropwhile(lambda line: not any(map(is_video, line[1])), lines)] for lines in tables]
    for body in sorted(filter(None, bodies), key=lambda body: -len(body[0][1])):
        first = body[0][1]
        if not labelled:
            return [], body, [k for k, cell in enumerate(first) if is_video(cell)], []
        if len(first) == 2:  # with no header that we know, these can only be file and label
            return ([], body, [1], [0]) if is_file(first[1]) else ([], body, [0], [1])
    raise ValueError(refusal)


def _by_each_separator(path: Path, refusal: str) -> list[Lines]:
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text:
        raise ValueError(refusal)
    if encoding and not encoding.startswith("utf"):
        warnings.warn(
            f"{path} is read as {encoding}; if names look wrong, save it as UTF-8", stacklevel=2
        )
    tables = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        try:
            tables.append([(reader.line_num, [cell.strip() for cell in row]) for row in reader])
        except csv.Error as error:
            raise ValueError(f"{path}, line {reader.line_num}: {error}") from error
    return tables


def _names_video(cell: str) -> bool:
    return Path(cell).suffix.lower() in VIDEOS
