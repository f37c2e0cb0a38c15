import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jupytext
import pytest
from bs4 import BeautifulSoup

from dtlib.commands import notebooks, report
from tests.plots.test_tables import compiled

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # inside Sphinx
TEXTS = ["=1+1", "<b>", "$x$", "{doc}`index`", "](../a)"]
SCRIPT = rf"""
# %% [markdown]
# # A small notebook
# It has $x^2$ and links to [00_tour](00_tour.ipynb) and [a file](../dtlib/cli.py).

# %% tags=["parameters"]
data = None
seed = 0

# %%
import matplotlib.pyplot as plt
import pandas as pd
from dtlib.datasets import load
from dtlib.plots import say, show_table, use_theme

use_theme()
plt.plot([0, seed])
plt.suptitle(f"It rises to {{seed}}")
plt.show()
say(f"The folder is {{data}}.")

# %%
frame = pd.DataFrame({{"label": {TEXTS}, "score": [0.5, -1.0, seed, 0, 0]}})
show_table(frame, "scores", "A <i> caption.", load("generated_traffic"), seed)
"""
BY_HAND = """
# %% [markdown]
# Scores in 50% of σ:
#
# | Method | Score | Score |
# |---|--:|--:|
# | `=1+1` | **3** | |
#
# | Alone |
# |--:|

# %%
print(6 * 7)
"""
FOLDER = "<u> $y$ {doc} --it's"


def save(script, path):
    content = jupytext.reads(script, "py:percent")
    content.metadata.kernelspec = {"name": "python3", "display_name": "3", "language": "python"}
    jupytext.write(content, path)
    return str(path)


def read(page):
    return BeautifulSoup(page.read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A report that was made twice. The second run replaces one notebook, and another fails."""
    folder = tmp_path_factory.mktemp("report")
    out = folder / "out"
    (out / "_images").mkdir(parents=True)
    (out / "_images" / "mine.png").write_text("mine")
    small = save(SCRIPT, folder / "small [1].ipynb")
    report.run([small, save(BY_HAND, folder / "earlier.ipynb")], {"seed": "3"}, out)
    (folder / "first.txt").write_text(read(out / "small [1].html").article.img["src"])
    broken = save("assert False, 'unlucky'", folder / "broken.ipynb")
    with pytest.raises(ValueError, match="broken failed.*unlucky"):
        report.run([small, broken], {"data": FOLDER, "seed": "7"}, out)
    return out


def test_a_table_is_saved_and_linked_with_its_provenance(site):
    links = {a.text: site / unquote(a["href"]) for a in read(site / "small [1].html").article("a")}
    assert links["CSV"] == site / "tables" / "small [1]" / "scores.csv"
    assert links["CSV"].read_text().splitlines()[1:3] == ["0,'=1+1,0.5", "1,<b>,-1.0"]
    assert r"\toprule" in links["LaTeX"].read_text()
    record = json.loads(links["Provenance"].read_bytes())
    assert record["tables"][0]["seed"] == 7 and "numba" in record["versions"]
    assert record["parameters"] == {"data": FOLDER, "seed": 7}


def test_a_markdown_table_of_numbers_is_saved_too(site, tmp_path):
    saved = site / read(site / "earlier.html").find("a", string="CSV")["href"]
    assert saved.read_text() == "Method,Score,Score\n'=1+1,3,\n"
    latex = saved.with_suffix(".tex").read_text(encoding="utf-8")
    assert r"Scores in 50\% of $\sigma$." in latex
    assert read(site / "manual" / "docs" / "speed.html").find("a", string="LaTeX")
    compiled(latex, tmp_path)


def test_a_page_shows_the_idea_and_folds_the_plumbing(site):
    page = read(site / "small [1].html").article
    assert page.math.msup and page.img["alt"] == "It rises to 7"
    assert page.find("a", href="00_tour.html").text.startswith("A tour")
    [folded] = page("details")
    assert "seed = 7" in folded.text and "plt.plot" in folded.text and "frame" not in folded.text


def test_users_text_stays_text(site):
    page = read(site / "small [1].html").article
    assert [row.td.text for row in page.tbody("tr")] == TEXTS
    assert f"The folder is {FOLDER}." in page.text
    assert not page(["b", "i", "u"]) and len(page("math")) == 1


def test_pages_say_what_is_generated_and_what_was_not_run(site):
    first, small, verdict = (read(site / f"{n}.html") for n in ("index", "small [1]", "07_verdict"))
    assert all("say nothing about real video" in page.text for page in (first, small))
    assert "Not run for this report" in verdict.text and "and not computed again" in first.text
    assert len(first.select('li a[href^="07_verdict.html#"]')) > 10
    assert sorted(path.name for path in (site / "tables").iterdir()) == ["earlier", "small [1]"]


def test_every_link_leads_somewhere_and_nothing_loads_from_the_network(site):
    pages = {path: read(path) for path in site.rglob("*.html")}
    ids = {path: {tag["id"] for tag in page(id=True)} | {""} for path, page in pages.items()}
    assert site / "manual" / "reference.html" in pages
    for path, page in pages.items():
        for tag in page(href=True) + page(src=True):
            url = urlsplit(tag.get("href") or tag["src"])
            if url.scheme or url.netloc:
                assert tag.name == "a", (path, tag)
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.exists() and unquote(url.fragment) in ids.get(target, {""}), (path, tag)
        if path.name != "search.html":
            assert page.select(".prev-page, .next-page") and page.select(".sidebar-search"), path


def test_a_second_run_keeps_other_pages_and_files_but_no_stale_picture(site):
    assert "42" in read(site / "earlier.html").article.text
    assert (site / "_images" / "mine.png").read_text() == "mine"
    assert not (site / (site.parent / "first.txt").read_text()).exists()


@pytest.mark.parametrize("name", ["index.html", "00_tour.html", "tables/00_tour/provenance.json"])
def test_someone_elses_file_is_not_replaced(name, tmp_path):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=f"{Path(name).name} is in the way.*older report"):
        report.run(["tour"], {}, tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]


@pytest.mark.parametrize(
    ("name", "parameters", "sets"),
    [("tour", {}, {"ucsd_traffic"}), ("02", {}, set()), ("05", {"data": "wild"}, {"wild"})],
)
def test_only_the_data_that_a_notebook_needs_is_fetched(name, parameters, sets):
    assert set(report._sets(report._find(name), parameters)) == sets


@pytest.mark.parametrize(
    ("names", "parameters", "cause"),
    [
        (["tour"], {"dta": "x"}, "unknown parameter 'dta'"),
        (["05"], {"seed": "x y"}, "seed needs a value like 0"),
        (["detour"], {}, "no notebook 'detour'"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(names, parameters, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        report.run(names, parameters, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_copying_notebooks_out_keeps_an_edited_one(tmp_path):
    (tmp_path / "00_tour.ipynb").write_text("mine")
    notebooks.run(tmp_path)
    assert (tmp_path / "00_tour.ipynb").read_text() == "mine"
    assert len(list(tmp_path.glob("*.ipynb"))) == len(list(notebooks.NOTEBOOKS.glob("*.ipynb"))) > 1
