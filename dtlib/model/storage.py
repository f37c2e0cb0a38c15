"""A model's file: plain arrays in an .npz, with no pickle."""

import json
import os
import zlib
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from dtlib.core.checks import positive, whole_number
from dtlib.core.files import READING_NPY, replacing
from dtlib.model.head import Head
from dtlib.model.scanner import Scanner
from dtlib.model.trained import Model
from dtlib.video.windows import LARGEST, SMALLEST, Format

BUILT_IN = Path(__file__).with_name("built_in.npz")
_BAD_ARCHIVE = BadZipFile, EOFError, OSError, RuntimeError, zlib.error


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the model to `path`, whole or not at all."""
    about = {"format": model.VERSION, "network": model.network}
    arrays = {f"head.{name}": array for name, array in model.head.state.items()}
    if model.scanner:
        arrays |= {f"scanner.{name}": array for name, array in vars(model.scanner).items()}
    arrays |= {"classes": model.classes, "recordings": model.recordings}
    with replacing(Path(path).expanduser()) as draft, draft.open("wb") as file:
        text = json.dumps(about | model.format._asdict())
        np.savez_compressed(file, allow_pickle=False, about=text, **arrays)


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """Read what `save` wrote, or say why the file cannot be used. No path is the built-in model."""
    with (BUILT_IN if path is None else Path(path).expanduser()).open("rb") as file:
        try:
            with READING_NPY, np.lib.npyio.NpzFile(file) as stored:
                about = json.loads(stored["about"].item())
                if whole_number("format", about["format"], 1) <= Model.VERSION:
                    return _restore(about, dict(stored))
        except (*_BAD_ARCHIVE, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged, or is not a dtlib model ({error})") from error
    raise ValueError(f"{path} was saved by a newer dtlib: upgrade to use it")


def is_model(path: Path) -> bool:
    """Whether a file looks like a saved model, under whatever name."""
    with suppress(*_BAD_ARCHIVE, ValueError), ZipFile(path) as archive:
        return "about.npy" in archive.namelist()
    return False


def _restore(about: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    head = {name[5:]: array for name, array in arrays.items() if name.startswith("head.")}
    side = whole_number("side", about["side"], SMALLEST, LARGEST)
    classes, network = arrays["classes"], about["network"]
    if about["format"] == 1:
        from dtlib.model.format1 import TileHead, TileModel

        model: Model = TileModel(classes, Format(side, None), network, TileHead(head), np.empty(0))
    else:
        rate = about["rate"] and positive("rate", about["rate"])
        scanner = Scanner(*(arrays[f"scanner.{part.name}"] for part in fields(Scanner)))
        scanner.check(len(classes))
        known = arrays["recordings"]
        model = Model(classes, Format(side, rate), network, Head(head), known, scanner)
    scores = model.trial_scores()
    chances, novelty = model.head.probabilities(scores), model.head.novelty(scores)
    sound = np.isfinite(chances).all() and novelty >= 0 and chances.shape == classes.shape
    if not sound or not isinstance(network, str | None):
        raise ValueError("its parts do not agree")
    return model
