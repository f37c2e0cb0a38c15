"""Where a set's files are: in DTLIB_DATA, in the project's data folder, or on the web."""

import csv
import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from dtlib.core.cache import user_folder
from dtlib.core.digest import PACKAGE
from dtlib.core.files import replacing
from dtlib.core.parallel import progress

if TYPE_CHECKING:
    from requests import Session

HOST = "https://raw.githubusercontent.com"
TIMEOUTS = (3, 20)  # seconds to connect, and of silence after that
RETRIES = 5
BACKOFF = 1.0  # seconds; the pause doubles with each retry, unless the host names its own
CHECKOUT = PACKAGE.parent
# The repository, commit and folder of each set that is copied whole in one place.
COPIES = {
    "ucsd_traffic": (
        "mirandabar/velocityCalculator",
        "9db3e2f8ff090f533233337261c981051eae7e62",
        "dataset",
    ),
    "ucla": (
        "intel/acat",
        "8bd6f6dac8f81fb29fe7c130d7a25e0a84941c5c",
        "src/acat-webcamSRC/VisionDLLCpp_main/data/ucla2",
    ),
}
DOWNLOADS = {path.stem: path for path in Path(__file__).parent.glob("*.csv")}  # each set's table
RemoteFile = dict[str, str]


class Unavailable(OSError):
    """A set is not on this machine, and cannot be downloaded now."""


def table(name: str) -> list[RemoteFile]:
    """The package's table of a set's files, and of where each comes from."""
    with DOWNLOADS[name].open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if name in COPIES:
        repository, commit, folder = COPIES[name]
        for row in rows:
            row.update(repository=repository, commit=commit, path=f"{folder}/{row['file']}")
    return rows


def folders(name: str) -> list[Path]:
    """The folders that may hold a set, in the order of lookup. Downloads land in the last."""
    in_checkout = (CHECKOUT / "pyproject.toml").is_file() and (CHECKOUT / "data").is_dir()
    own = CHECKOUT / "data" if in_checkout else user_folder() / "data"
    roots = [os.environ.get("DTLIB_DATA"), own]
    return [Path(root).expanduser().absolute() / name for root in roots if root]


def offline() -> bool:
    """Whether DTLIB_OFFLINE forbids downloads."""
    return os.environ.get("DTLIB_OFFLINE", "") not in ("", "0")


def missing(name: str, rows: Sequence[RemoteFile]) -> tuple[Path, list[RemoteFile]]:
    """The first folder that has all of `rows`, or else the one for downloads; and what it lacks."""
    for folder in folders(name):
        if not (lacking := [row for row in rows if not (folder / row["file"]).is_file()]):
            break
    return folder, lacking


def locate(
    name: str,
    rows: Sequence[RemoteFile],
    save: Callable[[RemoteFile, bytes, Path], object] | None = None,
) -> Path:
    """The folder that holds every file of `rows`, after downloading those that it lacks.

    `save` writes what is to be kept of a download, if that is not simply its bytes. A file appears
    whole or not at all, so a rerun resumes, and two processes may fetch one set at once.
    """
    folder, lacking = missing(name, rows)
    if not lacking:
        return folder
    absent = f"{name} is missing or incomplete in {' and '.join(map(str, folders(name)))}"
    if offline():
        raise Unavailable(f"{absent}, and DTLIB_OFFLINE forbids downloads; see data/README.md")
    from requests import Session
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(RETRIES, status_forcelist=[429, *range(500, 600)], backoff_factor=BACKOFF)
    adapter = HTTPAdapter(max_retries=retry.new(connect=0, read=0))  # no network: give up at once
    with Session() as session:
        session.mount(HOST, adapter)
        for row in progress(f"Downloading {name}", lacking):
            url = f"{HOST}/{row['repository']}/{row['commit']}/{quote(row['path'])}"
            if (folder / row["file"]).is_file():
                continue  # another process was faster
            try:
                with replacing(folder / row["file"]) as draft:
                    content = _download(session, url, row.get("sha256"))
                    save(row, content, draft) if save else draft.write_bytes(content)
            except (OSError, ValueError) as error:
                raise Unavailable(f"{absent}, and downloading {url} failed: {error}") from error
            adapter.max_retries = retry
    return folder


def _download(session: "Session", url: str, sha256: str | None, retries: int = RETRIES) -> bytes:
    with session.get(url, stream=True, timeout=TIMEOUTS) as response:
        response.raise_for_status()
        try:
            content = response.content
        except OSError:  # the session's own retries end where the body begins
            if not retries:
                raise
            return _download(session, url, sha256, retries - 1)
    if sha256 not in (None, hashlib.sha256(content).hexdigest()):
        raise ValueError("its SHA-256 is not the recorded one")
    return content
