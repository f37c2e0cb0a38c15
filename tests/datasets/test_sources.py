import hashlib
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from dtlib.commands import report
from dtlib.datasets import catalogue, choose, load, present, sources

NAMES = ["one.avi", "two.avi"]
ROWS = [
    {"file": f"video/{name}", "repository": "a/b", "commit": "c0ffee", "path": f"my files/{name}"}
    | {"sha256": hashlib.sha256(f"/a/b/c0ffee/my files/{name}".encode()).hexdigest()}
    for name in NAMES
]


def kept():
    return sorted(path.name for path in sources.CHECKOUT.glob("data/set/video/*"))


def test_lookup_goes_from_the_named_folder_to_the_project_to_the_web(server, bare):
    own = sources.CHECKOUT / "data" / "set"
    assert sources.locate("set", ROWS) == sources.locate("set", ROWS) == own
    assert server.asked == ["/a/b/c0ffee/my%20files/one.avi", "/a/b/c0ffee/my%20files/two.avi"]
    assert (own / "video" / "two.avi").read_text() == "/a/b/c0ffee/my files/two.avi"
    assert not bare.exists()
    (bare / "set" / "video").mkdir(parents=True)
    for row, winner in zip(ROWS, [own, bare / "set"], strict=True):
        (bare / "set" / row["file"]).touch()
        assert sources.locate("set", ROWS) == winner


def test_an_installed_package_downloads_into_the_users_cache(server, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "CHECKOUT", tmp_path / "site-packages")
    monkeypatch.setattr(sources, "user_folder", lambda: tmp_path / "cache")
    assert sources.locate("set", ROWS) == tmp_path / "cache" / "data" / "set"


@pytest.mark.parametrize("request_number", [0, 1])
@pytest.mark.parametrize("mishap", [429, 500, 503, "cut"])
def test_a_passing_failure_is_retried(server, monkeypatch, mishap, request_number):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.mishaps[request_number] = mishap
    sources.locate("set", ROWS)
    assert kept() == NAMES and len(server.asked) == 3
    assert pauses == ([7] if mishap == 429 else [])


@pytest.mark.parametrize("mishap, cause", [(404, "404"), (503, "503"), ("cut", "IncompleteRead")])
def test_a_lasting_failure_leaves_nothing_and_a_rerun_resumes(server, mishap, cause):
    server.mishaps.update(dict.fromkeys(range(1, 99), mishap))
    with pytest.raises(OSError, match=f"two.avi.*{cause}"):
        sources.locate("set", ROWS)
    assert kept() == ["one.avi"]
    server.mishaps.clear(), server.asked.clear()
    sources.locate("set", ROWS)
    assert kept() == NAMES and len(server.asked) == 1


def test_two_may_fetch_one_set_at_once(server):
    both_writing = Barrier(2, timeout=20)

    def save(row, content, path):
        with path.open("wb", buffering=0) as file:
            file.write(content[:5])
            both_writing.wait()
            assert row["file"][6:] not in kept()
            both_writing.wait()
            file.write(content[5:])

    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(lambda _: sources.locate("set", ROWS[:1], save), range(2)))
    assert kept() == ["one.avi"]
    assert (folder / "video/one.avi").read_text() == "/a/b/c0ffee/my files/one.avi"


def test_the_offline_switch_forbids_downloads(server, monkeypatch):
    monkeypatch.setenv("DTLIB_OFFLINE", "1")
    with pytest.raises(OSError, match="DTLIB_OFFLINE"):
        load("scenes30")
    assert server.asked == []


@pytest.mark.parametrize("name", catalogue.DEFAULT_SETS)
def test_each_real_set_asks_for_a_pinned_commit_and_checks_it(server, name):
    with pytest.raises(OSError, match="SHA-256"):
        load(name)
    (path,) = server.asked
    assert len(bytes.fromhex(path.split("/")[3])) == 20
    assert not present(name)


@pytest.mark.parametrize("silent", [False, True], ids=["refusing", "silent"])
def test_without_a_network_the_default_falls_back(download_from, monkeypatch, silent):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if silent:
            dead.listen()
        download_from(dead.getsockname()[1])
        monkeypatch.setattr(sources, "TIMEOUTS", 0.1)
        with pytest.warns(UserWarning, match="generated clips stand in"):
            data = choose(None, "ucsd_traffic")
        assert data.generated and "generated" in data.caption


def test_a_failed_download_is_told_and_a_named_set_is_never_replaced(server):
    with pytest.warns(UserWarning, match="SHA-256"):
        assert choose(None, "ucsd_traffic").generated
    with pytest.raises(OSError, match="ucsd_traffic is missing"):
        choose("ucsd_traffic", "ucsd_traffic")


def test_only_what_is_missing_is_counted(server, monkeypatch, capsys):
    monkeypatch.setattr(catalogue, "load", lambda name: None)
    catalogue.download(["wild", "wild_tiles", "generated"])
    largest = max(sources.table("wild"), key=lambda row: int(row["bytes"]))
    (sources.CHECKOUT / "data" / "wild").mkdir()
    (sources.CHECKOUT / "data" / "wild" / largest["file"]).touch()
    catalogue.download(["wild"])
    before, after = (int(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert before == 329 and after == pytest.approx(before - int(largest["bytes"]) / 1e6, abs=1)
    assert [name for name in catalogue.NAMES if present(name) != ("generated" in name)] == []
    assert server.asked == []


@pytest.mark.parametrize(
    "names, parameters, told",
    [
        (["tour"], {}, "32 MB of video: ucsd_traffic 32 MB."),
        (["tour", "04"], {"data": "wild_tiles"}, "329 MB of video: wild 329 MB."),
        ([], {}, "415 MB of video: ucsd_traffic 32 MB, scenes30 53 MB, wild 329 MB."),
        (["tour"], {"data": "generated"}, None),
        (["01"], {}, None),
    ],
)
def test_a_report_first_says_what_it_will_download(
    server, monkeypatch, tmp_path, capsys, names, parameters, told
):
    for owner, step in (report, "_execute"), (report, "_publish"), (report.pages, "build"):
        monkeypatch.setattr(owner, step, lambda *_: None)
    report.run(names, parameters, tmp_path / "out")
    first = capsys.readouterr().out.splitlines()[0]
    assert first.startswith(f"Downloading {told}" if told else "Running")
    assert bool(server.asked) == bool(told)
