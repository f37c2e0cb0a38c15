"""From a name, a folder or a list of files to a data set."""

import os
import warnings
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from dtlib.core.checks import one_of
from dtlib.datasets.dataset import Dataset
from dtlib.datasets.generated import generated_scenes, generated_traffic, generated_wild
from dtlib.datasets.own import own_videos
from dtlib.datasets.public import in_cubes, scenes30, ucsd_traffic, wild
from dtlib.datasets.sources import DOWNLOADS, Unavailable, missing, offline, table
from dtlib.datasets.ucla_dyntex import dyntex_plus_plus, in_any_case, ucla, ucla_files

_TILED = {"scenes30": scenes30, "generated": generated_scenes}
_WHOLE: dict[str, Callable[[], Dataset]] = {
    "ucsd_traffic": ucsd_traffic,
    "generated_traffic": generated_traffic,
    "wild": wild,
    "wild_tiles": lambda: in_cubes(wild()),
    "generated_wild": generated_wild,
    "generated_wild_tiles": lambda: in_cubes(generated_wild()),
    **{f"ucla{classes}": partial(ucla, classes) for classes in (50, 9, 8)},
    "dyntex++": dyntex_plus_plus,
}
_STAND_INS = {"scenes30": "generated", "ucsd_traffic": "generated_traffic"}
_STAND_INS |= {"wild": "generated_wild", "wild_tiles": "generated_wild_tiles"}
DEFAULT_SETS = ("ucsd_traffic", "scenes30", "wild")
NAMES = (*_TILED, *_WHOLE)


def load(
    source: str | os.PathLike[str], tile: int | None = None, groups: str | None = None
) -> Dataset:
    """Load a named set, a folder with a subfolder for each class, or a CSV list of videos.

    Parameters
    ----------
    source : str or Path
        One of `NAMES`, or a path. Write "./generated" for a folder that has a set's name.
    tile : {128, 64, 32}, optional
        The side of the tiles of scenes30, of its stand-in and of a user's videos; 64 by default.
        The other sets come in clips of their own size.
    groups : str, optional
        The column of a CSV list that says which videos belong together, as in `list_videos`.
    """
    if tile not in (None, 128, 64, 32):
        raise ValueError(f"tile must be 128, 64 or 32, not {tile!r}")
    side = int(tile or 64)
    if isinstance(source, str) and source in NAMES:
        if groups is not None:
            raise ValueError(
                f"groups={groups!r} names a column of a CSV list; {source} has its own"
            )
        return _TILED[source](side) if source in _TILED else _WHOLE[source]()
    if isinstance(source, str | os.PathLike) and source and Path(source).expanduser().exists():
        return own_videos(Path(source).expanduser(), side, groups)
    raise ValueError(f"{str(source)!r} is not a folder, a CSV file or one of {', '.join(NAMES)}")


def choose(
    asked: str | os.PathLike[str] | None,
    default: str,
    tile: int | None = None,
    groups: str | None = None,
) -> Dataset:
    """`load` what is `asked`; if that is None, `default`; and failing that, a generated stand-in.

    A set that was asked for is never replaced. The result's caption says which data it is.
    """
    if asked is not None or groups is not None or default not in _STAND_INS:
        return load(default if asked is None else asked, tile, groups)
    try:
        return load(default, tile)
    except Unavailable as error:
        if not offline():
            warnings.warn(f"{error}; generated clips stand in", stacklevel=2)
    return load(_STAND_INS[default], tile)


def present(name: str) -> bool:
    """Whether one of `NAMES` is on this machine, so that `load` needs no download."""
    if one_of("name", name, NAMES).startswith("ucla"):
        return bool(ucla_files())
    if name == "dyntex++":
        return bool(in_any_case(name))
    return not _missing_bytes(name.removesuffix("_tiles"))


def download(names: Collection[str]) -> list[str]:
    """Say how much of these sets is missing, fetch that, and return the cause of each failure."""
    sources = (name.removesuffix("_tiles") for name in names)
    sizes = {name: size for name in sources if (size := _missing_bytes(name))}
    if sizes and not offline():
        parts = ", ".join(f"{name} {size / 1e6:.0f} MB" for name, size in sizes.items())
        print(f"Downloading {sum(sizes.values()) / 1e6:.0f} MB of video: {parts}.", flush=True)
    failures = []
    for name in sizes:
        try:
            load(name)
        except Unavailable as error:
            failures.append(str(error))
    return failures


def _missing_bytes(name: str) -> int:
    """How much of a set is still to be fetched. UCLA's size is not known, nor counted."""
    rows = missing(name, table(name))[1] if name in DOWNLOADS else []
    return sum(int(row.get("bytes", 0)) for row in rows)
