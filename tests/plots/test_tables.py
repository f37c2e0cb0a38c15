import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from dtlib.learn.intervals import Interval
from dtlib.plots import tables

AWKWARD = ["50% $x$ & a_b", "σ = 5, χ², 2×2 ‖ ≥", "[1] *", r"\input{x} ~^#", "火 🔥 дым", "a\n\nb"]


def compiled(latex, folder):
    """Run pdflatex, which must find nothing missing and nothing beyond the margins."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent")
    (folder / "table.tex").write_text(latex, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "table.tex"]
    subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "table.log").read_text(errors="replace")
    assert not re.findall(r"^(!.*|Overfull.*|.*Float too large.*|Missing char.*)", log, re.M)
    assert (folder / "table.pdf").exists()


def test_any_text_compiles_in_any_place(tmp_path):
    index = pd.MultiIndex.from_product([AWKWARD[:2], AWKWARD], names=AWKWARD[:2])
    cells = pd.DataFrame(np.resize(AWKWARD, (12, 12)), index, index)
    letters = [" ".join(map(chr, range(start, start + 32))) for start in range(0, 0x400, 32)]
    marks = " ".join(map(chr, range(0x2010, 0x2130)))
    compiled(
        tables.latex_text(
            [(cells, " ".join(AWKWARD)), (pd.DataFrame([*letters, marks]), "Letters.")]
        ),
        tmp_path,
    )


def test_long_wide_and_many_tables_fit_their_pages(tmp_path):
    long = pd.DataFrame("1.0", range(100), range(3))
    prose = pd.DataFrame("a few words " * 9, range(20), ["claim", "yardstick"])
    compiled(
        tables.latex_text([(long, "Long."), (long.T, "Wide."), (prose, "Prose.")] * 3), tmp_path
    )


def test_a_numbered_caption_keeps_its_number_once(tmp_path):
    latex = tables.latex_text([(pd.DataFrame([["1"]] * 41), "Table 4: long.")])
    assert r"\setcounter{table}{3}" in latex and r"\caption[]{long.}" in latex
    assert latex.count("Continued.") == 1
    compiled(latex, tmp_path)


@pytest.mark.parametrize(
    ("rows", "lines"), [(None, "set,a\nx,1\n"), ("claim", "set,a\nclaim,\nx,1\n")]
)
def test_csv_names_its_columns_as_the_page_does(rows, lines):
    frame = pd.DataFrame({"a": {"x": 1}}).rename_axis(index=rows, columns="set")
    assert tables.csv_text(frame) == lines


def test_text_cannot_run_as_latex():
    latex = tables.latex_text([(pd.DataFrame({"a": [r"\input{x} -1"]}), "50% & TABLES")])
    assert r"\textbackslash{}input\{x\} $-$1" in latex and r"{50\% \& TABLES}" in latex


@pytest.mark.parametrize(
    "cell", [str(Interval(-1.9, -4.6, 0.6)), "-4.6 to 0.6", "-1.9 (-4.6 to -0.6)", "a-b", -1.5]
)
def test_csv_leaves_intervals_alone(cell):
    assert tables.csv_text(pd.DataFrame([[cell]])).splitlines()[1] == f"0,{cell}"


@pytest.mark.parametrize("cell", ["=1+1", " @SUM(A1)", "-1+cmd|'x'!A1", "-1 to 2+A1", "+A1 to 2"])
def test_csv_keeps_formulas_text_in_every_place(cell):
    names = pd.Index([cell], name=cell)
    assert tables.csv_text(pd.DataFrame([[cell]], names, names)).count(f"'{cell}") == 5
