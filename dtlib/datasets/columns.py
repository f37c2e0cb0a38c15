"""What the columns of a list mean: each row's class, and its group."""

import re
import warnings
from collections import Counter
from pathlib import Path

from dtlib.datasets.csv_list import Row, squeezed
from dtlib.datasets.duplicates import originals
from dtlib.datasets.labels import as_groups, refuse_measurements, spelt_as

_NUMBERED = "(ids?|uid|no|nr|num|number|name|code|index|idx)"
_GROUP = re.compile(
    "(id)?(group|recording|cam|camera|patient|subject|subj|participant|person|individual|volunteer"
    "|donor|animal|mouse|mice|rat|specimen|site|location|hospital|cent(er|re)|station|session|scene"
    f"|source|experiment|(source|original|parent)(video|file))s?{_NUMBERED}?"
)
# These often just number the rows, so they are groups only where a value repeats.
_GROUP_IF_REPEATED = re.compile(
    f"(id)?(video|movie|sequence|case|study|exam|sample|trial)s?{_NUMBERED}?"
)


def read_labels(path: Path, rows: list[Row]) -> list[str]:
    """Each row's class, in its commonest spelling. Measurements are refused."""
    typed = [row.label for row in rows]
    labels = spelt_as([label for label, _ in Counter(typed).most_common()], typed)
    for label, spelling in dict(zip(typed, labels, strict=True)).items():
        if label != spelling:
            warnings.warn(f"{path}: the label {label!r} is read as {spelling!r}", stacklevel=3)
    refuse_measurements(labels, path)
    return labels


def read_groups(
    path: Path, headings: list[str], rows: list[Row], asked: str | None
) -> tuple[list[str] | None, str | None]:
    """Each row's group and the heading of their column, or None for both."""
    columns = {k: as_groups([row.cells[k] for row in rows]) for k in range(len(headings))}
    if asked is None:
        found = [k for k, cells in columns.items() if _holds_groups(headings[k], cells)]
    else:
        found = [k for k in columns if headings[k] == asked]
        found = found or [k for k in columns if squeezed(headings[k]) == squeezed(str(asked))]
        if not found:
            known = ", ".join(map(repr, filter(None, headings)))
            has = f"its columns are {known}" if known else "it has only files and labels"
            raise ValueError(f"{path} has no column {asked!r} to take groups from; {has}")
    if not found:
        return None, None
    groups, heading = columns[found[0]], headings[found[0]]
    if any(originals(columns[k]) != originals(groups) for k in found):
        names = ", ".join(repr(headings[k]) for k in found)
        raise ValueError(
            f"{path} has several columns of groups: {names}. Choose the one whose videos must be "
            'held out together, with --groups COLUMN, or groups="COLUMN" in Python and notebooks'
        )
    if "" in groups:  # it may mean "unknown" or "as above", and a wrong guess flatters the accuracy
        raise ValueError(
            f"{path}, line {rows[groups.index('')].line}: the column {heading!r} gives the groups, "
            "but is empty here; fill it in, or rename the column if it does not hold groups"
        )
    return groups, heading


def _holds_groups(heading: str, cells: list[str]) -> bool:
    values = [cell for cell in cells if cell]
    if len(set(values)) < len(values) and _GROUP_IF_REPEATED.fullmatch(squeezed(heading)):
        return True
    return bool(values and _GROUP.fullmatch(squeezed(heading)))
