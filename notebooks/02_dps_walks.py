# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2 · Walks that describe a texture
#
# **Drop a walker on a video. It always takes the easiest step, but never to a place it has just
# been. Sooner or later it goes round in circles. What does the time until then say about the
# video?**
#
# Enough to recognise it, says paper A
# ([Ribas and Bruno, 2019](https://doi.org/10.1007/978-3-030-30642-7_8)). Its walkers are
# **deterministic** (they throw no dice) and **partially self-avoiding** (they shun their recent
# past, but not all of it): DPS walks for short. They travel on the two graphs of
# [lesson 1](01_video_graphs.ipynb). We will follow one by hand, then release one from every voxel
# and boil their fates down to 180 numbers.

# %% tags=["parameters"]
video = None  # a video file to study instead of the generated clip
seed = 0

# %%
from collections import Counter
from functools import partial
from itertools import product
from timeit import repeat

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from scipy.ndimage import gaussian_filter

import dtlib
from dtlib.plots import animate, say, show_table, use_theme
from dtlib.plots import walks as draw
from dtlib.video import generate
from dtlib.video.levels import grey_levels

use_theme()
rng = np.random.default_rng(seed)

clips = {name: generate(name, seed=seed) for name in ["waves", "flames", "foliage"]}
if video is not None:
    clips = {"your video": dtlib.read_video(video, frames=32, side=64)[:, :64, :64], **clips}
name, clip = next(iter(clips.items()))
origin = "The named textures are generated."
say(f"The examples use {', '.join(clips)}. {origin} These walkers cross one frame of {name}.")

figure, axes = plt.subplots(1, 2, figsize=(8.5, 5))
patch = clip[:1, :24, :24]
for ax, rule, manner in zip(axes, ["min", "max"], ["least", "greatest"], strict=True):
    ax.imshow(patch[0])
    for y, x in product(range(4, 24, 8), repeat=2):
        draw.trail(ax, dtlib.trace_walk(patch, (0, y, x), "spatial", rule, memory=3))
    ax.set(title=f"always the {manner} change of grey", xlabel="x", ylabel="y")
figure.suptitle("Some walkers follow contours and some cross them, until a loop traps them")
draw.walk_legend(figure)
plt.show()

# %% [markdown]
# ## One walk, by hand
#
# A walk needs a start, a graph and two settings.
#
# - The **rule**. Under *min* the walker takes the lightest edge that it may, which is the least
#   change in grey level. Under *max* it takes the heaviest.
# - The **memory** $\mu$. The walker may not step onto any of the last $\mu$ vertices it visited.
#
# > **Ours.** The vertex that the walker stands on counts as one of the $\mu$. So $\mu = 1$ lets
# > it step straight back, and $\mu = 2$ is the first memory that forbids that. No edge leads from
# > a vertex to itself, so $\mu = 0$ walks exactly as $\mu = 1$.
#
# Take one 4×4 frame, the spatial graph, rule *min* and $\mu = 3$, and start on the 66 at the top
# left. Try a few steps yourself before you read on.

# %%
tiny = np.array([[[66, 70, 15, 7], [18, 56, 17, 46], [89, 85, 54, 41], [47, 11, 98, 55]]])
example = dtlib.trace_walk(tiny, (0, 0, 0), graph="spatial", rule="min", memory=3)

# %%
film = draw.walk_film(tiny[0], example, memory=3, steps=10)
animate(
    film, fps=1, description="The walker steps from 66 to 70 and 56, and then circles four cells"
)

# %%
figure, axes = plt.subplots(2, 4, figsize=(9, 5.2), sharex=True, sharey=True)
for ax, step in zip(axes.flat, [0, 1, 2, 3, 5, 6, 7, 9], strict=True):
    draw.walk_so_far(ax, tiny[0], example, memory=3, steps=step)
    ax.label_outer()
figure.suptitle("At step 9 the walker has the memory it had at step 5, so it must repeat itself")
draw.walk_legend(figure, memory=True)
plt.show()

# %% [markdown]
# | Step | Memory (it stands on the last) | Nearest grey level that is free | Note |
# |:-:|:--|:--|:--|
# | 0 | 66 | 70 | |
# | 1 | 66, 70 | 56 | 66 is nearer, but remembered |
# | 2 | 66, 70, 56 | 54 | |
# | 3 | 70, 56, 54 | 55 | |
# | 4 | 56, 54, 55 | 41 | 54 is remembered |
# | 5 | **54, 55, 41** | 46 | |
# | 6 | 55, 41, 46 | 54 | 54 has just been forgotten |
# | 7 | 41, 46, 54 | 55 | |
# | 8 | 46, 54, 55 | 41 | |
# | 9 | **54, 55, 41** | 46 | as at step 5 |
#
# The route is 66, 70, 56 and then 54, 55, 41, 46 for ever. The loop is the **attractor**, and the
# number of steps in one lap is the **period**, here $\rho = 4$. The number of steps that lead to it
# is the **transient**, here $\tau = 3$. A walker cannot return to a vertex that it still remembers,
# so always $\rho \ge \mu + 1$. (A long lap may pass through one vertex more than once.)
#
# Why wait until step 9, when the walker was back on 54 at step 7? Because the next step depends on
# the whole memory. A walker can return to a vertex with a different past, find another door open
# and leave by it. Only a repeated **memory** proves a loop.
#
# > **Ours.** A walk ends when its last $m = \max(\mu, 1)$ vertices, in order, have occurred
# > before. If they first occurred at places $\tau, \dots, \tau + m - 1$ of the path (counting from
# > 0) and recur $\rho$ places later, the transient is $\tau$ and the period is $\rho$.
#
# ## Dead ends and ties
#
# Two things can happen that we did not find in the paper's text.
#
# > **Ours.** If every neighbour is remembered, the walk stops at a **dead end**. It has no
# > attractor, and we write $\rho = 0$. If several free edges **tie** for lightest (or heaviest),
# > the first in $(dt, dy, dx)$ order wins, under both rules: the earlier frame, then the higher
# > row, then the column further left.

# %%
flat = np.full((1, 4, 4), 50)
cases = [
    ("μ = 3", tiny, (0, 0, 0), 3),
    ("μ = 4", tiny, (0, 0, 0), 4),
    ("all ties", flat, (0, 3, 2), 2),
]

figure, axes = plt.subplots(1, 3, figsize=(9, 3.9))
for ax, (label, frame, start, memory) in zip(axes, cases, strict=True):
    traced = dtlib.trace_walk(frame, start, memory=memory)
    steps = len(traced.path) if traced.period else traced.transient - 1
    draw.walk_so_far(ax, frame[0], traced, memory, steps)
    ax.set_title(f"{label}: {draw.outcome(traced)}")
figure.suptitle("One more vertex of memory can change a walk's fate; ties pull it up and left")
draw.walk_legend(figure, memory=True)
plt.show()

# %% [markdown]
# With $\mu = 4$ our walker still remembers 54 when it stands on 46. It turns off to 17, 15 and 7,
# and walls itself into the corner. On the flat frame ($\mu = 2$) every choice is a tie, and the
# walk shows nothing but our tie rule. It also shows why a repeated vertex proves nothing: the
# walker leaves $(y, x) = (0, 1)$ to the right on its first visit, and to the left ever after.
#
# ## The walk in Python
#
# Walkers only *compare* weights, so we can drop the division by 255 of eq. 3. Python's `min` and
# `max` both return the first of equals, which is our tie rule for free.

# %%
cube = [step for step in product([-1, 0, 1], repeat=3) if step != (0, 0, 0)]
STEPS = {"spatial": [s for s in cube if s[0] == 0], "temporal": [s for s in cube if s[0] != 0]}
RULES = {"min": min, "max": max}


def walk(grey, start, graph, rule, memory, cap=np.inf):
    """(transient, period) of one walk, or period 0 at a dead end. `grey` maps vertex to level."""
    path, seen, m = [start], {}, max(memory, 1)
    while (recent := tuple(path[-m:])) not in seen:
        seen[recent] = len(path) - m  # the place in the path where this memory begins
        t, y, x = here = path[-1]
        near = [(t + dt, y + dy, x + dx) for dt, dy, dx in STEPS[graph]]
        free = [vertex for vertex in near if vertex in grey and vertex not in recent]
        if not free or len(path) > cap:  # a cap on the steps will be useful later
            return len(path), 0
        path.append(RULES[rule](free, key=lambda vertex: abs(grey[vertex] - grey[here])))
    return seen[recent], len(path) - m - seen[recent]


def vertices(clip):
    """{(t, y, x): grey level}, in Python numbers so that differences cannot wrap around."""
    return {vertex: clip.item(vertex) for vertex in np.ndindex(clip.shape)}


walk(vertices(tiny), (0, 0, 0), "spatial", "min", memory=3)

# %% [markdown]
# That is the $\tau = 3$, $\rho = 4$ that we found by hand. Now a harder test against `dtlib`: every
# start, graph and rule, on a clip with only four grey levels, so that it is riddled with ties.

# %%
rough = rng.integers(0, 4, (3, 4, 5), dtype=np.uint8)
grey = vertices(rough)
settings = list(product(grey, STEPS, RULES, [0, 1, 2, 5, 8]))
for setting in settings:
    traced = dtlib.trace_walk(rough, *setting)
    assert walk(grey, *setting) == (traced.transient, traced.period)
print(f"dtlib agrees on all {len(settings):,} walks")

# %% [markdown]
# ## Explore
#
# Here is a walk on the temporal graph of the full clip. Every step changes frame, so the panels on
# the right show what the view from the front hides.


# %%
def variety(start):
    """How many different fates the memories and rules give. A dull start ignores most memories."""
    walks = [dtlib.trace_walk(clip, start, "temporal", *way) for way in product(RULES, range(9))]
    return len({(each.transient, each.period) for each in walks})


t, y = len(clip) // 2, clip.shape[1] // 2
start = max(((t, y, x) for x in range(clip.shape[2] // 4, clip.shape[2])), key=variety)
draw.walk_picture(clip, *start, graph="temporal", rule="min", memory=4)

# %% [markdown]
# In JupyterLab, run the next cell to steer the walker yourself. Switch from *min* to *max* and
# watch the grey level turn into a zigzag. Then raise the memory one notch at a time: on the
# temporal graph, which notches never change the walk? Open the table below for the answer. The
# section on the fast kernel gives the reason.

# %% tags=["nbval-ignore-output"]
draw.walk_explorer(clip, start)

# %% tags=["hide-input"]
outcomes = {
    f"rule {rule}": {
        f"μ = {memory}": draw.outcome(dtlib.trace_walk(clip, start, "temporal", rule, memory))
        for memory in range(9)
    }
    for rule in RULES
}
caption = f"The walk from (t, y, x) = {start} in {name}, under each memory. {origin}"
show_table(pd.DataFrame(outcomes), "walk_by_memory", caption, seed=seed, folded=True)

# %% [markdown]
# ## A walker on every vertex
#
# One walk is an anecdote. Start one from each of the clip's $N$ vertices, each on its own, and
# record the share that ends with each transient and period:
#
# $$S_{\mu}(\tau, \rho) = \frac{1}{N} \sum_{i=1}^{N}
#   \begin{cases} 1 & \text{if } \tau_i = \tau \text{ and } \rho_i = \rho \\
#   0 & \text{otherwise} \end{cases} \tag{4}$$
#
# There is one such **joint distribution** for each graph, rule and memory.


# %%
def distribution(clip, graph, rule, memory, cap=np.inf):
    """{(transient, period): share of all walks}, eq. 4."""
    grey = vertices(clip)
    fates = Counter(walk(grey, start, graph, rule, memory, cap) for start in grey)
    return {fate: count / clip.size for fate, count in fates.items()}


expected = dtlib.walk_distribution(rough, "temporal", "max", memory=3)  # [transient, period]
assert distribution(rough, "temporal", "max", 3) == {
    fate: share for fate, share in np.ndenumerate(expected) if share
}

# %% [markdown]
# To learn to read $S$, put our clip between two extremes: pure noise, and a blurred copy of itself.

# %%
contrasts = {
    "white noise": rng.integers(0, 256, clip.shape),
    name: clip,
    f"{name}, blurred": gaussian_filter(grey_levels(clip), 2),
}
joint = {
    (graph, rule, label): dtlib.walk_distribution(each, graph, rule, memory=2)
    for graph, rule in [("spatial", "min"), ("spatial", "max"), ("temporal", "min")]
    for label, each in contrasts.items()
}

figure, axes = plt.subplots(3, 3, figsize=(8, 7.4), sharex=True, sharey=True)
draw.distributions(axes, list(joint.values()))
for ax, (graph, rule, label) in zip(axes.flat, joint, strict=True):
    ax.set(title=label if ax in axes[0] else "", ylabel=f"{graph}, {rule}\ntransient τ")
    ax.label_outer()
figure.suptitle("Rough and smooth textures leave different prints in S(τ, ρ), here at μ = 2")
plt.show()

# %% [markdown]
# White cells hold no walk at all. There is one thing to notice in each row.
#
# - **Top.** Nothing lies left of $\rho = \mu + 1 = 3$. Fine grain traps a *min* walker early, while
#   smooth contours lead it a long way. Such a walker follows the very smallest differences, so even
#   faint sensor noise makes a clip look rough to it.
# - **Middle.** On noise, a *max* walker bounces between bright and dark, which favours even
#   periods.
# - **Bottom.** Odd periods are impossible, because a temporal walker needs as many steps back in
#   time as forwards to come home.
#
#
# ## From the distribution to the signature
#
# A heat map is too large and too sparse to be a feature vector. The paper keeps only the
# **length** of a walk, $l = \tau + \rho$, which sums $S$ along its diagonals:
#
# $$h_\mu(l) = \sum_{\tau + \rho = l,\ \rho > 0} S_\mu(\tau, \rho) \tag{5}$$
#
# No walk is shorter than $\mu + 1$. The features are the first $n$ **bins** from there:
#
# $$\nu_\mu = [\, h_\mu(\mu + 1),\ h_\mu(\mu + 2),\ \dots,\ h_\mu(\mu + n) \,] \tag{6}$$
#
# > **Ours.** Dead ends and longer walks fall in no bin, but still count in $N$: the bins are not
# > rescaled to sum to one. For $\mu = 0$ the bins are $l = 1, \dots, n$, and the first is always
# > empty, as the shortest loop has two vertices.


# %%
def lengths(shares):
    """h(l) of eq. 5, from dtlib's S[transient, period]. Its column 0 holds the dead ends."""
    transient, period = np.indices(shares.shape)
    return np.bincount((transient + period)[:, 1:].ravel(), shares[:, 1:].ravel(), minlength=30)


# %%
figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
for ax, rule in zip(axes, RULES, strict=True):
    for label, marker in zip(contrasts, "os^", strict=True):
        h = lengths(joint["spatial", rule, label])
        ax.plot(h[:21], marker=marker, markersize=4, label=label)
    ax.axvspan(2.5, 7.5, color="0.92", zorder=0, label="the n = 5 bins")
    ax.set(title=f"rule {rule}", xlabel="length l = τ + ρ", xticks=range(0, 21, 2))
axes[0].set_ylabel("share of walks h(l)")
axes[1].legend()
figure.suptitle("The features are the head of a long-tailed histogram (spatial graph, μ = 2)")
plt.show()

# %% [markdown]
# A short memory probes a small neighbourhood, and a long one pushes the walker further afield. So
# the paper joins the bins of several memories, then of both graphs, then of both rules:
#
# $$\begin{aligned}
# \varphi_{\text{graph}}^{\text{rule}} &= [\, \nu_0,\ \nu_1,\ \dots,\ \nu_8 \,] \\
# \psi^{\text{rule}} &= [\, \varphi_{\text{spatial}}^{\text{rule}},\
#   \varphi_{\text{temporal}}^{\text{rule}} \,] \\
# \text{signature} &= [\, \psi^{\min},\ \psi^{\max} \,]
# \end{aligned} \tag{7–9}$$
#
#
# The rule changes slowest, then the graph, then the memory, and the bin changes fastest. With
# $n = 5$ that makes $2 \times 2 \times 9 \times 5 = 180$ features. (The paper tests on two
# collections of videos. It uses $n = 5$ for one, DynTex++, and $n = 3$, or 108 features, for the
# other, UCLA.)


# %%
def signature(clip, memories=range(9), bins=5, cap=np.inf):
    features = []
    for rule, graph, memory in product(RULES, STEPS, memories):  # eq. 7-9
        h = Counter()
        for (transient, period), share in distribution(clip, graph, rule, memory, cap).items():
            if period:
                h[transient + period] += share  # eq. 5
        features += [h[memory + 1 + k] for k in range(bins)]  # eq. 6
    return np.array(features)


corner = clip[:3, :5, :5]
for each in (tiny, flat, rough, corner):
    assert np.allclose(signature(each), dtlib.walk_signature(each), rtol=0, atol=1e-12)
print("dtlib agrees on all 180 features")

# %% [markdown]
# That is the whole method. From here on `dtlib` does the walking.

# %%
signatures = {label: dtlib.walk_signature(each) for label, each in clips.items()}

# %%
parts = {label: features.reshape(4, 9, 5) for label, features in signatures.items()}
average = np.mean(list(parts.values()), axis=0)

figure, axes = plt.subplots(2, 4, figsize=(10, 4.8), sharex=True, sharey="row")
for n, (rule, graph) in enumerate(product(RULES, STEPS)):
    above, below = axes[:, n]
    above.pcolormesh(range(9), range(1, 6), parts[name][n].T, cmap="viridis", norm=LogNorm(2e-3, 1))
    above.set(title=f"{rule}, {graph}", ylabel=f"{name}: bin, l − μ")
    for (label, part), marker in zip(parts.items(), "os^D", strict=False):
        below.plot(part[n].sum(axis=1) / average[n].sum(axis=1), marker=marker, label=label)
    below.set(xlabel="memory μ", ylabel="sum of the bins / average", xticks=range(9))
for ax in axes.flat:
    ax.label_outer()
figure.colorbar(above.collections[0], ax=axes[0], label="share of walks")
figure.legend(*below.get_legend_handles_labels(), loc="outside lower center", ncols=4)
figure.suptitle("Short memories give the largest numbers, but textures differ at long ones too")
plt.show()

# %% [markdown]
# The top row is one clip's 180 features, and you can see our conventions in it. Memory 0 is memory
# 1 moved up by one bin. On the temporal graph an even memory has an empty (white) first bin, since
# that would need an odd period. The two shortest memories hold by far the largest shares, and will
# dominate a plain distance. The bottom row divides by the clips' average, to reveal how the
# textures differ.
#
#
# To classify a new clip, the paper finds the labelled clip with the nearest signature, and copies
# its label. (**Ours:** the text names no distance, so we use the Euclidean one.)
# Let us try fresh clips of the generated textures, which share no pixels with the ones above.

# %%
textures = [label for label in clips if label != "your video"]
fresh = {label: dtlib.walk_signature(generate(label, seed=seed + 1)) for label in textures}
distances = pd.DataFrame(
    {
        old: {f"new {new}": np.linalg.norm(fresh[new] - signatures[old]) for new in fresh}
        for old in clips
    }
)
distances["nearest"] = distances.idxmin(axis=1)
show_table(distances, "walk_distances", f"Distances between signatures. {origin}", decimals=3)

# %% [markdown]
# Generated textures are easy. [Notebook 5](05_walk_tables.ipynb) puts the method to real video.
#
# You now know the method. The next three sections look at its cost, its ties and its speed, and on
# a first reading you can skip them.
#
# ## Why 20 steps are enough
#
# The paper stops every walk after 20 steps. That sounds like an approximation, but it is exact. The
# longest walk that we count has $l = \mu + n$. After $l$ steps it is back at the first vertex of
# its attractor, and after $\mu - 1$ more its whole memory has repeated. (In our example,
# $7 + 2 = 9$.) So every walk that counts is settled within
#
# $$(\mu + n) + (\mu - 1) = 2\mu + n - 1 \le 2 \cdot 8 + 5 - 1 = 20 \text{ steps.}$$
#
# Let us check: a cap of 20 should change nothing, and a cap of 19 should lose something.

# %%
exact = dtlib.walk_signature(rough)
for cap in (19, 20):
    print(f"cap {cap}: {np.sum(~np.isclose(signature(rough, cap=cap), exact))} features differ")

# %% [markdown]
# A fixed number of steps for each vertex means that the time grows in proportion to $N$. What
# becomes of the walks that we cut short? We can follow them all to their ends, and see.

# %%
sample = clip[:8, :32, :32]
fates = np.zeros((9, 3))
for rule, graph, memory in product(RULES, STEPS, range(9)):
    shares = dtlib.walk_distribution(sample, graph, rule, memory)
    h = lengths(shares)
    fates[memory] += (
        np.array([h[: memory + 6].sum(), h[memory + 6 :].sum(), shares[:, 0].sum()]) / 4
    )

figure, ax = plt.subplots(figsize=(8, 2.8))
pd.DataFrame(fates, columns=["in the five bins", "longer", "dead end"]).plot.bar(
    ax=ax, stacked=True, width=0.85, rot=0, color=["C0", "0.85", "C1"]
)
ax.set(xlabel="memory μ", ylabel="share of walks", ylim=(0, 1))
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
figure.suptitle(f"At μ = 8 the bins hold only {fates[8, 0]:.0%} of the walks")
plt.show()

say(
    f"These are averages over both graphs and rules, on a piece of shape {sample.shape}. "
    f"Dead ends, where we had to make a choice, are at most {fates[:, 2].max():.1%}."
)

# %% [markdown]
# So the cap is exact for the bins that the paper keeps, but not because walks are short. Most of
# them are long, and the signature looks only at those that are trapped early.
#
#
# ## How much does the tie rule matter?
#
# Grey levels are whole numbers and neighbours are alike, so ties are common. We can try another
# rule without new code. Flipping a clip along all three axes keeps its graphs and reverses the
# order of the steps, so that the *last* of equals wins. Adding a trace of noise, too faint to
# reorder unequal weights, settles each tie at *random*.


# %%
def tie_rules(clip):
    """How often the lightest spatial edge is tied, and how far other rules move the signature."""
    levels = clip.astype(float)
    around = np.array([np.roll(levels, step, (0, 1, 2)) for step in STEPS["spatial"]])
    lightest, second = np.sort(np.abs(around - levels)[..., 1:-1, 1:-1], axis=0)[:2]
    first = dtlib.walk_signature(clip)
    jittered = levels + rng.uniform(0, 0.1, clip.shape)
    return {
        "tied vertices (%)": 100 * np.mean(lightest == second),
        "last wins": np.linalg.norm(dtlib.walk_signature(np.flip(clip)) - first),
        "random": np.linalg.norm(dtlib.walk_signature(jittered) - first),
    }


# %% tags=["hide-input"]
cases = clips | {f"{name}, 16 grey levels": grey_levels(clip) // 16}
ties = pd.DataFrame({label: tie_rules(each) for label, each in cases.items()}).T
caption = f"Ties, and the distance from our signature to that under another tie rule. {origin}"
show_table(ties, "tie_rules", caption, seed=seed, decimals=3)

same = [np.linalg.norm(fresh[label] - signatures[label]) for label in textures]
apart = [np.linalg.norm(fresh[a] - signatures[b]) for a, b in product(textures, repeat=2) if a != b]
say(
    f"For scale: two clips of one texture lay at most {max(same):.3f} apart, and different "
    f"textures at least {min(apart):.3f}. Letting the last tie win moves our clip by "
    f"{ties['last wins'][name]:.3f}, and breaking ties at random by {ties['random'][name]:.3f}. "
    f"With only 16 grey levels, those become {ties['last wins'].iloc[-1]:.3f} and "
    f"**{ties['random'].iloc[-1]:.3f}**."
)

# %% [markdown]
# *Which* fixed order we use matters little. *Whether* the order is fixed matters more, and the more
# so the more ties there are. In dark, flat or heavily compressed video, which the last row
# imitates, it can outweigh the texture itself. A fixed order sweeps the walker across a flat patch
# in a straight line, while a trace of noise fills the patch with traps. So never compare signatures
# from two programs unless they break ties alike, and beware of any resizing that leaves fractions
# of a grey level.
#
#
# ## How the fast kernel works
#
# The signature takes 36 walks from every voxel, and our `walk` weighs up to 18 edges at each step.
# Two ideas remove most of that work.
#
# 1. **Rank once.** A vertex's order of preference never changes. Sort its neighbours once, and a
#    step becomes "take the first on the list that I do not remember". No pixel is read again.
# 2. **Walk in lock step.** All walkers do the same thing for the same few steps, so advance them
#    together, as arrays.
#
# Both fit in a few lines of NumPy. An extra vertex, number $N$, stands for "nowhere": it ends each
# list, and walkers at a dead end go there and stay.


# %%
def ranked(clip, graph, rule):
    """table[i]: the numbers of vertex i's neighbours, best first, filled up with N."""
    number = np.pad(np.arange(clip.size).reshape(clip.shape), 1, constant_values=clip.size)
    shifted = [np.roll(number, np.negative(step), (0, 1, 2)) for step in STEPS[graph]]
    near = np.stack([each[1:-1, 1:-1, 1:-1].ravel() for each in shifted], axis=1)
    levels = np.append(clip.astype(float), np.nan)  # NaN sorts last
    weights = np.abs(levels[near] - levels[:-1, None])
    order = np.argsort(weights if rule == "min" else -weights, kind="stable")  # keeps the tie rule
    return np.pad(np.take_along_axis(near, order, axis=1), (0, 1), constant_values=clip.size)


def lock_step(table, memory, bins):
    """The bins of eq. 6, with all walkers moving together."""
    n, m = len(table) - 1, max(memory, 1)
    path = [np.arange(n)]
    for _ in range(memory + bins + m - 1):
        options = table[path[-1]]
        free = np.all([options != past[:, None] for past in path[-m:]], axis=0)
        path.append(options[path[0], free.argmax(axis=1)])
    path = np.array(path)
    closed = []  # the share of walkers with τ + ρ ≤ length: a running total
    for length in range(memory + 1, memory + bins + 1):
        recent = path[length : length + m]
        seen_before = [(path[tau : tau + m] == recent).all(axis=0) for tau in range(length)]
        alive = recent[-1] < n
        closed.append(np.mean(np.any(seen_before, axis=0) & alive))
    return np.diff(closed, prepend=0)  # from the running total to single bins


def array_signature(clip):
    tables = [ranked(clip, graph, rule) for rule, graph in product(RULES, STEPS)]
    return np.ravel([lock_step(table, memory, 5) for table in tables for memory in range(9)])


piece = clip[:8, :16, :16]
for each in (tiny, rough, piece):
    assert np.allclose(array_signature(each), dtlib.walk_signature(each), rtol=0, atol=1e-12)
print("dtlib agrees with the lock-step version too")

# %% [markdown]
# `dtlib` compiles the same plan with numba, and adds four savings. None of them changes a count.
#
# 3. **Bytes.** A walker never gets far, so its position relative to its start fits in bytes, and so
#    does each ranked step. One processor instruction then serves dozens of walkers.
# 4. **Shared beginnings.** Until a walker first comes back to a vertex, a longer memory would have
#    made the same choices. So each memory resumes from that fork, not from the start.
# 5. **Parity.** On the temporal graph, a vertex visited an even number of steps ago lies in a frame
#    of the wrong parity to be a neighbour. So memory $2k + 1$ walks exactly as memory $2k$ (the
#    notches in the explorer that changed nothing), and about half the walks come free.
# 6. **No second lap.** When a walker is back at an earlier vertex, the edges that it passed over on
#    its first lap already decide whether it will repeat that lap. So $\mu + n$ steps suffice: 13
#    instead of 20.

# %% tags=["nbval-ignore-output", "hide-input"]
versions = [
    ("plain Python", partial(signature, cap=20), corner, 1),
    ("NumPy in lock step", array_signature, piece, 1),
    ("dtlib", dtlib.walk_signature, clip, 5),
]
for label, function, each, runs in versions:
    seconds = min(repeat(partial(function, each), number=1, repeat=runs))
    print(f"{label:19}{1e6 * seconds / each.size:9.2f} µs for each voxel")

# %% [markdown]
# ## What we learnt
#
# - A walker takes the lightest or heaviest edge to a vertex that is not among its last $\mu$. When
#   its memory repeats, it has a transient $\tau$ and a period $\rho$.
# - The signature is the share of all walks with $\tau + \rho = \mu + 1, \dots, \mu + n$, for each
#   rule, graph and memory, in that order.
# - Twenty steps settle all of those walks exactly, so the cost is linear in the number of voxels.
# - Ties need a rule, and the rule shows in the result.
#
# [Lesson 3](03_dual_tree_wavelets.ipynb) starts afresh, with a quite different way to look at the
# same volume.
#
# ## Exercises
#
# **1.** Which of these leave the signature exactly as it is: doubling the contrast, taking the
# negative, squaring the grey levels, mirroring the clip?
#
# <details><summary>Answer</summary>
#
# The first two. Any $aI + b$ with $a \ne 0$ multiplies all weights by $|a|$, which keeps their
# order and their ties. Squaring stretches bright differences more than dark ones, so it reorders
# edges. Mirroring keeps the weights, but changes which of two equals comes first.
#
# ```python
# levels = clip.astype(int)
# for edited in (2 * levels, 255 - levels, levels**2, levels[:, :, ::-1]):
#     print(np.array_equal(dtlib.walk_signature(edited), signatures[name]))
# ```
#
# </details>
#
# **2.** With $\mu = 1$ and rule *min*, which periods are possible? Think first, then look at
# `dtlib.walk_distribution(clip, memory=1).sum(axis=0)`.
#
# <details><summary>Answer</summary>
#
# Only $\rho = 2$. The walker may always go back along the edge it came by, so each step is at most
# as heavy as the one before, and round a loop all steps weigh the same. Going back is then always
# one of the tied choices. Now let $v$ be the loop's first vertex in reading order. One step after
# $v$, the walker has a tie that includes $v$, and picks the first in reading order. That choice is
# on the loop, so it is $v$ itself.
#
# </details>
