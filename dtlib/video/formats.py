"""Which names on disk are worth reading."""

from contextlib import suppress
from pathlib import Path

from dtlib.video.stacks import read_mat, read_npy

TIFFS = {".tif", ".tiff", ".btf", ".tf8", ".lsm"}
IMAGES = {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".webp", *TIFFS}
ARRAYS = {".npy": read_npy, ".mat": read_mat}
MOVIES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".f4v", ".3gp", ".3g2", ".mj2", ".avi", ".divx", ".mkv"),
    *(".webm", ".wmv", ".asf", ".flv", ".ogv", ".ogg", ".mxf", ".dv", ".nut", ".ivf", ".y4m"),
    *(".mpg", ".mpeg", ".mpe", ".m1v", ".m2v", ".vob", ".mod", ".tod", ".ts", ".mts", ".m2t"),
    *(".m2ts", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".dav", ".rm"),
    *(".rmvb", ".gif", ".apng"),
}
VIDEOS = {*MOVIES, *ARRAYS, *TIFFS}  # and any other image that `is_animated`
# These need their makers' software, or hold arrays with nothing to say which is the video.
FOREIGN = {
    *(".nd2", ".czi", ".lif", ".oib", ".oir", ".vsi", ".ims", ".dcimg", ".dcm", ".seq", ".cine"),
    *(".mraw", ".ser", ".r3d", ".braw", ".yuv", ".h5", ".hdf5", ".npz"),
}
_CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without what operating systems leave there."""
    from natsort import natsorted, ns

    names = sorted(path.name for path in folder.iterdir())
    kept = [name for name in names if not name.startswith(".") and name not in _CLUTTER]
    return [folder / name for name in natsorted(kept, alg=ns.IGNORECASE | ns.PATH)]


def is_animated(path: Path) -> bool:
    """Whether a file with an image's suffix holds several frames, as TIFF, PNG and WebP may."""
    from PIL import Image
    from tifffile import TiffFile

    with suppress(Exception):  # reading it will say what is wrong
        if path.suffix.lower() in TIFFS:
            with TiffFile(path) as tiff:
                pages = (page for page in tiff.pages if not page.aspage().is_reduced)
                deep = next(pages).aspage().imagedepth > 1
                return deep or next(pages, None) is not None or tiff.series[0].is_truncated
        if path.suffix.lower() in (".png", ".webp"):
            with Image.open(path) as image:
                return getattr(image, "is_animated", False)
    return False
