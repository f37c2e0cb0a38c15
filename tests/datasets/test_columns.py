import pytest

from dtlib.datasets import list_videos, load

PAIRS = ["P1", "P1", "P2", "P2", "P3", "P3"]


@pytest.fixture
def write(tmp_path):
    def write(columns):
        count = len(next(iter(columns.values())))
        files = [f"{k}.mp4" for k in range(count)]
        for file in files:
            (tmp_path / file).write_text(file)
        table = {"file": files, "label": ["a", "b"] * (count // 2)} | columns
        rows = [table, *zip(*table.values(), strict=True)]
        (tmp_path / "list.csv").write_text("\n".join(map(";".join, rows)), "utf-8")
        return tmp_path / "list.csv"

    return write


@pytest.mark.parametrize(
    "heading",
    ["group", "Patient ID", "patient_no", "SUBJECTS", "Camera #", "video id", "video", "Source"],
)
def test_a_column_of_groups_is_used(write, heading):
    listing = list_videos(write({"note": list("uvwxyz"), heading: PAIRS}))
    assert (listing.groups, listing.column) == (PAIRS, heading)


@pytest.mark.parametrize(
    "columns", [{"patient age": PAIRS}, {"video_id": list("123456")}, {"site": [""] * 6}]
)
def test_other_columns_are_not_groups(write, columns):
    assert list_videos(write(columns))[2:] == (None, None)


def test_several_columns_need_a_choice_unless_they_agree(write):
    columns = {"patient": PAIRS, "Patient name": list("xxyyzz"), "Day": list("111222")}
    assert list_videos(write(columns))[2:] == (PAIRS, "patient")
    path = write(columns | {"site": list("nnnnss")})
    with pytest.raises(ValueError, match="'patient', 'Patient name', 'site'.*--groups.*groups="):
        list_videos(path)
    assert list_videos(path, "day")[2:] == (list("111222"), "Day")
    with pytest.raises(ValueError, match="no column 'ward'.*'file', 'label', 'patient'"):
        list_videos(path, "ward")


def test_only_a_list_has_columns(tmp_path):
    with pytest.raises(ValueError, match="is a folder.*'patient'"):
        list_videos(tmp_path, "patient")
    with pytest.raises(ValueError, match="names a column of a CSV list"):
        load("generated", groups="patient")


def test_case_and_spacing_do_not_split_a_group(write):
    assert list_videos(write({"patient": ["P1", "p 1", "P2", " p2", "P3", "P3"]})).groups == PAIRS


def test_an_empty_group_is_not_guessed(write):
    with pytest.raises(ValueError, match="line 3: the column 'patient'.*empty"):
        list_videos(write({"patient": ["P1", "", "P2", ""]}))


def test_a_video_cannot_be_in_two_groups(write, tmp_path):
    path = write({"patient": PAIRS})
    (tmp_path / "2.mp4").write_text("0.mp4")
    with pytest.raises(ValueError, match="'patient'.*0.mp4 .'P1'.*2.mp4 .'P2'"):
        list_videos(path)


@pytest.mark.parametrize(
    "labels",
    [
        ["0.37", "0.5", "2", "-1.25"],
        ["1,25", "1,5", "2,75", "3", "NA", "1,5"],
        ["1e-3", "2e-3", "5e-3", "7e-3"],
        [f"{k % 60 / 2}%" for k in range(200)],
    ],
)
def test_measurements_are_not_classes(write, labels):
    with pytest.raises(ValueError, match="list.csv.*continuous numbers"):
        list_videos(write({"label": labels}))


@pytest.mark.parametrize(
    "labels",
    [
        ["1", "2", "007", "3.0"],
        ["0.5", "1.5"],
        ["0,5", "1", "1,5"] * 2,
        ["v1.5", "2.5"],
        ["E1", "E2", "E3"],
    ],
)
def test_numbers_may_name_classes(write, labels):
    assert list_videos(write({"label": labels})).labels == labels
