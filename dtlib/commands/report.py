"""`dtlib report`: run notebooks with papermill, and publish their pages and tables."""

import ast
import json
import logging
import os
import platform
import shutil
import time
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill

from dtlib.commands import pages
from dtlib.commands.notebooks import NOTEBOOKS
from dtlib.core.cache import LIBRARIES
from dtlib.core.parallel import Workers
from dtlib.datasets.catalogue import download
from dtlib.datasets.sources import offline

FILES = ".dtlib-report.json"  # lists what the report wrote, so that it touches nothing else


def run(names: list[str], parameters: dict[str, str], output: Path) -> None:
    """Run the named notebooks, or all of them, and write the report into `output`."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on shared cores
    logging.getLogger("papermill").setLevel(logging.ERROR)
    notebooks = [_find(name) for name in names] or sorted(NOTEBOOKS.glob("*.ipynb"))
    declared = {path: papermill.inspect_notebook(path) for path in notebooks}
    known = sorted(set().union(*declared.values()))
    if unknown := set(parameters).difference(known):
        raise ValueError(f"unknown parameter {min(unknown)!r}; choose from {', '.join(known)}")
    typed = {"real_frames": "True", **parameters}
    jobs = {
        path: {name: _value(name, text, own[name]) for name, text in typed.items() if name in own}
        for path, own in declared.items()
    }
    if taken := {"index", "search"}.intersection(path.stem for path in jobs):
        raise ValueError(f"the report has its own page {min(taken)!r}; rename your notebook")
    planned = (n for p in jobs for n in (f"{p.stem}.html", f"tables/{p.stem}/provenance.json"))
    _refuse_to_replace(["index.html", *planned], output)  # now, and not only after minutes
    output.mkdir(parents=True, exist_ok=True)
    if not offline():
        for failure in download([name for job in jobs.items() for name in _sets(*job)]):
            print(failure)
    os.environ["TQDM_DISABLE"] = "1"  # the kernels inherit this: a page has no use for bars
    print(f"Running {len(jobs)} notebook(s). The first run also compiles the kernels.", flush=True)
    with TemporaryDirectory() as scratch:
        site, runs = Path(scratch, "site"), Path(scratch, "site", "executed")
        for path in output.glob("executed/*.ipynb"):  # earlier runs keep their pages
            if f"executed/{path.name}" in _written(output):
                pages.write(runs / path.name, path.read_bytes())
        # Two at a time: one notebook's figures are drawn while the other's features are computed.
        # The last take the longest, so they start first.
        outcomes = Workers(2).map(lambda job: _execute(runs, *job), [*reversed(jobs.items())])
        if pages.build(site, Path(scratch, "source")):
            print(pages.GENERATED)
        _publish(site, output)
    if failures := [failure for failure in outcomes if failure]:
        raise ValueError("\n".join(failures))
    print(f"The report is at {output / 'index.html'}")


def _find(name: str) -> Path:
    """The notebook meant by a path, or by a name such as 00_tour, 00 or tour."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    ours = sorted(NOTEBOOKS.glob("*.ipynb"))
    for path in ours:
        if name in (path.name, path.stem, *path.stem.split("_", 1)):
            return path
    raise ValueError(f"no notebook {name!r}; choose from {', '.join(p.stem for p in ours)}")


def _sets(path: Path, settings: dict[str, Any]) -> list[str]:
    """The data that a notebook will ask for: its `data`, or what its saved tables are from."""
    saved = (table.metadata.dtlib_table for table in pages.tables(nbformat.read(path, 4)).values())
    return [settings["data"]] if "data" in settings else [n for t in saved for n in t.checksums]


def _value(name: str, text: str, declared: dict[str, str]) -> Any:
    """`text` as the default's type, so that a folder named 2024 stays a name."""
    if (default := declared["default"]) == "None" or default[0] in "'\"":
        return text
    try:
        return ast.literal_eval(text.capitalize())
    except (ValueError, SyntaxError):
        raise ValueError(f"{name} needs a value like {default}, not {text!r}") from None


def _execute(folder: Path, path: Path, settings: dict[str, Any]) -> str | None:
    """Run one notebook, and save it in `folder`. Return the cause if it fails."""
    start = time.perf_counter()
    try:
        notebook = papermill.execute_notebook(
            path, None, settings, progress_bar=False, extra_arguments=["--log-level=CRITICAL"]
        )
    except papermill.PapermillExecutionError as error:
        return f"{path.stem} failed in cell {error.exec_count}: {error.ename}: {error.evalue}"
    versions = {"python": platform.python_version()} | {
        n: version(n) for n in ("dtlib", *LIBRARIES)
    }
    record = {"run": time.strftime("%Y-%m-%d %H:%M"), "parameters": settings, "versions": versions}
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "dtlib_run": record}
    pages.write(folder / f"{path.stem}.ipynb", nbformat.writes(notebook))
    data = ", on generated textures" if pages.generated(notebook) else ""
    print(f"  {path.stem} took {time.perf_counter() - start:.0f} s{data}.", flush=True)
    return None


def _written(output: Path) -> list[str]:
    """The files that the last report wrote in `output`."""
    return json.loads((output / FILES).read_bytes()) if (output / FILES).exists() else []


def _refuse_to_replace(names: list[str], output: Path) -> None:
    """Stop if one of these files is in `output`, and no report wrote it."""
    if theirs := {name for name in names if (output / name).exists()}.difference(_written(output)):
        advice = f"If {output} holds only an older report, delete that folder; if not, use -o DIR"
        raise ValueError(f"{output / min(theirs)} is in the way. {advice}")


def _publish(site: Path, output: Path) -> None:
    """Copy the site over the last one, whose other files go: they may show frames of videos."""
    names = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    _refuse_to_replace(names, output)
    for name in set(_written(output)).difference(names):
        (output / name).unlink(missing_ok=True)
    pages.write(output / FILES, json.dumps(names, indent=0))
    shutil.copytree(site, output, dirs_exist_ok=True)
