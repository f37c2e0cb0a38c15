"""The report's HTML. Pages need no script and no network: equations become MathML."""

import json
import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

_TEMPLATES = Environment(loader=PackageLoader("dtlib.commands"), autoescape=True)
GENERATED = (
    "These scores come from generated textures, and say nothing about real video. For the real "
    "sets, run again online, or point DTLIB_DATA at a copy of them."
)
# Imports, drawing code and bookkeeping are folded away, so that they do not crowd the story.
_FOLDING = """{% extends "index.html.j2" %}{% block input %}
{% if cell.source.startswith(("figure", "import ", "from "))
   or "hide-input" in cell.metadata.tags %}
<details class="code"><summary>code</summary>{{ super() }}</details>
{% else %}{{ super() }}{% endif %}{% endblock %}"""


class _Renderer(IPythonRenderer):
    def __init__(self, present: Container[str]) -> None:
        super().__init__(escape=False)
        self.present = present

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        other = re.match(r"(\w+)\.ipynb", url)
        if other and other[1] not in self.present:
            return text
        return super().link(text, url.replace(".ipynb", ".html") if other else url, title)


def _mathml(latex: str, display: str) -> str:
    """latex2mathml's result, mended where browsers would show less than TeX does."""
    latex = re.sub(r"\\tag\{(.+?)\}", r"\\qquad\\text{(\1)}", latex.replace("\n", " "))
    mathml = convert(latex.replace("{aligned}", "{align*}"), display=display)
    return re.sub(
        r"<mi>(ln|log|exp|cos|sin)</mi>", r'<mo lspace=".17em" rspace=".17em">\1</mo>', mathml
    )


def title(notebook: NotebookNode) -> str:
    """A notebook's first heading."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    return heading[1] if heading else "Notebook"


def notice(tables: Iterable[dict[str, Any]]) -> str:
    """What a reader must know if any of these tables is from generated data."""
    return GENERATED if any(table["generated"] for table in tables) else ""


def page(notebook: NotebookNode, notice: str = "", present: Container[str] = ()) -> str:
    """An executed notebook as a page, with links to those notebooks that are `present`.

    Widgets need a kernel, so their static pictures stand in.
    """
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_widget(output)]
    markdown = MarkdownWithMath(renderer=_Renderer(present))
    exporter = HTMLExporter(
        template_name="basic",
        raw_template=_FOLDING,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"markdown2html": markdown.render},
    )
    exporter.log = exporter.log.getChild("quiet")
    exporter.log.disabled = True  # it warns of every figure that has no alternative text
    body, _ = exporter.from_notebook_node(notebook)
    colours = HtmlFormatter(style="friendly").get_style_defs(".highlight")
    return _render(
        "notebook.html", title=title(notebook), body=body, notice=notice, colours=colours
    )


def index(folder: Path) -> tuple[str, str]:
    """The front page, for every notebook that has been run into `folder`, and its `notice`."""
    records = {
        path.parent.name: json.loads(path.read_bytes())
        for path in sorted(folder.glob("tables/*/provenance.json"))
    }
    ledgers = [path.read_text(encoding="utf-8") for path in folder.glob("tables/*/ledger.html")]
    warning = notice(table for record in records.values() for table in record["tables"])
    values = {"records": records, "ledgers": ledgers, "notice": warning}
    return _render("index.html", title="dtlib report", **values), warning


def _is_widget(output: NotebookNode) -> bool:
    return "application/vnd.jupyter.widget-view+json" in output.get("data", {})


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)
