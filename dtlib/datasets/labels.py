"""The names of classes and groups: which of them are the same, and which can make no set."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

_NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)\d*(?:[.,](\d+))?(e[-+]?\d+)? ?%?", re.IGNORECASE)


def folded(name: object) -> str:
    """A name in one letter case, with single spaces. The number 1.0 is "1"."""
    name = int(name) if isinstance(name, float) and name.is_integer() else name
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def group_key(name: object) -> str:
    """What two spellings of one group's name share, such as "Patient 1" and "patient1"."""
    return folded(name).replace(" ", "")


def spelt_as(usual: Sequence, names: Iterable, key: Callable[[Any], str] = folded) -> list:
    """Each name as the first of the `usual` ones with its key, if there is one."""
    spellings = {key(name): name for name in reversed(usual)}
    return [spellings.get(key(name), name) for name in names]


def as_groups(names: list) -> list:
    """Each group's name in its first spelling."""
    return spelt_as(names, names, group_key)


def as_classes(labels: list, classes: list) -> list:
    """Each label as the class that it names, in any letter case. Exact spellings come first.

    >>> as_classes(["FIRE", "aa", "7", "snow"], ["fire", "Aa", "aa", 7])
    ['fire', 'aa', 7, 'snow']
    >>> as_classes(["1", 0], [0.0, 1.0])
    [1.0, 0.0]
    """
    exact, loose = {str(name): name for name in classes}, spelt_as(classes, labels)
    return [exact.get(str(label), name) for label, name in zip(labels, loose, strict=True)]


def check_classes(labels: list, source: object, advice: str = "") -> None:
    """Refuse labels that name fewer than two classes."""
    if len(set(labels)) < 2:
        has = f"only one class, {labels[0]!r}" if labels else "no labelled videos"
        raise ValueError(f"{source} has {has}; a set needs two classes or more{advice}")


def refuse_measurements(labels: list, source: object) -> None:
    """Refuse fractions, as all of scikit-learn does. A few may be written as text, as doses are."""
    numbers = [n for label in dict.fromkeys(labels) if (n := _NUMBER.fullmatch(str(label)))]
    fractions = [number[0] for number in numbers if (number[1] or "").strip("0") or number[2]]
    few = max(2, min(len(labels) / 2, 2 * len(labels) ** 0.5))
    if fractions and (len(numbers) > few or not isinstance(labels[0], str)):
        raise ValueError(
            f"{source} has continuous numbers, such as {fractions[0]} ({len(numbers)} values in "
            f"{len(labels)} rows), but labels must name classes; sort them into ranges"
        )
