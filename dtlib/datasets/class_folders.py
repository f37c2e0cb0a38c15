"""The videos in a user's folders. Whatever may be a video and is left out is named."""

import os
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path

from dtlib.video.formats import ARRAYS, FOREIGN, IMAGES, TIFFS, VIDEOS, entries, is_animated

# Files that are not text, and still surely no videos: documents, sound and thumbnails.
_COMPANIONS = {
    *(".txt", ".csv", ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ods", ".odt", ".pptx"),
    *(".db", ".ini", ".lnk", ".thm", ".wav", ".mp3"),
}


def labelled_by_folder(root: Path) -> Iterator[tuple[Path, str]]:
    """Each video under a subfolder of `root`, with that subfolder's name."""
    strays = []
    for entry in entries(root):
        videos = find_videos(entry) if entry.is_dir() else []
        if not videos and (entry.is_dir() or _may_be_video(entry)):
            strays.append(entry)
        yield from ((video, unicodedata.normalize("NFC", entry.name)) for video in videos)
    _name_left_out(root, strays, "a class must be a folder with videos")


def find_videos(folder: Path) -> list[Path]:
    """The videos at any depth of a folder, in natural order. A folder of frames is one video."""
    paths = entries(folder)
    images = [path for path in paths if path.suffix.lower() in IMAGES and path.is_file()]
    within = {path: find_videos(path) for path in paths if path.is_dir()}
    within |= {p: [p] for p in paths if p.suffix.lower() in VIDEOS - TIFFS and p not in within}
    count = sum(map(len, within.values()))
    many = not _thumbnails(len(images), count)  # beside many, an array is a note, as times.mat is
    only_arrays = all(p.suffix.lower() in ARRAYS for p, videos in within.items() if videos)
    if many and only_arrays and not any(map(is_animated, [*images[:2], images[-1]])):
        videos, used = [folder], set(images)
    else:
        within |= {path: [path] for path in images if is_animated(path)}
        videos, used = [video for path in paths for video in within.get(path, [])], set(within)
    if not _thumbnails(len(stills := [path for path in images if path not in used]), len(videos)):
        _name_left_out(folder, stills, "a video's frames need a folder of their own")
        used.update(stills)
    unread = [path for path in paths if path not in used and _may_be_video(path)]
    _name_left_out(folder, unread, "not recognised as video; if it is, convert it to MP4 or .npy")
    return videos


def _thumbnails(images: int, videos: int) -> bool:
    """Whether the images are few enough to be thumbnails of the videos."""
    return images <= 1 + 4 * videos


def _may_be_video(path: Path) -> bool:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in _COMPANIONS:
        return False
    if suffix in VIDEOS | FOREIGN:
        return True
    if suffix in IMAGES or not (path.is_file() and os.access(path, os.R_OK)):
        return is_animated(path)
    with path.open("rb") as file:
        return b"\0" in file.read(4096)  # it is not text


def _name_left_out(folder: Path, paths: list[Path], cause: str) -> None:
    if paths:
        names = ", ".join(path.name for path in paths[:10])
        more = f" and {len(paths) - 10:,} more" if len(paths) > 10 else ""
        warnings.warn(f"Left out of {folder}: {names}{more} ({cause})", stacklevel=3)
