"""What must hold of the committed notebooks, besides the outputs that nbval compares."""

import re
from io import StringIO
from pathlib import Path

import jupytext
import pandas as pd
import papermill
import pytest

from dtlib.commands.pages import tables

FOLDER = Path(__file__).parents[1] / "notebooks"


@pytest.fixture(params=sorted({path.stem for path in FOLDER.glob("0*")}))
def path(request):
    return FOLDER / f"{request.param}.ipynb"


def cells(path):
    return [(c.cell_type, c.source, c.metadata.get("tags", [])) for c in jupytext.read(path).cells]


def test_the_pair_is_the_same_notebook(path):
    assert cells(path) == cells(path.with_suffix(".py"))


def test_it_was_run_once_from_top_to_bottom(path):
    code = [cell for cell in jupytext.read(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_it_is_small_enough_for_github(path):
    assert path.stat().st_size < 2_000_000


def test_it_has_one_parameters_cell_and_commits_no_real_frames(path):
    [parameters] = [source for _, source, tags in cells(path) if "parameters" in tags]
    real = any("choose(" in source for _, source, _ in cells(path))  # its default data is filmed
    assert not real or "real_frames = True" not in parameters


def test_links_to_other_notebooks_lead_somewhere(path):
    links = re.findall(r"\]\((?!http)([^)#]+)", path.with_suffix(".py").read_text(encoding="utf-8"))
    assert [link for link in links if link.endswith("nb") and not (FOLDER / link).exists()] == []


def test_folded_answers_are_markdown(path):
    """Without a blank line after the summary, the first paragraph would show as raw markup."""
    assert not [text for _, text, _ in cells(path) if re.search(r"</summary>(?!\n\n)", text)]


def test_the_tour_can_name_the_classes_of_a_set_whose_labels_are_its_recordings():
    tour = papermill.execute_notebook(FOLDER / "00_tour.ipynb", None, {"data": "generated"})
    table = pd.read_csv(StringIO(tables(tour)["accuracy"].metadata.dtlib_table.csv), index_col=0)
    walks, gumbel, chance = table["accuracy (%)"]
    assert min(walks, gumbel) > 2 * chance
