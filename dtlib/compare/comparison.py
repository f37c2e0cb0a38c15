"""What `benchmark` returns: scores, and the tables, tests and plot that are made of them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dtlib.core.files import replacing
from dtlib.datasets import Dataset
from dtlib.learn import intervals
from dtlib.learn.intervals import Interval, lead_interval
from dtlib.learn.protocols import Protocol, Score
from dtlib.plots import plain, tables
from dtlib.plots.results import forest

File = str | os.PathLike[str] | None


@dataclass
class Contest:
    """All methods on one set under one protocol: each one's score, and facts `about` it."""

    data: Dataset
    name: str
    protocol: Protocol
    seed: int
    scores: dict[Any, Score] = field(default_factory=dict)
    about: dict[Any, dict[str, Any]] = field(default_factory=dict)
    note: str = ""

    @cached_property
    def recordings(self) -> str:
        """Whether the splits let a method recognise a recording instead of its texture."""
        mixed = not self.data.grouped or self.protocol.mixes(self.data.groups)
        return "on both sides" if mixed else "kept apart"

    @cached_property
    def count(self) -> int:
        """How many recordings are tested."""
        return intervals.tested_groups(self.protocol, self.data.groups)

    @property
    def title(self) -> str:
        return f"{self.name} (recordings {self.recordings})"

    def frame(self, rows: dict[Any, dict[str, Any]]) -> pd.DataFrame:
        """One row for each method, after the columns that say which contest this is."""
        where = {"data": self.data.name, "protocol": self.name, "recordings": self.recordings}
        index = pd.Index(list(rows), name="method", tupleize_cols=False)
        return pd.DataFrame([where | row for row in rows.values()], index)

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = {}
        for name, score in self.scores.items():
            value, low, high = intervals.score_interval(score, self.data.groups, self.seed)
            figures = {"score": self.protocol.measure, "accuracy": value, "low": low, "high": high}
            rows[name] = self.about[name] | figures | {"s.d.": score.spread}
        return self.frame(rows).astype({"features": "Int64"})

    @cached_property
    def draws(self) -> dict[Any, np.ndarray]:
        """Each method's score as a measurement, so that a difference of two is a paired lead."""
        return {
            name: intervals.resample_score(score, self.data.groups, self.seed)
            for name, score in self.scores.items()
        }

    def leads(self, name: Any) -> pd.DataFrame:
        rows = {}
        for other, score in self.scores.items():
            if other != name:
                lead, low, high = lead_interval(self.draws[name] - self.draws[other], self.count)
                p = intervals.sign_flip_test(self.scores[name], score, self.data.groups, self.seed)
                rows[other] = {"lead": lead, "low": low, "high": high, "uncorrected p": p}
        frame = self.frame(rows)
        return frame.assign(p=intervals.holm(frame["uncorrected p"]))

    def printed(self, name: Any) -> tuple[pd.DataFrame, str]:
        """The table for a paper, with that method's leads, and its caption."""
        cells = _facts(self.table)
        cells[f"{self.protocol.measure} (%)"] = interval_cells(self.table, "accuracy")
        caption = f"{self.data.name}, {self.title}"
        caption += ". " if self.protocol.name == self.name else f": {self.protocol.name}. "
        caption += "ACCR is the mean of the classes' accuracies. " * self.protocol.balanced
        caption += f"The 95% intervals resample the {self.count} tested recordings. "
        if len(cells) > 1:
            leads = self.leads(name)
            cells["lead"] = interval_cells(leads, "lead")
            cells["p"] = p_cells(leads)
            caption += (
                f"The lead is that of {name}, in points; p is from a paired sign-flip test by "
                f"recording, with Holm's correction for the number of rows. "
            )
        return cells.fillna("–"), caption + self.note + self.data.caption


class Comparison:
    """The results of `benchmark`. In a notebook it shows as one table for each set."""

    def __init__(self, contests: list[Contest]) -> None:
        self.contests, self.methods = contests, list(contests[0].scores)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each set, protocol and method: `accuracy` in percent, from `low` to `high`."""
        return pd.concat(contest.table for contest in self.contests)

    @property
    def percents(self) -> pd.DataFrame:
        """The accuracies alone, with a column for each (set, protocol)."""
        columns = {
            (contest.data.name, contest.name): [s.percent for s in contest.scores.values()]
            for contest in self.contests
        }
        return pd.DataFrame(columns, pd.Index(self.methods))

    def leads(self, name: Any) -> pd.DataFrame:
        """That method's `lead` over each other one, in points, with its interval and p-value.

        `p` is from a paired sign-flip test by recording, corrected by Holm's method for all the
        comparisons on that set under that protocol.
        """
        self._check_leader(name)
        return pd.concat(contest.leads(name) for contest in self.contests)

    def to_csv(self, path: File = None) -> str:
        """`table` as CSV. The text is returned, and also saved if a path is given."""
        return _saved(tables.csv_text(self.table), path)

    def to_latex(self, path: File = None, lead: Any = None) -> str:
        """A document for pdflatex, which is returned, and also saved if a path is given.

        It has a table for each set and protocol, with the leads of the method `lead` (by default,
        the first) and their p-values.
        """
        name = self.methods[0] if lead is None else self._check_leader(lead)
        return _saved(tables.latex_text(each.printed(name) for each in self.contests), path)

    def plot(self) -> Figure:
        """Each method's accuracy and interval, in a panel for each set and protocol."""
        columns = min(len(self.contests), 3)
        rows = -(-len(self.contests) // columns)
        size = 2 + 2.8 * columns, rows * (1.2 + 0.22 * len(self.methods))
        figure, axes = plt.subplots(
            rows, columns, sharey=True, squeeze=False, figsize=size, layout="constrained"
        )
        for ax, contest in zip(axes.flat, self.contests, strict=False):
            forest(ax, contest.table[["accuracy", "low", "high"]])
            title = f"{contest.data.name}, {contest.name}\n(recordings {contest.recordings})"
            ax.set_title(plain(title), fontsize="medium")
            ax.set_xlabel(f"{contest.protocol.measure} (%)")
        for ax in axes.flat[len(self.contests) :]:
            ax.remove()
        return figure

    def by_set(self) -> Iterator[tuple[pd.DataFrame, str, str]]:
        """Each set's table as text, with a column for each protocol; its caption; its credit."""
        for data in dict.fromkeys(contest.data for contest in self.contests):
            own = [contest for contest in self.contests if contest.data is data]
            cells = _facts(own[0].table)
            for contest in own:
                cells[contest.title] = interval_cells(contest.table, "accuracy")
            caption = f"{data.name}: percent right, with 95% intervals."
            if balanced := ", ".join(each.name for each in own if each.protocol.balanced):
                caption += f" Classes count equally under {balanced}."
            yield cells, caption, own[0].note + data.caption

    def __repr__(self) -> str:
        parts = (f"{title}\n{cells.to_string()}\n{by}" for cells, title, by in self.by_set())
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return "".join(tables.html_text(*part) for part in self.by_set())

    def _check_leader(self, name: Any) -> Any:
        if name not in self.methods or len(self.methods) < 2:
            raise ValueError(f"a lead needs two methods, and {name!r} among {self.methods}")
        return name


def _facts(table: pd.DataFrame) -> pd.DataFrame:
    facts = table.filter(["classifier", "features", "ms per clip"]).astype(object)
    return facts.map(tables.cell_text, decimals=2).rename_axis(None)


def p_cells(table: pd.DataFrame) -> pd.Series:
    """Each row's p-value as text."""
    return table.p.map(lambda p: f"{p:.3f}" if p >= 0.001 else "<0.001")


def interval_cells(table: pd.DataFrame, value: str) -> pd.Series:
    """Each row's `value`, with its interval from `low` to `high`, as text."""
    rows = np.array(table[[value, "low", "high"]])
    return pd.Series([str(Interval(*row)) for row in rows], table.index)


def _saved(text: str, path: File) -> str:
    if path is not None:
        with replacing(Path(path).expanduser()) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")
    return text
