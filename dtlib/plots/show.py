"""What a notebook displays besides figures: computed prose, captioned tables and animations."""

import io
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from IPython.display import Image, display
from PIL import Image as Picture

from dtlib.datasets import Dataset
from dtlib.plots.tables import cell_text, credit, csv_text, html_text, latex_text
from dtlib.video.levels import grey_levels

# MathJax would pair two dollars again after Markdown, unless each has an element of its own.
_LITERAL = str.maketrans({"<": "&lt;", "[": "&#91;", "$": "<span>&#36;</span>"})


def say(markdown: str) -> None:
    """Display prose whose numbers the run has computed.

    It may quote the names of users' files, so HTML, links and mathematics in it stay text.
    """
    safe = markdown.translate(_LITERAL)
    display({"text/markdown": safe, "text/plain": markdown}, raw=True)


def show_table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    data: Dataset | Sequence[Dataset] = (),
    seed: int | None = None,
    decimals: int = 1,
    folded: bool = False,
) -> None:
    """Display `frame` under a plain-text caption, and credit the `data` that it is from.

    A `folded` table opens only on a click. The output also carries the table as LaTeX and, with
    all its decimals, as CSV. `dtlib report` saves those under `name`, with the seed and checksums.
    """
    sets = [data] if isinstance(data, Dataset) else data
    credits = credit(sets)
    whole = f"{caption} {credits}".strip()
    cells = frame.map(partial(cell_text, decimals=decimals))
    record = {
        "name": name,
        "caption": whole,
        "seed": seed,
        "checksums": {dataset.name: dataset.checksum for dataset in sets},
        "generated": any(dataset.generated for dataset in sets),
        "csv": csv_text(frame),
        "latex": latex_text([(cells, whole)]),
    }
    page, text = html_text(cells, caption, credits, folded), f"{whole}\n{cells.to_string()}"
    display({"text/html": page, "text/plain": text}, raw=True, metadata={"dtlib_table": record})


def animate(
    frames: Sequence[np.ndarray] | np.ndarray, fps: float = 12, zoom: int = 1, description: str = ""
) -> Image:
    """An endless animation of grey or RGB frames, each pixel `zoom` wide.

    It is an animated PNG, which plays in JupyterLab, on GitHub and in the report alike. The
    `description` is for a reader who cannot see it.
    """
    pixels = grey_levels(np.asarray(frames)).round().clip(0, 255).astype(np.uint8)
    first, *rest = map(Picture.fromarray, pixels)
    file = io.BytesIO()
    first.save(file, "png", save_all=True, append_images=rest, duration=1000 / fps)
    return Image(file.getvalue(), format="png", width=first.width * zoom, alt=description or None)
