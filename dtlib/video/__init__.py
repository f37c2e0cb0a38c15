"""Files and generated textures become clips: arrays of shape (frames, height, width)."""

from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.read import frame_rate, read_frames, read_video, timed_frames
from dtlib.video.textures import TEXTURES, generate
