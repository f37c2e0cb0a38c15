# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 6 · Paper B's tables, rebuilt
#
# Qiao et al. ([2013](https://doi.org/10.1155/2013/762472)) change two things in the usual wavelet
# recipe. They replace the ordinary transform (DWT) with the dual tree (DT-CWT), and each subband's
# energy with a Gumbel model of its block medians. Which change earns the accuracy? Their five
# tables cross the two choices, and this notebook rebuilds them.
# [03_dual_tree_wavelets](03_dual_tree_wavelets.ipynb) and [04_gumbel_model](04_gumbel_model.ipynb)
# explain the parts.
#
# The paper's thirty videos cannot be identified, so thirty public ones, scenes30, take their place.
# Most methods are near 100% there, so tiles of wild, a harder set of 171 videos in ten categories,
# stand beside them. Our copy of the paper lacks its tables. What its text gives is **the order of
# the rows**, which we quote beside ours. Set `data` to your own folder or CSV list to run
# everything on it, and `groups` to the column that tells which videos share a recording.

# %% tags=["parameters"]
data = None
groups = None
real_frames = False
seed = 0

# %%
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd

import dtlib
from dtlib import Nearest, datasets
from dtlib.learn.classifiers import GaussianSVM
from dtlib.learn.protocols import leave_one_out, random_halves
from dtlib.plots import plain, say, show_table, use_theme
from dtlib.plots import results as draw
from dtlib.plots.tables import credit
from dtlib.study.wavelet_tables import DEPTHS, effects, quoted_order, tilings, wavelet_methods

use_theme()
benchmark = partial(dtlib.benchmark, rivals=[], timed=False)  # only the rows that we list
tiles = tilings(data, groups)
harder = [] if data else [datasets.choose(None, "wild_tiles")]
sets = [tiles[64], *harder]
say(credit(sets))

# %% [markdown]
# ## Fig. 4: the scenes
#
# In the paper each video is one class, cut into five clips of 32 frames. Its three sets hold 150,
# 600 and 2,400 samples.
#
# > **Ours, for a gap in our copy.** The paper prints its samples' sizes in pixels. We reach the
# > same counts by tiling a 128×128 picture at 128, 64 and 32 pixels. A smaller tile gives more
# > samples, but each sees less.

# %% tags=["hide-input"]
shown = largest = tiles[max(tiles)]
if not (real_frames or data or largest.generated):
    shown = datasets.load("generated", tile=128)
    say(
        "This sheet shows generated scenes, because the real frames are not ours to redistribute. "
        "The tables use the real ones, and `real_frames = True` shows them."
    )
kind = "generated" if shown.generated else "filmed"
draw.sheet(shown).suptitle(f"One frame of each of {len(set(shown.labels))} {kind} classes")
plt.show()

# %% [markdown]
# ## Table 1: leave one out
#
# Each sample in turn takes the class of its nearest neighbour among all the others. The score is
# ACCR, the mean of the classes' accuracies.
#
# - The **DT-CWT** has 28 subbands per level. The **DWT**, on Daubechies' four-tap filters, has 7.
# - **Energy-style** is each subband's variance and entropy, by our formulas, since our copy lacks
#   the paper's. The two have different units, so they are standardised on the training set.
# - **Gumbel** is each subband's location and scale, compared by city-block distance or by the
#   Kullback–Leibler divergence (KL).
#
# Each column is one call of `dtlib.benchmark`. To put a function of your own among the rows, pass
# `wavelet_methods() | {"mine": my_function}`.

# %%
one_out = {
    f"{each.name} ({len(each.clips):,} samples)": benchmark(
        wavelet_methods(levels=2), each, protocols=leave_one_out(each.labels)
    ).table
    for each in [*tiles.values(), *harder]
}


# %% tags=["hide-input"]
def show(number, caption, tables, spread=False):
    """Tables of `benchmark` side by side, with the order that the paper reports."""
    columns = ["accuracy", "s.d."] if spread else "accuracy"
    table = pd.concat({name: each[columns] for name, each in tables.items()}, axis=1)
    table = table.rename(columns={"accuracy": "ACCR"}).rename_axis(None)
    order = "paper's order" if table.columns.nlevels == 1 else ("paper's", "order")
    table[order] = table.index.map(quoted_order)
    caption = f"Table {number}: {caption} "
    caption += "The last column is the order that the paper's text implies, on other data."
    show_table(table, f"wavelet_table{number}", caption, sets, seed)


def summarise(tables):
    """What each of the paper's two changes is worth, averaged over the other change."""
    lines = []
    for name, table in tables.items():
        dual, model = effects(table.accuracy.rename(lambda row: row.removesuffix(", KL")))
        lines.append(
            f"- On {name}: the dual tree is worth {dual:+z.1f} points against the DWT, "
            f"and the Gumbel model {model:+z.1f} against energy."
        )
    say("\n".join(lines))


show(1, "leave-one-out ACCR in percent, by set; 1-NN, two levels.", one_out)
summarise(one_out)

# %% [markdown]
# ## Tables 2 and 3: random splits
#
# Now only part of each class is for training. The paper says "some" samples; we take a random half,
# five times over, and give the standard deviation (s.d.) between those. Table 2 keeps the nearest
# neighbour. Table 3 uses a support vector machine (SVM) with a Gaussian kernel, on the same splits.
#
# The SVM sees the logarithms of the features, standardised, because subbands' sizes span orders of
# magnitude. Its kernel width and penalty are chosen from a small grid by two-fold validation
# *inside each training half*: the test half has no say. It has no use for a distance, so the two
# Gumbel rows become one.

# %%
nearest, svm = {}, {}
for each in sets:
    halves = random_halves(each.labels, repeats=5, seed=seed, balanced=True)
    for levels in DEPTHS:
        rows = wavelet_methods(levels)
        nearest[each.name, levels] = benchmark(rows, each, protocols=halves).table
        rows = {name.split(",")[0]: rows[name]._replace(classifier=GaussianSVM()) for name in rows}
        svm[each.name, levels] = benchmark(rows, each, protocols=halves).table

# %% tags=["hide-input"]
CLASSIFIERS = {"1-NN": nearest, "Gaussian SVM": svm}
for number, (name, found) in enumerate(CLASSIFIERS.items(), 2):
    two_levels = {each.name: found[each.name, 2] for each in sets}
    show(number, f"{name} with two levels, in percent; {halves.name}.", two_levels, spread=True)
    summarise(two_levels)

# %% [markdown]
# ## Tables 4 and 5: the number of levels
#
# Each further level sees structure twice as large and twice as slow, but has an eighth of the
# coefficients to estimate it from. A clip of 32 frames has only two blocks along time at level 3,
# so we stop there. The paper reports that Gumbel beats energy at every number of levels.

# %% tags=["hide-input"]
figure, axes = plt.subplots(len(sets), 2, sharey="row", squeeze=False)
figure.set_size_inches(9, 1.2 + 2.6 * len(sets))
leads = []
for column, (number, (name, found)) in zip(axes.T, enumerate(CLASSIFIERS.items(), 4), strict=True):
    show(number, f"{name}, ACCR in percent by set and number of levels; {halves.name}.", found)
    for ax, each in zip(column, sets, strict=True):
        accr = pd.DataFrame([found[each.name, n].accuracy for n in DEPTHS], DEPTHS).round(6)
        leads += list(accr.iloc[:, -1] > accr["DT-CWT energy-style"])
        draw.wavelet_curves(ax, accr, legend=each is sets[-1])
        ax.set_title(plain(f"{each.name}, {name}"))
figure.suptitle(
    f"On the dual tree, Gumbel with KL or SVM beats energy in {sum(leads)} of {len(leads)} cases"
)
plt.show()

# %% [markdown]
# ## How much our own choices matter
#
# The paper prints its block size and its KL equations, but our copy lost them, and we did not find
# its number of neighbours, k. Our defaults (2×2×2, KL from the query to the training sample, k = 1)
# were fixed beforehand. The table changes one at a time. It shows how much they matter, and is not
# a way to pick them: the best row of a table of test scores is an optimistic estimate.
#
# A block of 1×1×1 takes no median at all. KL(query ‖ sample) is large when the query has values
# that the sample's law finds unlikely, and the Gumbel's left tail is so thin that one quiet subband
# can outweigh all the others. The reverse direction puts that penalty on the other side.

# %%
default = wavelet_methods()["DT-CWT Gumbel, KL"]
variants = {
    "our defaults": default,
    "block 1×1×1": (partial(dtlib.gumbel_signature, block=(1, 1, 1)), Nearest("KL")),
    "block 4×4×4": (partial(dtlib.gumbel_signature, block=(4, 4, 4)), Nearest("KL")),
    "k = 3": default._replace(classifier=Nearest("KL", k=3)),
    "k = 9": default._replace(classifier=Nearest("KL", k=9)),
    "KL(sample ‖ query)": default._replace(classifier=Nearest("reverse KL")),
    "the sum of both KLs": default._replace(classifier=Nearest("symmetric KL")),
}
choices = benchmark(variants, sets[-1], protocols=leave_one_out(sets[-1].labels)).table

# %% tags=["hide-input"]
moves = (choices.accuracy - choices.accuracy.iloc[0]).round(6)
table = pd.DataFrame({"ACCR": choices.accuracy, "change": moves}).rename_axis(None)
caption = "DT-CWT Gumbel with two levels: leave-one-out ACCR in percent, as one choice changes."
show_table(table, "wavelet_choices", caption, sets[-1])
say(f"Our choices move the score by {moves.min():+z.1f} to {moves.max():+z.1f} points.")

# %% [markdown]
# All five tables put tiles of one video on both sides of a split, and give no measure of chance
# beyond a spread. [07_verdict](07_verdict.ipynb) holds whole videos out, adds the other rivals, and
# judges each of the paper's claims with an interval.
