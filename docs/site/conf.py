"""Sphinx's settings for the pages of `dtlib report`. They must open from disk, with no network."""

import re
from pathlib import Path

import pandas as pd
from docutils import nodes
from latex2mathml.converter import convert
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from dtlib.commands.pages import offer
from dtlib.plots.tables import csv_text, latex_text

project = html_title = "dtlib"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_static_path, html_css_files, html_js_files = ["static"], ["site.css"], ["site.js"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # a page on disk may not read another
smartquotes = False  # they would alter --groups, and users' labels
default_role, toc_object_entries_show_parents, autodoc_typehints = "literal", "hide", "none"
autodoc_default_options = {"members": True, "imported-members": True, "exclude-members": "task"}
napoleon_use_param = napoleon_use_rtype = False
highlight_language = "none"  # a block that names no language holds commands, not Python
myst_enable_extensions, myst_dmath_double_inline, myst_heading_anchors = ["dollarmath"], True, 4
nb_execution_mode, nb_merge_streams = "off", True
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]


def mend_links(_app: Sphinx, tree: nodes.document) -> None:
    """Name a notebook by its title instead of its file, and unlink what the site lacks."""
    for link in [x for x in tree.findall(pending_xref) if x["reftype"] == "myst"]:
        if link["refdomain"]:
            link["refexplicit"] &= link.astext() != link["reftarget"]
        elif link["reftarget"][:1] != "#":
            link.parent.replace(link, link.children)
    for link in [*tree.findall(nodes.problematic)]:
        link.parent.replace(link, link.children)


def offer_tables(app: Sphinx, tree: nodes.document) -> None:
    """Give CSV and LaTeX to each Markdown table that has a column of numbers, aligned right.

    The caption is the paragraph before the table or, if there is none, the one after it.
    """
    page = Path(app.outdir, app.env.docname)
    for number, table in enumerate([*tree.findall(nodes.table)], 1):
        if not any("text-right" in cell["classes"] for cell in table.findall(nodes.entry)):
            continue
        head, *rows = ([cell.astext() for cell in row] for row in table.findall(nodes.row))
        cells = pd.DataFrame(rows, columns=head).iloc[:, 1:].rename_axis(columns=head[0])
        cells.index = [row[0] for row in rows]
        at = table.parent.index(table)
        beside = [*table.parent[:at][-1:], *table.parent[at + 1 : at + 2]]
        about = next((x.astext() for x in beside if isinstance(x, nodes.paragraph)), "")
        heading = (table.parent.next_node(nodes.title) or tree.next_node(nodes.title)).astext()
        caption = f"{heading} (from dtlib). {about.rstrip(':.')}."
        files = csv_text(cells), latex_text([(cells, caption)])
        links = offer(page.parent, f"stored/{page.name}/{page.name}-{number}", *files)
        table.parent.insert(at + 1, nodes.raw("", links, format="html"))


def typeset(_app: Sphinx, tree: nodes.document) -> None:
    """Write equations as MathML, which a browser shows with no script."""
    for node in [*tree.findall(nodes.math), *tree.findall(nodes.math_block)]:
        node.replace_self(nodes.raw("", mathml(node), format="html"))


def mathml(node: nodes.Element) -> str:
    """latex2mathml's result, mended where browsers would show less than TeX does."""
    latex = re.sub(r"\\tag\{(.+?)\}", r"\\qquad\\text{(\1)}", node.astext().replace("\n", " "))
    latex = re.sub(r"\\mathrm(?=\{\w\})", r"\\text", latex).replace("{aligned}", "{align*}")
    text = convert(latex, display="block" if isinstance(node, nodes.math_block) else "inline")
    text = text.replace("<mi>:</mi>", "<mo>:</mo>").replace("<mo>&#x0002F;</mo>", "<mi>/</mi>")
    text = re.sub(r"(&#x000(28|3D);</mo><mo)(>&#x02212;)", r'\1 form="prefix"\3', text)  # -1
    return re.sub(
        "<mi>(ln|log|exp|cos|sin)</mi>", r'<mo lspace=".17em" rspace=".17em">\1</mo>', text
    )


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", lambda *member: member[2].endswith("_request") or None)
    for step in (offer_tables, mend_links, typeset):
        app.connect("doctree-read", step)
