"""A table as CSV, LaTeX, HTML or plain text. In each, a user's text stays text."""

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

from dtlib.core.files import spreadsheet_text
from dtlib.datasets import Dataset

PAGE_ROWS = 40  # a longer table is continued in another
WIDE_CELL = 36  # a column with longer text than this wraps

_DOCUMENT = r"""% This compiles with pdflatex. For a paper, copy the packages and the tables.
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{array,booktabs,graphicx}
\setlength{\textwidth}{16cm}\setlength{\oddsidemargin}{0pt} % this page's own margins
\begin{document}
TABLES\end{document}
"""
_TABLE = r"""\begin{table}[!htbp]
\centering\small\setlength{\tabcolsep}{3.5pt}
\caption[]{%s}\medskip
\resizebox*{!}{\ifdim\totalheight>.8\textheight.8\textheight\else\totalheight\fi}{%%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}}
\end{table}
"""
_SYMBOLS = "αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞√→←‖"
_NAMES = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi
    rho varsigma sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi
    Psi Omega le ge ne approx infty surd to leftarrow |"""
_LATEX = {
    **{c: rf"$\{name}$" for c, name in zip(_SYMBOLS, _NAMES.split(), strict=True)},
    **{c: rf"\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*<>`"},  # these would join a line break, or form a ligature
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{'"': r"\textquotedbl{}", "−": "$-$"},
}


def credit(sets: Iterable[Dataset]) -> str:
    """The sentences that name and credit some data sets."""
    return " ".join(dict.fromkeys(data.caption for data in sets)).replace(". Data: ", ". ")


def cell_text(cell: Any, decimals: int = 1) -> str:
    """A cell as a reader sees it."""
    if pd.isna(cell) is True:
        return "–"
    return f"{cell:z.{decimals}f}" if pd.api.types.is_float(cell) else str(cell)


def csv_text(frame: pd.DataFrame) -> str:
    """A table as CSV in which no cell or heading is a formula."""
    safe = _map_text(frame, spreadsheet_text)
    if safe.columns.name:  # pandas writes the columns' name only if they are a MultiIndex
        safe.columns = pd.MultiIndex.from_arrays([safe.columns])
    return safe.to_csv(lineterminator="\n")


def html_text(cells: pd.DataFrame, caption: str, credits: str, folded: bool = False) -> str:
    """A table of `cell_text` under its caption. A `folded` one opens on a click."""
    title = f"<em>{html.escape(caption)}</em>"
    body = cells.to_html(border=0) + f"<p><small>{html.escape(credits)}</small></p>" * bool(credits)
    layout = "<details><summary>{}</summary>{}</details>" if folded else "<p>{}</p>{}"
    # MathJax skips these classes, so that a label such as $x$ stays text.
    return f'<div class="tex2jax_ignore mathjax_ignore">{layout.format(title, body)}</div>'


def latex_text(tables: Iterable[tuple[pd.DataFrame, str]]) -> str:
    """A whole document, from tables of `cell_text` and their captions. Each fits the page."""
    floats = []
    for cells, caption in tables:
        columns = [cells.index.get_level_values(n) for n in range(cells.index.nlevels)]
        layout = "".join(map(_column_type, columns + [column for _, column in cells.items()]))
        if numbered := re.match(r"Table (\d+): ", caption):  # LaTeX prints the number itself
            floats.append(f"\\setcounter{{table}}{{{int(numbered[1]) - 1}}}\n")
            caption = caption[numbered.end() :]
        for start in range(0, len(cells), PAGE_ROWS):
            safe = _map_text(cells.iloc[start : start + PAGE_ROWS], _latex)
            body = safe.to_latex(column_format=layout, multirow=False, multicolumn_format="c")
            floats.append(_TABLE % ("Continued." if start else _latex(caption), body.rstrip()))
    return _DOCUMENT.replace("TABLES", "".join(floats))


def _map_text(frame: pd.DataFrame, safe: Any) -> pd.DataFrame:
    """`safe` of every cell, heading and name of headings."""
    mapped = frame.astype(object).map(safe).rename(index=safe, columns=safe)
    return mapped.rename_axis(index=safe, columns=safe)


def _column_type(cells: Iterable[Any]) -> str:
    texts = [str(cell) for cell in cells]
    if max(map(len, texts), default=0) > WIDE_CELL:
        return r">{\raggedright\arraybackslash}p{14em}"
    return "l" if all(text[:1].isalpha() or "-NN" in text for text in texts) else "r"


def _latex(value: Any) -> str | None:
    """Text that pdflatex prints as it is. A letter that it has no font for shows as its code."""
    if value is None:
        return None
    text = " ".join(unicodedata.normalize("NFC", str(value)).split())
    text = re.sub(r"(?<![\w-])-(?=\d)", "−", text)
    text = "".join(_LATEX.get(c) or (c if _is_latin(c) else f"U+{ord(c):04X}") for c in text)
    return re.sub(r"([-,'])(?=\1)", r"\1{}", text)  # two in a row would form a ligature


def _is_latin(character: str) -> bool:
    pages = ("cp1250", "cp1252", "cp1254")  # the alphabets that the T1 fonts cover
    return character.isprintable() and any(character.encode(page, "ignore") for page in pages)
