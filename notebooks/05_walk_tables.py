# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5 · Paper A's tables, rebuilt
#
# How well do DPS walks recognise a texture, and how do they stand beside other descriptors? Ribas
# and Bruno ([ICIAP 2019](https://doi.org/10.1007/978-3-030-30642-7_8)) answer with one figure and
# four tables. This notebook rebuilds all five. [02_dps_walks](02_dps_walks.ipynb) explains the
# signature itself.
#
# The paper copies its rivals' accuracies from other papers. Here every row is computed, on the
# same clips and the same splits. We do not have the paper's videos, so public ones stand in. With a
# network connection, **`dtlib report 05 -p data ucla`** downloads UCLA and computes Tables 1 to 3
# on the paper's own clips. We could not try that download.

# %% tags=["parameters"]
data = None
groups = None
network = None
seed = 0

# %%
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd

import dtlib
from dtlib.plots import plain, say, show_table, use_theme
from dtlib.plots import results as draw
from dtlib.plots.tables import credit
from dtlib.study import walk_tables
from dtlib.study.probes import growth, walk_seconds
from dtlib.study.walk_tables import walk_methods, walks

use_theme()
benchmark = partial(dtlib.benchmark, rivals=[], timed=False)  # only the rows that we list
plan = walk_tables.plan(data, groups, seed)
sets = [table.data for table in plan.values()]
say(credit(sets))

# %% [markdown]
# ## The protocols
#
# The paper uses three versions of the UCLA set, and DynTex++. Table 1 asks which of 50 *scenes* a
# clip comes from. Table 2 merges the scenes into nine *kinds*, such as fire and sea. One kind holds
# over half of the clips, so Table 3 leaves it out. Table 4 has more and larger classes, and keeps
# five bins per histogram where the others keep three. On other data we keep those roles: scenes,
# their categories (where the set has any), and the categories without the largest. DynTex++
# was cut from a few hundred videos and labelled by category. So is wild_tiles: four cubes of
# 50×50×50 voxels from each of 171 videos.

# %% tags=["hide-input"]
outline = {}
for number, (dataset, protocol, bins) in plan.items():
    used = protocol.labels[[*protocol.splits[0][0], *protocol.splits[0][1]]]
    outline[f"Table {number}"] = dataset.name, len(used), len(set(used)), protocol.name, bins
outline = pd.DataFrame(outline, ["set", "clips", "classes", "protocol", "bins"]).T
show_table(outline, "walk_protocols", "What each table is computed on.", sets, seed)

# %% [markdown]
# ## Fig. 2: which rule, and how many memories?
#
# A walker follows the lightest edge (*min*) or the heaviest (*max*), and avoids the last μ voxels
# that it visited. The signature joins the histograms of several memories. Each point below adds
# one more memory to the set, and classifies by the nearest neighbour. A smaller set is just some
# columns of the full signature, so the walks are run only once.

# %%
RULES = {"min": ["min"], "max": ["max"], "both": ["min", "max"]}
curves = {}
for dataset, protocol, bins in (plan[number] for number in sorted({min(plan), max(plan)})):
    variants = {(mu, name): walks(bins, mu, RULES[name]) for mu in range(9) for name in RULES}
    accuracy = benchmark(variants, dataset, protocols=protocol).percents.squeeze()
    curves[f"{dataset.name}, {protocol.name}"] = accuracy.unstack()[list(RULES)]

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, len(curves), squeeze=False)
for ax, (name, curve) in zip(axes.flat, curves.items(), strict=True):
    draw.curves(ax, curve, "memories 0 to μ", "accuracy (%)")
    ax.set_title(plain(name))
axes[0, 0].legend(title="rule")
gains = " and ".join(f"{curve.both[8] - curve.both[0]:+.1f}" for curve in curves.values())
figure.suptitle(f"With both rules, eight more memories change accuracy by {gains} points")
plt.show()

fig2 = pd.concat(curves, axis=1).rename_axis("memories 0 to")
caption = "Fig. 2 in numbers: 1-NN accuracy in percent."
show_table(fig2, "walk_fig2", caption, sets, seed, folded=True)
for name, curve in curves.items():
    full = curve.loc[8]
    say(
        f"On {name}, with all memories, *min* scores {full['min']:.1f}%, *max* "
        f"{full['max']:.1f}% and both rules {full.both:.1f}%. "
        f"Memories 1 to 3 bring {curve.both[3] - curve.both[0]:+z.1f} points, and 4 to 8 "
        f"another {curve.both[8] - curve.both[3]:+z.1f}."
    )

# %% [markdown]
# On its own sets, the paper finds that *max* beats *min*, that both beat either, and that the
# curves level off after memory 3. A gap of a point may be chance: [07_verdict](07_verdict.ipynb)
# puts an interval on each.
#
# ## The rivals
#
# | Method | What it measures |
# |---|---|
# | CNDT-style | Mean degrees of the voxel graph, as edges below 16 thresholds are removed |
# | DPSW-TOP-style | The same walks, but confined to slices in the planes XY, XT and YT |
# | LBP-TOP | Local binary patterns in those planes: which of 8 neighbours are as bright or more |
# | VLBP | Volume local binary patterns: the same for 14 neighbours in three frames, as one code |
# | RI-VLBP | Rotation-invariant VLBP: codes that differ by a quarter turn are merged |
# | CVLBP-style | RI-VLBP, with the sizes of the differences and the voxel's own brightness |
# | DT-CNN-style | A frozen image network on the middle slice of each plane (only with `network`) |
#
# *-style* marks our reconstruction of a method whose published parameters we could not confirm.
# Ours are in the docstrings of `dtlib.rivals`, and the authors' own versions may score differently.
# DPSW-TOP-style keeps as many bins as the walks. RI-VLBP can fill only 4,176 of its bins.
#
# The classifier is the nearest neighbour (1-NN). The paper's text names no distance, and no
# scaling. Scaling matters, since the first bins are far larger than the last, so each graph method
# appears twice: raw, and *scaled* to unit variance on the training clips of each split.
#
# Each table is one call of `dtlib.benchmark`. To put a function of your own among its rows, pass
# `walk_methods(bins) | {"mine": my_function}`.

# %%
results = {
    number: benchmark(walk_methods(bins, network), dataset, protocols=protocol)
    for number, (dataset, protocol, bins) in plan.items()
}


# %% tags=["hide-input"]
def show(number):
    if number not in plan:
        return say(f"Table {number} needs another of the paper's sets.")
    (dataset, protocol, _), source = plan[number], walk_tables.SETS[number]
    table = results[number].table[["classifier", "features", "accuracy", "s.d."]]
    quoted = pd.Series(walk_tables.QUOTED[number], name=f"paper (quoted, {source})")
    caption = (
        f"Table {number}: accuracy in percent, and its standard deviation between splits; "
        f"{protocol.name}. The last column is quoted from the paper's text, for the original "
        "methods and not our -style versions"
        + ("." if dataset.name == source else ", and is on other data: compare only the order.")
    )
    whole = pd.concat([table, quoted], axis=1).rename_axis(None)
    show_table(whole, f"walk_table{number}", caption, dataset, seed, decimals=2)
    accuracy = table.accuracy.round(6)
    raw, scaled = accuracy[["DPS walks", "DPS walks, scaled"]]
    rivals = accuracy.drop(["DPS walks", "DPS walks, scaled"])
    say(
        f"The walks score {raw:.2f}%, and scaling moves that by {scaled - raw:+z.2f} points. "
        f"Unscaled, they trail {(rivals > raw).sum()} of the {len(rivals)} rival rows. The best "
        f"rival scores {rivals.max():.2f}%: {'; '.join(rivals.index[rivals == rivals.max()])}."
    )


# %% [markdown]
# ## Table 1: which scene is this?
#
# Every test clip has siblings from the same recording in the training set. This is the easiest
# question, and a method can answer it from the lighting or the camera as well as from the motion.

# %%
show(1)

# %% [markdown]
# ## Tables 2 and 3: which kind of texture is this?
#
# Half of each class is drawn for training, 20 times over. The halves are drawn by clip, as in the
# paper, so one recording is still on both sides: recognising the scene is enough to name its kind.

# %%
show(2)

# %%
show(3)

# %% [markdown]
# ## Table 4: ten folds and five bins
#
# In wild_tiles a class holds many different videos, and a clip's siblings come from other parts of
# the frame. The scores are far from their ceiling, so this table tells the methods apart.

# %%
show(4)

# %% [markdown]
# ## Time against N
#
# One walk starts at each of the N voxels, and only short walks are counted, so each stops within
# 20 steps. Time should therefore be proportional to N: a slope of 1 on logarithmic axes. These
# timings belong to the machine that ran the notebook.

# %% tags=["nbval-ignore-output", "hide-input"]
seconds = walk_seconds(sets[0].clips[0], laps=3)
figure, ax = plt.subplots(figsize=(6, 3.4))
draw.time_against_size(ax, seconds)
each = 1e6 * seconds.iloc[-1] / seconds.index[-1]
figure.suptitle(f"Time grows as N to the power {growth(seconds):.2f}, at {each:.2f} µs per voxel")
plt.show()

# %% [markdown]
# ## What these tables cannot say
#
# No protocol here holds a whole recording out. They measure how well a descriptor recognises video
# that it has partly seen. [07_verdict](07_verdict.ipynb) asks the harder question, and judges each
# of the paper's claims.
#
# ## On other data
#
# | `data` | What runs |
# |---|---|
# | `None` | The paper's protocols on scenes30 (Tables 1–3) and on tiles of wild (Fig. 2, Table 4) |
# | `"ucla"` | Tables 1–3 on UCLA, which is downloaded if need be |
# | `"paper"` | The tables of whichever of UCLA and DynTex++ are on this machine |
# | another set, or your folder or CSV list | All four protocols on it |
#
# `groups` names the column of your list that tells which videos share a recording. `network =
# "microsoft/resnet-50"` adds a pretrained network's row, and needs the `network` extra.
