"""Run methods on data sets, under the same protocols."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dtlib.compare.comparison import Comparison, Contest
from dtlib.compare.entry import Entry
from dtlib.compare.methods import OPTIONAL, RIVALS, Method, as_method
from dtlib.core.checks import one_of, whole_number
from dtlib.core.parallel import progress
from dtlib.datasets import NAMES, Dataset, load
from dtlib.learn.protocols import Protocol, protocols_for

MOST_SPLITS = 100  # a protocol with more, such as leaving out each of many clips, must be named

Data = str | os.PathLike[str] | Dataset


def benchmark(
    methods: Mapping[Any, Any],
    data: Data | Iterable[Data] = "ucsd_traffic",
    *,
    rivals: str | Iterable[str] | None = None,
    groups: str | None = None,
    protocols: str | Protocol | Iterable[str | Protocol] | None = None,
    seed: int = 0,
    timed: bool = True,
) -> Comparison:
    """Score your methods beside the published ones, on the same splits.

    The result has `table`, `leads(name)`, `plot()`, `to_csv()` and `to_latex()`.

    Parameters
    ----------
    methods : dict
        By name: a function from a clip to its features, a scikit-learn transformer or classifier
        of clips, or a pair (function, classifier). Features with no classifier of their own get
        the rivals' kind, the nearest neighbour.
    data : str, Path or Dataset, or a list of them
        A set's name, a folder with a subfolder for each class, or a CSV list of videos.
    rivals : list of str, optional
        Which of `dtlib.compare.methods.RIVALS` to run; by default, all that need no network.
    groups : str, optional
        The column of a CSV list that tells which videos share a recording.
    protocols : list of str or Protocol, optional
        By default, each that a set supports in at most 100 splits: see `protocols_for`.
    seed : int
        It seeds the splits, the intervals and the tests.
    timed : bool
        Whether to measure the time per clip, the one result that differs between runs.

    Examples
    --------
    >>> def flicker(clip):
    ...     return clip.std(axis=0).mean()
    >>> result = benchmark({"mine": flicker}, "generated_traffic", rivals=["LBP-TOP"])
    >>> result.leads("mine").loc["LBP-TOP", "protocol"].tolist()
    ['unseen video', 'official splits']
    """
    chosen, seed = _methods(methods, rivals), whole_number("seed", seed, 0, 2**24)
    sets = _sets(_several(data), groups)
    contests = {
        each: [Contest(each, *named, seed) for named in _plan(each, protocols, seed).items()]
        for each in sets
    }
    shared: dict[Dataset, dict] = {each: {} for each in sets}
    # The user's methods run first, on every set, so that a fault in one shows at once.
    for name, method in progress("Methods", chosen.items()):
        for each, own in contests.items():
            with _naming(name, each):
                entry = Entry(method, each, own[0].protocol, shared[each])
                scores = [entry.score(contest.protocol) for contest in own]
                about: dict[str, Any] = {"classifier": entry.label(), "features": entry.size()}
                if timed:
                    about["ms per clip"] = 1000 * entry.seconds()
            for contest, score in zip(own, scores, strict=True):
                contest.scores[name], contest.about[name] = score, about
                if entry.reads_files:
                    contest.note = f"{name} also sees the clips' colour and frame rate. "
    return Comparison([contest for own in contests.values() for contest in own])


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _sets(sources: list[Data], groups: str | None) -> list[Dataset]:
    own = [s for s in sources if not isinstance(s, Dataset) and s not in NAMES]
    if groups is not None and not own:
        raise ValueError(f"groups={groups!r} names a column of a CSV list, but data has no list")
    sets = [
        s if isinstance(s, Dataset) else load(s, groups=groups if s in own else None)
        for s in sources
    ]
    if len({each.name for each in sets}) < max(len(sets), 1):
        raise ValueError(f"data must be sets with different names, not {[s.name for s in sets]}")
    return sets


def _methods(methods: Any, rivals: Any) -> dict[Any, Method]:
    if not isinstance(methods, Mapping):
        raise ValueError('methods must be a dict of names, such as {"mine": my_function}')
    chosen = {name: as_method(name, given) for name, given in methods.items()}
    for name in [n for n in RIVALS if n not in OPTIONAL] if rivals is None else _several(rivals):
        if one_of("a rival", name, RIVALS) in methods:
            raise ValueError(f"{name!r} is a rival's name: give your method another")
        chosen[name] = RIVALS[name]
    if not chosen:
        raise ValueError("there is no method to run")
    return chosen


def _plan(data: Dataset, asked: Any, seed: int) -> dict[str, Protocol]:
    """The protocols to run on a set, by name."""
    if asked is None:
        supported = protocols_for(data, seed)
        return {name: each for name, each in supported.items() if len(each.splits) <= MOST_SPLITS}
    plan: dict[Any, Protocol] = {}
    for each in _several(asked) or [None]:
        if not isinstance(each, Protocol):
            supported = protocols_for(data, seed)
            plan[each] = supported[one_of(f"a protocol of {data.name}", each, supported)]
        elif len(each.labels) == len(data.clips) and each.name not in plan:
            plan[each.name] = each
        else:
            raise ValueError(f"{each.name!r} must have its own name, and {len(data.clips)} labels")
    return plan


@contextmanager
def _naming(method: Any, data: Dataset) -> Iterator[None]:
    """Tell any error with the method and the set, and a clip's number with its video."""
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, ValueError | OSError) else repr(error)
        if clip := re.match(r"clip (\d+)", cause):
            video = (data.groups if data.files is None else data.files)[int(clip[1])]
            cause = f"{clip[0]} (from {video}){cause[clip.end() :]}"
        raise ValueError(f"{method!r} failed on {data.name}: {cause}") from error
