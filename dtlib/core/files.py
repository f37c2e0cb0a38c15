"""Safe files: written whole or not at all, with text that stays text, and read in turns."""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# NumPy reads a file's header with `ast`, which fails in two threads at once before Python 3.11.8.
READING_NPY = threading.Lock()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden file beside `path`, which takes its place only if the block succeeds."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_text(cell: Any) -> Any:
    """A cell with an apostrophe in front, if a spreadsheet would run it as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def csv_text(frame: "pd.DataFrame") -> str:
    """A table as CSV in which no cell or heading is a formula."""
    safe = frame.map(spreadsheet_text).rename(index=spreadsheet_text, columns=spreadsheet_text)
    return safe.to_csv(lineterminator="\n")
