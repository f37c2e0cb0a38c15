import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dtlib.cli import main
from tests.model.samples import takes, write

distributed = pytest.importorskip("distributed")


def test_features_are_identical_on_a_cluster_that_loses_a_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("DTLIB_CACHE", str(tmp_path / "cache"))
    for take, clip in enumerate(takes(6)[0]):
        write(tmp_path / "videos" / "ab"[take % 2] / f"{take}.mkv", clip)
    command = ["features", str(tmp_path / "videos"), "-o"]
    assert main([*command, str(tmp_path / "local.csv"), "--no-cache"]) == 0

    def finished():
        return len(list(tmp_path.glob("cache/arrays/[!.]*")))

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster, ThreadPoolExecutor() as pool:
        monkeypatch.setattr("dtlib.video.read._read", None)  # only the workers can read now
        remote = [str(tmp_path / "remote.csv"), "--scheduler", cluster.scheduler_address]
        status = pool.submit(main, command + remote)
        while not finished() and not status.done():
            time.sleep(0.001)
        cluster.workers[0].process.process._process.kill()
        assert finished() < 18
        assert status.result(timeout=300) == 0
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        remote = ["-o", str(tmp_path / "model.npz"), "--scheduler", cluster.scheduler_address]
        assert main(["train", str(tmp_path / "videos"), *remote]) == 0
    assert (tmp_path / "remote.csv").read_text() == (tmp_path / "local.csv").read_text()
