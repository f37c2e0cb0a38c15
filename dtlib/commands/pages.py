"""The report's site, which Sphinx builds from the notebooks, the manual and docs/site."""

import csv
import json
import re
import shutil
from html import escape
from pathlib import Path
from urllib.parse import quote

import jinja2
import nbformat
from nbformat import NotebookNode
from sphinx.cmd.build import build_main

from dtlib.commands.notebooks import BOOK, NOTEBOOKS
from dtlib.core.digest import PACKAGE

MANUAL = ["README.md", "C*.md", "LICENSE", "data/README.md", "docs/[!.]*.*"]
GENERATED = (
    "These scores come from generated textures, and say nothing about real video. For the real "
    "sets, run again online, or point DTLIB_DATA at a copy of them."
)
FOLD = ["hide-input"]
WARNING = f'<p class="admonition warning">{GENERATED}</p>'


def build(site: Path, scratch: Path) -> bool:
    """Write the pages, and tell whether a notebook in `site`/executed scored generated textures.

    A notebook that is not there shows its stored outputs, so that every link has a target.
    """
    stored = {path.stem: nbformat.read(path, 4) for path in NOTEBOOKS.glob("*.ipynb")}
    ran = {path.stem: nbformat.read(path, 4) for path in sorted(site.glob("executed/*.ipynb"))}
    shutil.copytree(BOOK / "docs/site", scratch)
    for path in (path for pattern in MANUAL for path in BOOK.glob(pattern)):
        # The notebooks lie at the top of the site, and the rest of the repository under manual/.
        relinked = re.sub(rb"(\]\((\.\./)?)notebooks/", rb"\1../", path.read_bytes())
        write(scratch / "manual" / path.relative_to(BOOK), relinked)
    for path in PACKAGE.glob("datasets/*.csv"):  # the manual links these, which credit each video
        write(scratch / "manual/dtlib/datasets" / path.name, path.read_bytes())
    warn, verdict = any(map(generated, ran.values())), (stored | ran)["07_verdict"]
    if not {"ledger", "evidence"} <= set(tables(verdict)):  # someone's edited copy
        verdict = stored["07_verdict"]
    ledger, evidence = (tables(verdict)[n].metadata.dtlib_table for n in ("ledger", "evidence"))
    first_page = jinja2.Template((scratch / "index.md").read_text("utf-8"), autoescape=True).render(
        claims=list(csv.DictReader(ledger.csv.splitlines())),
        measured={row[0] for row in csv.reader(evidence.csv.splitlines())},
        sets=list(ledger.checksums),
        judged=verdict.metadata.get("dtlib_run"),
        ran={name: re.sub(r"\W", "?", name) for name in ran},  # with a glob that finds its page
        warning=WARNING * warn,
    )
    write(scratch / "index.md", first_page)
    for name, notebook in (stored | ran).items():
        notebook.cells = [_heading(notebook, name, site), *_folded(notebook.cells)]
        write(scratch / f"{name}.ipynb", nbformat.writes(notebook))
    if build_main([str(scratch), str(site), "--silent", "-d", str(scratch / "_trees")]):
        raise ValueError("Sphinx could not build the pages")
    return warn


def tables(notebook: NotebookNode) -> dict[str, NotebookNode]:
    """The outputs of `show_table`, by the tables' names."""
    shown = (o for cell in notebook.cells for o in cell.get("outputs", []) if "metadata" in o)
    return {o.metadata.dtlib_table.name: o for o in shown if "dtlib_table" in o.metadata}


def generated(notebook: NotebookNode) -> bool:
    """Whether any of a notebook's tables is from generated data."""
    return any(output.metadata.dtlib_table.generated for output in tables(notebook).values())


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def offer(folder: Path, stem: str, csv: str, latex: str) -> str:
    """Save a table's two files, and return their links for a page that lies in `folder`."""
    write(folder / f"{stem}.csv", csv)
    write(folder / f"{stem}.tex", latex)
    files = f'<a href="{quote(stem)}.csv">CSV</a> or <a href="{quote(stem)}.tex">LaTeX</a>'
    return f'<p class="note">Get this table as {files}.</p>'


def _heading(notebook: NotebookNode, name: str, site: Path) -> NotebookNode:
    """Save and link a notebook's tables, and return a first cell that says where they are from."""
    run, shown = notebook.metadata.get("dtlib_run", {}), tables(notebook)
    folder = f"{'tables' if run else 'stored'}/{name}"
    for stem, output in shown.items():
        table, anchored = output.metadata.dtlib_table, rf'<tr id="{quote(stem)}-\2">\1'
        html = re.sub(r"<tr>(\s*<th[^>]*>([AB]\d\w?)</th>)", anchored, output.data["text/html"])
        links = offer(site, f"{folder}/{stem}", table.pop("csv"), table.pop("latex"))
        output.data["text/html"] = html + links
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title = re.search(r"^# (.+)", prose, re.MULTILINE)
    about = [output.metadata.dtlib_table for output in shown.values()]
    record = {"title": title[1] if title else "Notebook", **run, "tables": about}
    write(site / folder / "provenance.json", json.dumps(record, indent=2, ensure_ascii=False))
    note = "Not run for this report: these are the results stored with dtlib"
    if run:
        note = f"Run on {run.run}" + "".join(f", {k} = {v!r}" for k, v in run.parameters.items())
    link = f'<a href="{quote(folder)}/provenance.json">Provenance</a>'
    top = f'<p class="note">{escape(note)}. {link}</p>{WARNING * generated(notebook)}'
    return nbformat.v4.new_markdown_cell(top + "\n\n# Notebook" * (title is None))


def _folded(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells, with parameters, imports and drawing folded away, and pictures described."""
    kept: list[NotebookNode] = []
    for cell in cells:
        tags = set(cell.metadata.get("tags", []))
        pictures = [o.metadata for o in cell.get("outputs", []) if "image/png" in o.get("data", {})]
        alt = ". ".join(picture.get("image/png", {}).get("alt", "A figure") for picture in pictures)
        plumbing = cell.source.startswith(("import ", "from ", "say(", "show(", "show_table("))
        plumbing |= bool(pictures or tags & {*FOLD, "parameters", "injected-parameters"})
        if cell.cell_type == "code" and plumbing and "show-input" not in tags:
            if kept and kept[-1].get("outputs") == [] and kept[-1].metadata.get("tags") == FOLD:
                cell.source = f"{kept.pop().source}\n\n{cell.source}"  # one fold, not a stack
            cell.metadata.tags = FOLD
        elif cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](manual/")
        cell.metadata.mystnb = {"image": {"alt": alt}}
        kept.append(cell)
    return kept
