# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7 · The verdict
#
# Which of the two papers' claims does the evidence support, and which method should you use? The
# answers come first, and the rest of the page shows how we reached them.
#
# **The papers' own videos are not used here.** A claim that fails below fails on our data, with our
# reading of the method. That limits how far it carries; it does not show that the authors measured
# wrongly. Ours are three [public sets](../data/README.md): wild, of ten everyday textures;
# scenes30; and UCSD Traffic. *Unseen video* tests a method on recordings that it never trained on.

# %% tags=["parameters"]
data = None
groups = None
network = None
seed = 0

# %% tags=["hide-input"]
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd

import dtlib
from dtlib.compare.comparison import interval_cells, p_cells
from dtlib.datasets import choose
from dtlib.learn.protocols import protocols_for, published
from dtlib.plots import plain, say, show_table, use_theme
from dtlib.plots import results as draw
from dtlib.study.claims import CLAIMS, MAIN, ledger, readings
from dtlib.study.disturbances import disturbed
from dtlib.study.evidence import evidence_on
from dtlib.study.walk_tables import plan, walk_methods
from dtlib.study.wavelet_tables import BY_STATISTIC, GAMMA, wavelet_methods

use_theme()
benchmark = partial(dtlib.benchmark, seed=seed, timed=False)
sets = [*dict.fromkeys(table.data for table in reversed(plan(data, groups, seed).values()))]
sets += [] if data else [choose(None, "ucsd_traffic")]
footage = sets[0] if data else choose(None, "wild")
hardest = next(iter(protocols_for(footage)))  # unseen video, if the set allows it
HEADLINE = ["DPS walks", "DT-CWT Gumbel, KL", "LBP-TOP", "LBP-TOP, linear", "TextureClassifier"]

evidence = pd.concat([evidence_on(each, network, seed) for each in sets], ignore_index=True)
verdicts = ledger(evidence)
unseen = benchmark({}, footage, rivals=HEADLINE, protocols=hardest)

# %% [markdown]
# ## The answers

# %% tags=["hide-input"]
word = verdicts.verdict.str.split(":").str[0]
fragile = verdicts.verdict.str.contains(", but ")
unclear = (word == "undecided") & ~fragile
accr = unseen.table.accuracy


def listed(chosen):
    return ", ".join(word.index[chosen]) or "none"


say(
    f"- The table below states each of the {len(word)} claims. "
    f"**Hold:** {listed(word == 'holds')}. **Fail:** {listed(word == 'fails')}.\n"
    f"- **Undecided,** because the verdict changes with the distance or the scaling: "
    f"{listed(fragile)}. "
    + f"Because the evidence cannot tell: {listed(unclear)}."
    * bool(unclear.any())
    + "\n"
    f"- On {footage.name} under *{hardest}*, paper A's method scores {accr[HEADLINE[0]]:.0f}% and "
    f"paper B's {accr[HEADLINE[1]]:.0f}%. LBP-TOP with a linear classifier scores "
    f"{accr[HEADLINE[3]]:.0f}%, and dtlib's `TextureClassifier` {accr[HEADLINE[4]]:.0f}%. "
    "Neither paper claims to handle unseen recordings, and `TextureClassifier` was designed for "
    "them, on wild, where it also sees colour."
    + "\n- **These clips are generated**, and say nothing about real video."
    * footage.generated
)
caption = (
    "The claims of paper A (walks) and paper B (wavelets). A set is for or against a claim if its "
    "whole 95% interval is, and has a dash if it cannot tell."
)
quoted = network is None and "A6" in evidence.claim.values
caption += " A6 is quoted from one earlier run, with microsoft/resnet-50." * quoted
show_table(verdicts, "ledger", caption, sets, seed)

# %% [markdown]
# ## What we never saw
#
# We have the text of both papers. We never saw their tables or their figures, nor any of paper B's
# mathematics: its block and tile sizes, its chi-square formula and its KL equations are printed,
# but our copy lost them. We could not confirm their section numbers, so we cite a claim by the
# figure or table that the text discusses. We saw no rival's paper in full, so a "-style" rival is
# our reconstruction, and the original may be better. Our network is frozen, where the one that
# paper A cites is fine-tuned.
#
# ## How a claim is judged
#
# Each claim has a *yardstick*: a quantity, and a bar that it must clear. Leads are in points of
# accuracy under the paper's own protocol (ten folds for A, leave one out for B), or under a set's
# official splits. Each rival is compared alone.
#
# 1. **A set is for a claim** if the whole 95% interval clears the bar, and against it if the whole
#    interval falls short. Intervals resample whole recordings; for Traffic, whole hours. They are
#    not widened for the number of claims or sets.
# 2. **A claim holds** if some set is for it and none is against it, and fails if it is the reverse.
#    With several parts, all must hold, and one can fail it. One set is thus enough, and the
#    first table's columns show how many a verdict rests on.
# 3. **Our own choices must not matter.** We judge again with the city-block distance, with scaled
#    features and with another seed; B1 with other bins, another measure of fit and larger blocks;
#    and B5b with another kind of noise. If the verdict changes, the claim is undecided.
#
# We fixed the yardsticks and this rule before we ran them on wild, though we already knew one
# run's figures there for A1, A2, A4, A5, B2 and B3. We had seen results on the other two sets. The
# bars that are not zero are ours, and B6's yardstick replaced a stricter one that
# [03_dual_tree_wavelets](03_dual_tree_wavelets.ipynb) shows.

# %% tags=["hide-input"]
yardsticks = pd.DataFrame(
    [(c.yardstick, f"{'below' if c.below else 'above'} {c.bar:g}") for c in CLAIMS.values()],
    list(CLAIMS),
    ["yardstick", "must be"],
)
show_table(yardsticks, "yardsticks", "What each claim must show.")

# %% [markdown]
# ## Each claim on each set
#
# Each line is a 95% interval, and the shade is where the claim needs it. The units are those of
# the yardstick. A7 is one timing per set.

# %% tags=["hide-input"]
figure, axes = plt.subplots(4, 4, figsize=(9.6, 9.2), sharey=True)
for ax, (key, claim) in zip(axes.flat, CLAIMS.items(), strict=True):
    own = evidence[(evidence.claim == key) & (evidence.reading == MAIN)]
    draw.claim_forest(ax, own, [each.name for each in sets], claim.bar, claim.below)
    ax.set_title(f"{key}: {word[key]}\n{claim.title}", fontsize="medium")
figure.suptitle("The sixteen claims, with our main choice of distance and scaling")
plt.show()

numbers = evidence.assign(span=interval_cells(evidence, "value")).query(
    "claim != 'A7'"
)  # timings vary
numbers = numbers.pivot(index=["claim", "part", "reading"], columns="set", values="span")
numbers = numbers.rename_axis(columns=None)
caption = (
    "Every measurement, in the units of its claim's yardstick, with its 95% interval. "
    "The reading 'main' is our own choice, and each other one changes what it names."
)
show_table(numbers, "evidence", caption + " A6 is quoted." * quoted, sets, seed, folded=True)

# %% [markdown]
# ## Why some claims stay undecided
#
# *Undecided* does not mean half true. There are two causes, and the table shows which applies.
#
# - **The verdict changes along the row.** The claim then rests on a detail of the classifier. Paper
#   A's text names no distance or scaling, and our copy of paper B does not show how it scales its
#   features. To pick one reading would be to pick the verdict.
# - **No set can tell.** The gap is too small for these videos to show.
#
# In B3 and B4, the main reading is paper B's own KL divergence. Under *distance*, the Gumbel's
# features are unscaled while energy's are standardised, which favours energy. Under *scaling*, both
# are standardised. B5b joins noise and passing changes, so it stays undecided even where medians
# clearly win under one kind of noise: the section on B5 shows each apart.

# %% tags=["hide-input"]
open_claims = {key: readings(evidence, key) for key in word.index[word == "undecided"]}
caption = "The verdict on each undecided claim: with our main choices, and as one of them changes."
show_table(pd.DataFrame(open_claims).T, "undecided", caption, sets, seed)

# %% [markdown]
# ### Minima, medians and maxima (B5)
#
# Paper B takes each block's median, and rejects its minimum and its maximum. We fit the same model
# to all three, train on clean clips, and test on one fold that is clean or disturbed. *Noise* is
# Gaussian, of five grey levels; *specks* turn one voxel in 2,000 white; a *flash* doubles the
# brightness of one frame. A median should resist a few large outliers, such as specks. It has no
# such advantage where a whole block changes, as under Gaussian noise. A column in which all three
# are far below their clean scores says little about which is steadier. In grey levels, the median
# does move less than the maximum: see [04_gumbel_model](04_gumbel_model.ipynb).

# %%
shaken, tests = disturbed(sets[0], seed)
blocks = benchmark(BY_STATISTIC, shaken, rivals=[], protocols=tests.values()).percents[shaken.name]

# %% tags=["hide-input"]
show_table(blocks, "block_statistics", "1-NN accuracy with KL, in percent.", sets[0], seed)
lead = blocks.loc["median"] - blocks.loc["maximum"]
say(
    f"Medians lead maxima by {lead.specks:+z.0f} points under specks, by {lead.noise:+z.0f} under "
    f"Gaussian noise, and by {lead.flash:+z.0f} under a flash."
)

# %% [markdown]
# ### Does a better fit classify better? (B1)
#
# B1 asks whether the paper's one example carries over to other subbands, and does not contradict
# that example. It sets the three laws against each other on the same medians. The paper's Fig. 2
# may instead set the Gumbel on medians against the others on raw magnitudes;
# [04_gumbel_model](04_gumbel_model.ipynb) shows that reading too. Here we go one step beyond the
# paper. We fit a gamma law to the same medians, and compare clips by its own closed-form KL.

# %%
laws = {"gamma": GAMMA, "Gumbel": wavelet_methods()["DT-CWT Gumbel, KL"]}
contests = [benchmark(laws, each, rivals=[], protocols=published(each, "B")) for each in sets]

# %% tags=["hide-input"]
leads = pd.concat(each.leads("gamma") for each in contests).set_index("data")
gamma = pd.concat([each.percents for each in contests], axis=1).T.droplevel(1)
gamma = gamma.assign(lead=interval_cells(leads, "lead"), p=p_cells(leads))
caption = "1-NN with each law's KL, in percent, and the gamma's lead with its 95% interval."
show_table(gamma, "gamma", caption, sets, seed)
better, worse = (", ".join(leads.query(f"p < 0.05 and lead {side} 0").index) for side in "><")
say(
    f"The gamma signature is significantly better on {better or 'no set'}, "
    f"and significantly worse on {worse or 'no set'}."
)

# %% [markdown]
# ## Every method on the same splits
#
# The papers' protocols leave other clips of the test video in the training set, so a method can
# succeed by recognising the recording. *Unseen video* holds whole recordings out; for Traffic's one
# camera, whole hours. It asks for a video's category, and its score is the mean of the classes'
# accuracies. *Unseen place* holds out one part of the frame, and *k-fold* a tenth of the clips. In
# scenes30 those two ask for the scene, not the category. [05_walk_tables](05_walk_tables.ipynb) and
# [06_wavelet_tables](06_wavelet_tables.ipynb) describe the rows.

# %%
methods = walk_methods(network=network) | wavelet_methods()
everyone = benchmark(methods, sets, rivals=[])

# %% tags=["hide-input"]
caption = "Every method, in percent. Only unseen video keeps recordings on one side of a split."
show_table(everyone.percents, "all_methods", caption, sets, seed)

first = [contest for contest in everyone.contests if contest.data is sets[0]][-1].table
first = first[~first.index.str.endswith(("scaled", "city-block"))]
figure, ax = plt.subplots(figsize=(8, 3.8))
draw.against_size(ax, first.accuracy, first.features)
ax.set_title(plain(f"{sets[0].name}, {first.protocol.iloc[0]}"))
figure.legend(loc="outside right center")
figure.suptitle("Accuracy against the number of features")
plt.show()
theirs = first[first.index.isin(walk_methods())]
ours = theirs.loc["DPS walks"]
both = theirs.index[(theirs.features < ours.features) & (theirs.accuracy > ours.accuracy)]
say(f"Of paper A's rivals, {', '.join(both) or 'none'} is smaller and better than the walks.")

# %% [markdown]
# Paper A calls the walks "competitive" for their size. It names no margin, so we give no verdict on
# that word, and leave it to this figure. RI-VLBP is drawn at its 16,384 bins, though it can fill
# only 4,176.
#
# ## Which method for new footage?
#
# This table is one call, and your own function can join it:
# `dtlib.benchmark({"mine": my_function}, "wild")`. [09_new_footage](09_new_footage.ipynb) explains
# `TextureClassifier`, and sets it beside pretrained networks. It was designed on wild, so its
# figure there is somewhat optimistic.

# %% tags=["hide-input"]
[(table, caption, _)] = unseen.by_set()
table["lead of TextureClassifier"] = [
    *interval_cells(unseen.leads("TextureClassifier"), "lead"),
    None,
]
show_table(table, "new_footage", f"{caption} {unseen.contests[0].note}".strip(), footage, seed)

# %% [markdown]
# ## On other data
#
# To test the claims on your own folder or CSV list, set `data`, and set `groups` to the column that
# tells which videos share a recording. `network = "microsoft/resnet-50"` measures A6 afresh, and
# needs the `network` extra.
