import numpy as np

from dtlib.core import parallel


def test_long_jobs_send_larger_batches_unless_they_are_cached(monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_VOXELS", 10)
    clips = [np.full(10, k) for k in range(1000)]
    assert len(list(parallel._batches(clips, cache=True))) == 1000
    sizes = [stop - start for start, stop in parallel._batches(clips, cache=False)]
    assert sizes[:100] == [8] * 100 and sizes[-16:] == [1] * 16 and sum(sizes) == 1000
    assert list(parallel.spread(np.max, clips, n_jobs=2)) == list(range(1000))
