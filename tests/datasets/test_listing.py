import numpy as np
import pytest
import tifffile
from PIL import Image

from dtlib.datasets.listing import list_files, list_videos

LIST = "file,label\nclips/a.mp4,fumée\nclips/été 2.mp4,fumée\nclips/c.mp4,mer agitée\n"
EXPECTED = {"clips/a.mp4": "fumée", "clips/été 2.mp4": "fumée", "clips/c.mp4": "mer agitée"}


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listed(source, root):
    paths, labels, *_ = list_videos(source)
    assert len(set(paths)) == len(paths)
    return {p.relative_to(root).as_posix(): label for p, label in zip(paths, labels, strict=True)}


@pytest.fixture
def read_list(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return listed(tmp_path / "list.csv", tmp_path)

    touch(tmp_path, EXPECTED)
    return read


def test_class_folders(tmp_path):
    videos = ["007/2.MOV", "007/10.mp4", "007/day two/a.npy"]
    touch(tmp_path, [*videos, "007/2.jpg", "007/10.jpg", "007/._2.MOV", "007/Thumbs.db"])
    touch(
        tmp_path, [f"{folder}/{k}.png" for folder in ("NA/one", "NA/two", "solo") for k in (1, 2)]
    )
    touch(tmp_path, ["README.md", ".DS_Store", "__MACOSX/007/x.mp4", ".ipynb_checkpoints/x.mp4"])
    expected = [*videos, "NA/one", "NA/two", "solo"]
    assert list(listed(tmp_path, tmp_path).items()) == [(v, v.split("/")[0]) for v in expected]


def test_an_array_beside_many_frames_is_a_note_and_beside_a_thumbnail_a_video(tmp_path):
    touch(tmp_path, ["a/times.mat", *(f"a/{k}.png" for k in range(16))])
    touch(tmp_path, ["b/1.npy", "b/1.png", "b/2.npy", "b/2.png"])
    with pytest.warns(UserWarning, match="times.mat"):
        assert list(listed(tmp_path, tmp_path)) == ["a", "b/1.npy", "b/2.npy"]


@pytest.mark.filterwarnings("error")
def test_odd_suffixes_and_animations_are_videos_and_notes_pass_in_silence(tmp_path):
    videos = [f"a/1{suffix}" for suffix in (".264", ".apng", ".m2t", ".m2v", ".mjpg", ".MOD")]
    touch(tmp_path, [*videos, "b/README", "b/notes.json"])
    (tmp_path / "b/Thumbs.db").write_bytes(bytes(9))
    frames = [Image.new("L", (8, 8), level) for level in (0, 99)]
    for name, rest in [("0.png", []), ("1.png", frames[1:]), ("2.webp", frames[1:]), ("3.png", [])]:
        frames[0].save(tmp_path / "b" / name, save_all=True, append_images=rest)
    assert set(listed(tmp_path, tmp_path)) == {*videos, "b/1.png", "b/2.webp"}


def test_tiffs_are_videos_or_frames_by_their_pages(tmp_path):
    for folder, shape in [("stacks", (5, 8, 8)), ("frames", (8, 8))]:
        (tmp_path / folder).mkdir()
        for name in ("1.tif", "2.tif"):
            tifffile.imwrite(tmp_path / folder / name, np.zeros(shape, np.uint8))
    assert list(listed(tmp_path, tmp_path)) == ["frames", "stacks/1.tif", "stacks/2.tif"]


@pytest.mark.parametrize(
    "stray", ["loose.mp4", "loose.npy", "empty/x.txt", "a/x.nd2", "a/x.h5", "a/cut.tif", "b/take 3"]
)
def test_what_is_left_out_is_named(tmp_path, stray):
    touch(tmp_path, ["a/1.mp4", "b/1.mp4", stray])
    (tmp_path / stray).write_bytes(b"\0\0\0 ftyp")
    with pytest.warns(UserWarning, match=stray.removesuffix("/x.txt").split("/")[-1]):
        assert len(list_videos(tmp_path).paths) == 2


def test_frames_beside_a_video_are_named(tmp_path):
    touch(tmp_path, ["a/1.mp4", "b/1.mp4", *(f"a/{k}.png" for k in range(16))])
    with pytest.warns(UserWarning, match="9.png and 6 more.*a folder of their own"):
        assert len(list_videos(tmp_path).paths) == 2


def test_too_few_classes(tmp_path):
    with pytest.raises(ValueError, match="no labelled videos"):
        list_videos(tmp_path)
    touch(tmp_path, ["smoke/1.mp4", "smoke/2.mp4"])
    with pytest.raises(ValueError, match="only one class, 'smoke'"):
        list_videos(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        *(LIST.replace(",", separator) for separator in [",", ";", "\t", "|", " , "]),
        *(LIST.replace("\n", ending) for ending in ["\r\n", "\r", "\n\n", "\n,\n", ",\n"]),
        *(LIST.replace("file,label", h) for h in ["FILE,Label", "File name,Class", "source,kind"]),
        *(title + LIST for title in ["My videos; June\n\n", "sep=,\n", "Videos,2024\n", "# x\n"]),
        LIST.removeprefix("file,label\n"),
        LIST.replace("/", "\\"),
        LIST.replace("clips/a.mp4", "CLIPS/A.MP4"),
        LIST + LIST,
        LIST + "clips/../clips/a.mp4,fumée\n# clips/gone.mp4,fumée\nExported on Monday\n",
        "n,label,note,path\n" + "".join(f'1,{v},"a, b","{k}"\n' for k, v in EXPECTED.items()),
    ],
)
def test_a_list_is_the_same_however_it_is_typed(read_list, text):
    assert read_list(text) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_list_is_the_same_in_any_encoding(read_list, encoding):
    assert read_list(LIST, encoding) == EXPECTED


@pytest.mark.parametrize(
    "labels", [["1", "01", "1.0"], ["NA", "null", "None"], ["=1+1", "<b>", "#3 🔥"]]
)
def test_labels_stay_text(read_list, labels):
    rows = "".join(f"{label},{file}\n" for file, label in zip(EXPECTED, labels, strict=True))
    assert list(read_list("label,file\n" + rows).values()) == labels


def test_a_list_without_a_header_keeps_its_frame_folders(read_list):
    assert read_list(LIST.replace("file,label", "clips,x")) == {"clips": "x"} | EXPECTED


def test_excels_old_encoding_is_read_and_named(read_list):
    with pytest.warns(UserWarning, match="cp1252"):
        assert read_list(LIST, "cp1252") == EXPECTED


def test_paths_may_be_absolute(read_list, tmp_path):
    assert read_list(LIST.replace("clips/", f"{tmp_path}/clips/")) == EXPECTED


def test_labels_that_differ_only_in_case_are_one_class(read_list):
    with pytest.warns(UserWarning, match="'Fumée' is read as 'fumée'"):
        assert read_list(LIST.replace("2.mp4,fumée", "2.mp4,Fumée")) == EXPECTED


@pytest.mark.parametrize(
    "text, cause",
    [
        (LIST + "clips/gone.mp4,fumée", "line 5: there is no file 'clips/gone.mp4'"),
        (LIST + "clips/a.mp4,", "line 5: clips/a.mp4 has no label"),
        (LIST + "clips/a.mp4,mer", "a.mp4 .'fumée'. and .*a.mp4 .'mer'"),
        (LIST.replace("mer agitée", "mer, agitée"), "line 4: a cell too many"),
        ("a,b,c\n1,2,3\n", 'columns "file" and "label"'),
        ("\0\0\0 ftypisom", 'columns "file" and "label"'),
        ("", 'columns "file" and "label"'),
    ],
)
def test_a_bad_list_is_refused(read_list, text, cause):
    with pytest.raises(ValueError, match=f"list.csv.*{cause}"):
        read_list(text)


def test_the_column_whose_files_exist_is_read(read_list):
    for junk in ["D:\\old\\{}", "clips", "", "north " * 99]:
        rows = "".join(f"{junk.format(k)},{k},{v}\n" for k, v in EXPECTED.items())
        assert read_list("path,file,label\n" + rows) == EXPECTED
    assert read_list(LIST.replace("clips/", "clips,").replace("file", "path,file")) == EXPECTED


def test_a_note_may_have_lines_but_may_not_swallow_rows(read_list):
    noted = LIST.replace("label", "label,note").replace("2.mp4,fumée", '2.mp4,fumée,"12\ninch"')
    assert read_list(noted) == EXPECTED
    with pytest.raises(ValueError, match="stray quote"):
        read_list(noted.replace('inch"', "inch"))


@pytest.mark.parametrize("copy", ["b/copy.MOV", "b/frames/1.png"])
def test_one_video_in_two_classes_is_refused(tmp_path, copy):
    opening = bytes(1 << 17)
    files = {"a/1.mp4": b"1", "a/same.mp4": b"1", "b/2.mp4": b"2"}
    files |= {"a/frames/1.png": b"3", "a/frames/2.png": b"4", "b/frames/2.png": b"4"}
    files |= {"b/frames/1.png": b"5", "b/copy.MOV": b"6"}
    touch(tmp_path, files)
    for name, ending in files.items():
        (tmp_path / name).write_bytes(opening + ending)
    assert len(list_videos(tmp_path).paths) == 6
    (tmp_path / copy).write_bytes(opening + (b"1" if "MOV" in copy else b"3"))
    with pytest.raises(ValueError, match=r"a.(1.mp4|frames) .'a'.*b.(copy.MOV|frames) .'b'"):
        list_videos(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        LIST.replace("fumée", ""),
        LIST.removeprefix("file,label\n"),
        "\n".join(EXPECTED),
        "\n".join(["File name", *EXPECTED]),
        "\n".join(["Video", LIST]),
        "".join(f"7;{file};x\n" for file in EXPECTED),
        "note;video\n" + "".join(f"a, b;{file}\n" for file in EXPECTED),
    ],
)
def test_a_list_of_files_needs_no_labels(tmp_path, text):
    touch(tmp_path, EXPECTED)
    (tmp_path / "new.csv").write_text(text, "utf-8")
    assert list_files(tmp_path / "new.csv") == [tmp_path / name for name in EXPECTED]
    (tmp_path / "clips/c.mp4").unlink()
    with pytest.raises(ValueError, match="line .*no file 'clips/c.mp4'"):
        list_files(tmp_path / "new.csv")


@pytest.mark.parametrize("text", ["a.webp,x\nb.png,y", "x,a.webp\ny,b.png"])
def test_a_list_of_animated_images_needs_no_headings(tmp_path, text):
    first, second = (Image.new("L", (8, 8), level) for level in (0, 255))
    for name in "a.webp", "b.png":
        first.save(tmp_path / name, save_all=True, append_images=[second])
    (tmp_path / "list.csv").write_text(text)
    assert list_videos(tmp_path / "list.csv").labels == ["x", "y"]
