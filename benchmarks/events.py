"""python -m benchmarks.events [pasted] [cells] [real] [long] measures docs/events.md."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter

import dtlib
from benchmarks.timing import scene_file
from dtlib.core.parallel import Workers
from dtlib.datasets.sources import table
from dtlib.learn.protocols import grouped_folds
from dtlib.model.detection import join
from dtlib.model.scanner import Scanner
from dtlib.model.scanner_training import excerpts, fit_scanner
from dtlib.video import read_frames, resize
from dtlib.video.windows import ticks

RATE, LENGTH, PASTED, SLACK = 24, 112, 48, 1.5  # frames a second, frames, frames, seconds
REPEATS = 3  # of the five folds, each with other hosts and places
SHARES = {"a quarter": 1 / 4, "a sixteenth": 1 / 16}
Found = list[tuple[float, float, np.ndarray]]  # start, stop, and a mask over the frame


class Trial(NamedTuple):
    """A clip, and the seconds and place (y, x, side) of what was pasted into it."""

    clip: np.ndarray
    start: float = 0
    stop: float = 0
    place: tuple[int, int, int] | None = None

    def met(self, events: Found, slack: float) -> bool:
        """Whether an event is centred on the patch, if any, and starts and stops with it."""
        if self.place is None:
            return bool(events)
        y, x, side = self.place
        for start, stop, mask in events:
            centre = (np.argwhere(mask).mean(axis=0) + 0.5) * self.clip.shape[1:3] / mask.shape
            inside = (np.abs(centre - (y, x) - side / 2) <= side / 2).all()
            if inside and max(abs(start - self.start), abs(stop - self.stop)) <= slack:
                return True
        return False


def paste(
    patch: np.ndarray, hosts: list, share: float, soft: bool, rng: np.random.Generator
) -> Trial:
    """Two seconds of `patch` over that share of the `hosts`, which play to and fro side by side."""
    clip = np.concatenate(hosts, axis=2)[:, :, :228]
    clip = np.pad(clip, [(0, LENGTH - len(clip)), (0, 0), (0, 0), (0, 0)], "reflect")
    side = round(np.sqrt(share * clip.shape[1] * clip.shape[2]))
    t, y, x = rng.integers(np.subtract(clip.shape[:3], (PASTED, side, side)) + 1).tolist()
    ramp = np.minimum(np.arange(side), np.arange(side)[::-1]) + 0.5
    ramp = np.minimum(ramp / (side / 8), 1) if soft else np.ones(side)
    alpha, under = np.outer(ramp, ramp)[..., None], clip[t : t + PASTED, y : y + side, x : x + side]
    under[:] = np.rint(alpha * resize(patch[:PASTED], (side, side)) + (1 - alpha) * under)
    return Trial(clip, t / RATE, (t + PASTED) / RATE, (y, x, side))


def rule(clip: np.ndarray) -> Found:
    """For a second, a twentieth of some 16×16 pixels is flame-coloured and flickers."""
    masks = []
    for t in range(0, len(clip) - 7, 8):
        red, green, blue = np.moveaxis(clip[t : t + 8].astype(np.int16), -1, 0)
        flame = (red > 180) & (red >= green) & (green > blue) & (red - blue > 60)
        flickers = (np.abs(np.diff(red + green, axis=0)) > 30).sum(axis=0) >= 2
        masks.append(uniform_filter(1.0 * (flame.any(axis=0) & flickers), 16) > 0.05)
    runs = (list(run) for on, run in groupby(range(len(masks)), lambda n: masks[n].any()) if on)
    return [
        (run[0] * 8 / RATE, (run[-1] + 1) * 8 / RATE, np.any([masks[n] for n in run], axis=0))
        for run in runs
        if len(run) >= 3
    ]


def ours(scanner: Scanner, codes: list[int], clip: np.ndarray) -> list[Found]:
    """The events of each of some classes."""
    tracks = list(join(scanner.scan(clip, RATE, None), scanner.thresholds, codes))
    return [[(t.start, t.stop, t.core) for t in tracks if t.code == code] for code in codes]


@cache
def scanners() -> list[tuple[Scanner, np.ndarray]]:
    """For each fold of `wild`: a scanner, and the videos of the recordings that it never saw."""
    wild = dtlib.datasets.load("wild")
    codes = np.unique(wild.labels, return_inverse=True)[1]
    records = Workers(cache=True).map(partial(excerpts, float(RATE), None, 1), wild.files)
    return [
        (fit_scanner([records[v] for v in train], codes[train], wild.groups[train]), test)
        for train, test in grouped_folds(wild.labels, wild.groups, REPEATS).splits
    ]


def pasted() -> pd.DataFrame:
    """Folds of `wild`: neither a patch nor its hosts are from a training recording."""
    wild, rng = dtlib.datasets.load("wild"), np.random.default_rng(17)
    classes, labels = np.unique(wild.labels), ["fire", "smoke", "traffic"]
    clips = cache(lambda v: dtlib.read_video(wild.files[v], colour=True))

    def trials(test: np.ndarray) -> Iterator[tuple[list[str], str, Trial]]:
        def hosted(patch: np.ndarray, label: str, share: float, wide: bool, soft: bool) -> Trial:
            others = rng.permutation(test[~np.isin(wild.labels[test], [label, "fire"])])
            return paste(patch, [clips(v) for v in others[: 1 + wide]], share, soft, rng)

        for v in test:
            label = wild.labels[v]
            yield [x for x in labels if x != label], "alarm: another class", Trial(clips(v))
            if label in labels:
                yield [label], "found: the whole video", Trial(clips(v))
            elif v % 3 == 0:
                trial = hosted(clips(v), label, 1 / 4 ** (1 + v % 2), False, False)
                yield ["fire"], "alarm: another class pasted", trial
            for name, share in SHARES.items() if label in labels else ():
                for wide, soft in [(0, 0), (1, 1), (0, 1), (1, 0)][: 4 if label == "fire" else 2]:
                    case = f"found: {name}|{('square', 'wide')[wide]}|{('hard', 'feathered')[soft]}"
                    yield [label], case, hosted(clips(v), label, share, wide, soft)
                if label == "fire":
                    still, draw = clips(v)[25:26], rng.bit_generator.state
                    for case, patch in {"a black square": 0 * still, "a still": still}.items():
                        rng.bit_generator.state = draw  # both get the same hosts and place
                        trial = hosted(patch, label, share, v % 2, share < 0.1)
                        yield [label], f"alarm: {case} pasted", trial

    rows = []
    for scanner, test in scanners():
        for names, case, trial in trials(test):
            found = ours(scanner, np.searchsorted(classes, names).tolist(), trial.clip)
            results = dict(zip(names, found, strict=True))
            results |= {"fire, by the rule": rule(trial.clip)} if "fire" in names else {}
            slack = SLACK if case.startswith("found") else np.inf
            kind, *details = case.split("|")
            for row in [kind, *(f"fire found: {x}" for x in details if names == ["fire"])]:
                rows += [(row, name, trial.met(events, slack)) for name, events in results.items()]
    hits = pd.DataFrame(rows, columns=["case", "method", "hit"]).groupby(["case", "method"]).hit
    return hits.agg(lambda x: f"{x.mean():.0%} ({x.sum()}/{len(x)})").unstack(fill_value="")


def cells() -> pd.DataFrame:
    """The percentage of a map's cells that name the category of a new video of `wild`, or not."""
    wild, model, rows = dtlib.datasets.load("wild"), dtlib.load_model(), []
    for scanner, test in scanners()[:5]:
        model.model_ = replace(model.model_, scanner=scanner)
        for v, zoom in product(test, (1, 4)):
            regions = model.map(wild.files[v], zoom)
            right, flagged = regions.label == wild.labels[v], regions.unfamiliar
            rows.append([zoom, *map(np.mean, (right & ~flagged, ~right & ~flagged, flagged))])
    shares = pd.DataFrame(rows, columns=["zoom", "right", "wrong", "unfamiliar"])
    return (100 * shares.groupby("zoom").mean()).round()


def real() -> pd.DataFrame:
    """The built-in model on the first ten seconds of each of `scenes30`, with nothing pasted."""
    model, rows = dtlib.load_model(), {}
    for file in (Path(row["file"]).stem for row in table("scenes30")):
        frames = islice(ticks(scene_file(file), 128, RATE, colour=True), 10 * RATE)
        clip = np.array([tick.pixels for tick in frames])
        rows[file] = model.events(clip, "fire").probability.max(), bool(rule(clip))
    found = pd.DataFrame.from_dict(rows, "index", columns=["probability", "rule"])
    return found[found.probability.notna() | found.rule].round(2)


def long_video(path: Path) -> tuple[float, float]:
    """Write ten minutes of 1080p with a fire at a sixteenth of the frame. Return its seconds."""
    scenes = ["open-sea", "grass-head", "rain-puddle", "clouds", "highway", "night-canal"]
    fire = resize(dtlib.read_video(scene_file("brush-fire"), 100, 50, colour=True), (270, 480))
    pieces = [path.with_name(f"{n}.mp4") for n in range(len(scenes) + 1)]
    for piece, scene in zip(pieces, [*scenes, "grass-head"], strict=True):
        with av.open(piece, "w") as container:
            stream = container.add_stream("libx264", 25, {"preset": "superfast", "crf": "26"})
            codec = stream.codec_context
            codec.width, codec.height = 1920, 1080
            for t, pixels in enumerate(islice(read_frames(scene_file(scene), colour=True), 100)):
                frame = av.VideoFrame.from_ndarray(pixels).reformat(1920, 1080)
                if piece == pieces[-1] and 25 <= t < 75:
                    pixels = frame.to_ndarray()
                    pixels[600:870, 1200:1680] = fire[t - 25]
                    frame = av.VideoFrame.from_ndarray(pixels)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    with av.open(path, "w") as container, av.open(pieces[0]) as first:
        stream = container.add_stream_from_template(first.streams.video[0])
        for turn in range(150):
            with av.open(pieces[-1 if turn == 100 else turn % len(scenes)]) as source:
                for packet in (packet for packet in source.demux() if packet.size):
                    shift = int(Fraction(4 * turn) / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    container.mux(packet)
    return 401, 403


def long() -> pd.DataFrame:
    """`dtlib detect` on `long_video`, beside bare decoding."""
    bare = "import av, sys; video = av.open(sys.argv[1]); track = video.streams.video[0]\n"
    bare += "track.codec_context.thread_type = 'AUTO'\nfor frame in video.decode(track): pass"
    lines = {"decoding": ["-c", bare], "detect": ["-m", "dtlib.cli", "detect", "--label", "fire"]}
    rows = {}
    with TemporaryDirectory() as folder:
        print("The fire is from {} to {} s.".format(*long_video(path := Path(folder, "long.mp4"))))
        for name, line in lines.items():
            start = time.perf_counter()
            _, status, used = os.wait4(subprocess.Popen([sys.executable, *line, path]).pid, 0)
            if status:
                sys.exit(f"{name} failed")
            rows[name] = (
                time.perf_counter() - start,
                used.ru_utime + used.ru_stime,
                used.ru_maxrss / 1e3,
            )
    return pd.DataFrame.from_dict(rows, "index", columns=["seconds", "CPU seconds", "MB"]).round()


if __name__ == "__main__":
    sections = {section.__name__: section for section in (pasted, cells, real, long)}
    for word in sys.argv[1:] or sections:
        print(sections[word]().to_string(), flush=True)
