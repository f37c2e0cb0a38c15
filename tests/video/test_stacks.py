import tracemalloc

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from scipy.io import savemat

from dtlib.video import read_frames, read_video, resize
from dtlib.video.formats import is_animated
from tests.video.files import write_movie


def save_mat73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, array in variables.items():
            file.create_dataset(name, data=np.transpose(array), compression="gzip")


def save_frames(folder, clip, pattern="{}.png"):
    folder.mkdir()
    for number, frame in enumerate(clip, 1):
        Image.fromarray(frame).save(folder / pattern.format(number), quality=100)
    return folder


def save_pages(path, clip):
    first, *rest = map(Image.fromarray, clip)
    first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")


def time_last(clip):
    return {"fps": 25, "video": np.moveaxis(clip, 0, -1)}


WRITERS = {
    "a.npy": np.save,
    "fortran.npy": lambda path, clip: np.save(path, np.asfortranarray(clip)),
    "big-endian.npy": lambda path, clip: np.save(path, clip.astype(clip.dtype.newbyteorder())),
    "v5.mat": lambda path, clip: savemat(path, time_last(clip)),
    "v73.MAT": lambda path, clip: save_mat73(path, time_last(clip) | {"fps": [[25]]}),
    "a.tif": tifffile.imwrite,
    "imagej.TIFF": lambda path, clip: tifffile.imwrite(path, clip, imagej=True),
    "huge.tif": lambda path, clip: tifffile.imwrite(path, clip, imagej=True, truncate=True),
    "a.ome.tif": tifffile.imwrite,
    "a.btf": lambda path, clip: tifffile.imwrite(path, clip, bigtiff=True),
    "volume.tif": lambda path, clip: tifffile.imwrite(path, clip, volumetric=True),
    "lzw.tif": save_pages,
    "appended.tif": lambda path, clip: [tifffile.imwrite(path, f, append=True) for f in clip],
    "png frames": save_frames,
    "tif frames": lambda path, clip: save_frames(path, clip, "frame {}.tif"),
}


@pytest.mark.parametrize("kind", ["grey", "deep", "colour"])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_frames(tmp_path, clip, name, kind):
    saved = {
        "grey": clip,
        "deep": clip * np.uint16(256) + clip[::-1],
        "colour": np.stack([clip, clip[::-1], 255 - clip], axis=-1),
    }[kind]
    WRITERS[name](tmp_path / name, saved)
    found = read_video(tmp_path / name)
    assert found.dtype == saved.dtype and found.flags.c_contiguous and found.flags.writeable
    if kind == "colour":
        np.testing.assert_allclose(found, saved @ [0.299, 0.587, 0.114], atol=1)
    else:
        np.testing.assert_array_equal(found, saved)
    np.testing.assert_array_equal(
        read_video(tmp_path / name, 2, 5, 16), resize(found[2:7], (16, 24))
    )
    rgb = saved if kind == "colour" else np.stack([saved] * 3, axis=-1)
    np.testing.assert_array_equal(read_video(tmp_path / name, colour=True), rgb, strict=True)
    assert is_animated(tmp_path / name) == (".tif" in name.lower() or "btf" in name)


@pytest.mark.parametrize("save", [savemat, save_mat73])
def test_matlab_keeps_time_last_in_a_cube_and_names_rival_variables(tmp_path, save):
    cube = np.random.default_rng(0).random((6, 6, 6))
    save(tmp_path / "a.mat", {"subv": cube})
    np.testing.assert_array_equal(read_video(tmp_path / "a.mat")[2], cube[:, :, 2])
    for variables, cause in [
        ({"left": cube, "right": cube}, "several: left, right"),
        ({"image": cube[0]}, "none"),
        ({"photo": cube[:, :, :3]}, "ambiguous"),
    ]:
        save(tmp_path / "a.mat", variables)
        with pytest.raises(ValueError, match=f"a.mat.*{cause}"):
            read_video(tmp_path / "a.mat")


@pytest.mark.parametrize(
    "array, cause",
    [
        (np.zeros((8, 8)), "single image"),
        (np.zeros((8, 8, 3)), "ambiguous"),
        (np.zeros((8, 8, 8, 8)), "ambiguous"),
        (np.zeros((8, 3, 8, 3)), "ambiguous"),
        (np.zeros((0, 8, 8)), "empty"),
        (np.zeros((8, 8, 8), complex), "real numbers"),
        (np.full((8, 8, 8), None), "objects"),
        (np.pad(np.zeros((7, 8, 8)), [(0, 1), (0, 0), (0, 0)], constant_values=np.nan), "NaN"),
        (np.full((8, 8, 8, 3), np.inf), "infinite"),
    ],
)
def test_a_bad_array_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=f"a.npy.*{cause}"):
        read_video(tmp_path / "a.npy")


@pytest.mark.parametrize("name", [name for name in WRITERS if "." in name])
def test_a_truncated_stack_is_refused(tmp_path, clip, name):
    path = tmp_path / name
    WRITERS[name](path, clip)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(
        ValueError, match=f"{name}.*(truncated|not a readable video|failed to read)"
    ):
        read_video(path)


def test_tiff_pixels_are_read_as_shown(tmp_path, clip):
    path, reverse = tmp_path / "a.tif", np.tile(np.arange(255, -1, -1, np.int32) * 257, (3, 1))
    for saved, how in [
        (255 - clip, {"photometric": "miniswhite"}),
        (255 - clip, {"colormap": reverse.astype(np.uint16)}),
        (np.stack([clip] * 3, axis=1), {"photometric": "rgb", "planarconfig": "separate"}),
    ]:
        tifffile.imwrite(path, saved, **how)
        np.testing.assert_array_equal(read_video(path), clip)
    tifffile.imwrite(path, np.full((5, 8, 8), 4095, np.uint16), bitspersample=12)
    assert read_video(path).min() == 65535


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
def test_tiff_channels_are_never_frames(tmp_path, clip, name):
    def saved(shape, axes):
        array = clip.ravel()[: np.prod(shape) * 32 * 48].reshape(*shape, 32, 48)
        how = {"imagej": name == "a.tif", "photometric": "minisblack", "metadata": {"axes": axes}}
        tifffile.imwrite(tmp_path / name, array, **how)
        return tmp_path / name

    for shape, axes in [((12, 1), "TCYX"), ((12, 1, 1), "TZCYX"), ((12,), "ZYX")]:
        np.testing.assert_array_equal(read_video(saved(shape, axes)), clip)
    for shape, axes in [((6, 2), "TCYX"), ((6, 2), "TZYX"), ((5,), "CYX"), ((1, 3), "TCYX")]:
        with pytest.raises(ValueError, match=f"{name}.*ambiguous"):
            read_video(saved(shape, axes))


def test_tiff_samples_that_are_not_colours_are_refused(tmp_path, clip):
    pair, path = np.stack([clip, clip[::-1]], axis=-1), tmp_path / "a.tif"
    tifffile.imwrite(path, pair, photometric="minisblack", extrasamples=["unassalpha"])
    np.testing.assert_array_equal(read_video(path), clip)
    tifffile.imwrite(path, pair, photometric="minisblack", extrasamples=["unspecified"])
    with pytest.raises(ValueError, match="a.tif.*2 channels"):
        read_video(path)


@pytest.mark.parametrize("name, part", [("a.ome.tif", ...), ("a.ome.tif", 0), ("a.tif", ...)])
def test_tiff_positions_are_never_joined(tmp_path, clip, name, part):
    with tifffile.TiffWriter(tmp_path / name) as tiff:
        tiff.write(clip[part])
        tiff.write(clip[::-1][part])
    with pytest.raises(ValueError, match=f"{name}.*2 series"):
        read_video(tmp_path / name, side=16)


def test_an_ome_series_with_a_file_for_each_frame(tmp_path, clip):
    planes = "".join(
        f'<TiffData FirstT="{t}" IFD="0" PlaneCount="1"><UUID FileName="{t}.ome.tif">{t}</UUID>'
        "</TiffData>"
        for t in range(12)
    )
    for t, frame in enumerate(clip):
        xml = (
            f'<?xml version="1.0"?><OME UUID="{t}"><Image><Pixels DimensionOrder="XYCZT" '
            f'Type="uint8" SizeX="48" SizeY="32" SizeC="1" SizeZ="1" SizeT="12">{planes}'
            "</Pixels></Image></OME>"
        )
        tifffile.imwrite(tmp_path / f"{t}.ome.tif", frame, description=xml, metadata=None)
    assert tifffile.imread(tmp_path / "3.ome.tif").shape == clip.shape
    assert not is_animated(tmp_path / "3.ome.tif")
    np.testing.assert_array_equal(read_video(tmp_path), clip)


def test_a_tiff_thumbnail_is_no_frame(tmp_path, clip):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(clip)
        tiff.write(clip[0, ::4, ::4], subfiletype=1)
    np.testing.assert_array_equal(read_video(tmp_path / "a.tif"), clip)
    tifffile.imwrite(tmp_path / "a.tif", clip[0], subfiletype=1)
    with pytest.raises(ValueError, match="a.tif.*only thumbnails"):
        read_video(tmp_path / "a.tif")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_tiffs_are_upright(tmp_path, clip, orientation):
    tifffile.imwrite(tmp_path / "a.tif", clip, extratags=[(274, "H", 1, orientation, False)])
    image = Image.fromarray(clip[5])
    image.getexif()[274] = orientation
    np.testing.assert_array_equal(read_video(tmp_path / "a.tif")[5], ImageOps.exif_transpose(image))


@pytest.mark.parametrize("name", ["a.h5", "a.NPZ", "a.nd2"])
def test_other_containers_of_arrays_get_advice(tmp_path, name):
    (tmp_path / name).write_bytes(b"frames")
    with pytest.raises(ValueError, match=f"{name}.*pass the array of shape"):
        read_video(tmp_path / name)


def test_a_phone_photograph_with_a_second_picture_is_one_frame(tmp_path, clip):
    for number, frame in enumerate(map(Image.fromarray, clip)):
        extra = {"save_all": True, "append_images": [frame.reduce(2)]}  # a gain or depth map
        frame.save(tmp_path / f"{number}.jpg", "MPO", quality=100, **extra)
    np.testing.assert_allclose(read_video(tmp_path), clip, atol=2)


def test_a_folder_of_frames_ignores_clutter(tmp_path, clip):
    folder = save_frames(tmp_path / "frames", clip, "frame_{:03}.JPG")
    for name in [".DS_Store", "._frame_001.JPG", "Thumbs.db", "README"]:
        (folder / name).write_text("clutter")
    np.testing.assert_allclose(read_video(folder), clip, atol=2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_photographs_are_upright(tmp_path, clip, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(clip[0]).save(tmp_path / "1.jpg", exif=exif, quality=100)
    with Image.open(tmp_path / "1.jpg") as photo:
        np.testing.assert_allclose(read_video(tmp_path)[0], ImageOps.exif_transpose(photo), atol=2)


@pytest.mark.parametrize("pattern", ["{}.jpg", "{}.png"])
def test_an_image_may_have_a_tail_but_not_lack_its_end(tmp_path, clip, pattern):
    last = save_frames(tmp_path / "frames", clip, pattern) / pattern.format(12)
    content = last.read_bytes()
    last.write_bytes(content + b"a phone's own notes")
    np.testing.assert_allclose(read_video(last.parent), clip, atol=2)
    last.write_bytes(content[:-200])
    with pytest.raises(ValueError, match=f"{last.name}.*truncated"):
        read_video(last.parent)


def test_a_bad_folder_of_frames_is_refused(tmp_path, clip):
    with pytest.raises(ValueError, match="no images"):
        read_video(tmp_path)
    folder = save_frames(tmp_path / "frames", [*clip, clip[0, :20]])
    with pytest.raises(ValueError, match="frames: its frames differ.*48×20"):
        read_video(folder)
    assert read_video(folder, side=16).shape == (13, 16, 24)
    (folder / "7.png").write_bytes((folder / "7.png").read_bytes()[:300])
    with pytest.raises(ValueError, match="7.png"):
        read_video(folder)
    tifffile.imwrite(folder / "0.tif", clip)
    with pytest.raises(ValueError, match="0.tif.*single image"):
        read_video(folder)


@pytest.mark.parametrize(
    "name, save", [("a.npy", np.save), ("a.tif", tifffile.imwrite), ("a.mkv", write_movie)]
)
def test_streaming_holds_a_fraction_of_the_video(tmp_path, name, save):
    long = np.broadcast_to(np.uint8(9), (150, 512, 512))
    save(tmp_path / name, long)
    read_video(tmp_path / name, frames=1, side=32)  # imports are not the video's memory
    tracemalloc.start()
    count = sum(1 for _ in read_frames(tmp_path / name, side=32))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == len(long) and peak < long.size / 3


@pytest.mark.parametrize("name", ["a.npy", "v73.MAT", "a.tif", "volume.tif", "png frames"])
def test_a_stack_that_cannot_fit_is_refused(tmp_path, clip, name, monkeypatch):
    WRITERS[name](tmp_path / name, clip)
    monkeypatch.setattr("dtlib.video.read.MAX_BYTES", clip[:11].nbytes)
    with pytest.raises(ValueError, match=f"{name}: more than 11 frames"):
        read_video(tmp_path / name)
    assert len(read_video(tmp_path / name, start=1)) == 11
