"""A frozen, pretrained image network: on three planes, as a rival, or on one whole frame."""

import sys
from functools import cache
from inspect import signature
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip
from dtlib.video import resize
from dtlib.video.levels import grey_levels

DEFAULT_NETWORK = "facebook/dinov2-small"
SLICE_SIDE = 112
_LOADING = Lock()  # transformers' lazy imports fail when two threads start them at once
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)


def network_features(clip: ArrayLike, name: str = DEFAULT_NETWORK) -> np.ndarray:
    """An image network's pooled features of the middle slices XY, XT and YT, each at 112×112.

    This follows Andrearczyk and Whelan's DT-CNN, without its fine-tuning. `name` is a Hugging Face
    model, or a folder that holds one. It needs dtlib's `network` extra.
    """
    array = as_clip(clip)
    slices = (np.moveaxis(array, axis, 0)[[n // 2]] for axis, n in enumerate(array.shape))
    planes = np.array([resize(grey_levels(plane), (SLICE_SIDE, SLICE_SIDE)) for plane in slices])
    output = _run(name, (planes / 255 - _IMAGENET_MEAN) / _IMAGENET_STD)
    return output.get("pooler_output", output.last_hidden_state[:, 0]).double().numpy().ravel()


def embed(frame: np.ndarray, name: str) -> np.ndarray:
    """The network's pooled output, then its mean token, for a grey or RGB frame in 0 to 255.

    Size, filter and normalisation follow the network's own settings. The frame is squeezed to that
    size and never cropped, since a texture may lie at its edge.
    """
    from PIL import Image

    with _LOADING:
        _, settings = _load(name), _settings(name)  # loading says what is missing
    size = settings.get("crop_size") or settings["size"]
    side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
    image = Image.fromarray(np.rint(frame).clip(0, 255).astype(np.uint8)).convert("RGB")
    image = image.resize((side, side), settings.get("resample", 3))
    pixels = np.asarray(image) * settings.get("rescale_factor", 1 / 255)
    if settings.get("do_normalize", True):
        pixels = (pixels - settings["image_mean"]) / settings["image_std"]
    output = _run(name, np.moveaxis(pixels, -1, 0)[None])
    tokens = output.last_hidden_state[0]  # a convolutional network gives (channel, y, x)
    mean = tokens.mean(0) if tokens.ndim == 2 else tokens.mean((1, 2))
    parts = [part.flatten() / part.norm() for part in (output.get("pooler_output", mean), mean)]
    return np.concatenate(parts)


def _run(name: str, images: np.ndarray) -> Any:
    with _LOADING:
        network = _load(name)
    import torch

    # A transformer that was trained at one size must be told to take another.
    told = {"interpolate_pos_encoding": True}
    told = told if told.keys() <= signature(network.forward).parameters.keys() else {}
    with torch.inference_mode():
        return network(pixel_values=torch.from_numpy(images).float(), **told)


@cache
def _load(name: str) -> Any:
    try:
        import torch
        from transformers import AutoModel, logging
    except ImportError as error:
        raise ValueError(
            f"the network {name!r} needs dtlib's 'network' extra: pip install torch transformers"
        ) from error
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    # A saved model may name the network, so neither its code nor a pickle is ever run.
    whole, report = AutoModel.from_pretrained(
        name,
        trust_remote_code=False,
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
    )
    network = getattr(whole, "vision_model", whole)
    if network.main_input_name != "pixel_values":
        raise ValueError(f"{name!r} is not an image network")
    if any(key.startswith("pooler.") for key in report["missing_keys"]):
        network.pooler = None  # its weights would be random, and new in every process
    return network.eval()


@cache
def _settings(name: str) -> dict[str, Any]:
    from transformers.image_processing_base import ImageProcessingMixin

    return ImageProcessingMixin.get_image_processor_dict(name)[0]
