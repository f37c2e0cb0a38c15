# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1 · A video as two graphs
#
# **You can tell water from fire at a glance, without recognising a single object. What would a
# program have to measure to do the same?**
#
# This is the first of four lessons. They assume NumPy and nothing else, and by the end you will
# have written two published answers to that question yourself.
#
# - **Paper A** (Ribas and Bruno, 2019,
#   [doi:10.1007/978-3-030-30642-7_8](https://doi.org/10.1007/978-3-030-30642-7_8)) turns a video
#   into two graphs, built here, and sends walkers over them in [lesson 2](02_dps_walks.ipynb).
#   Equation numbers are the paper's.
# - **Paper B** splits a video by direction and speed in [lesson 3](03_dual_tree_wavelets.ipynb),
#   and models each part in [lesson 4](04_gumbel_model.ipynb).
#
# Our own choices are marked. **Ours** is a detail that we did not find in a paper's text. **Ours,
# for a gap in our copy** is one that the authors may well print, in a part that we could not read.

# %% tags=["parameters"]
video = None  # a video file to study instead of the generated clip
seed = 0

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import dtlib
from dtlib.plots import animate, filmstrip, say, show_table, use_theme
from dtlib.plots import volumes as draw
from dtlib.video import generate
from dtlib.video.levels import grey_levels
from dtlib.walks import OFFSETS

use_theme()
rng = np.random.default_rng(seed)

clips = {name: generate(name, seed=seed) for name in ["waves", "flames", "foliage"]}
if video is not None:
    clips = {"your video": dtlib.read_video(video, frames=32, side=64)[:, :64, :64], **clips}
name, clip = next(iter(clips.items()))

say(f"Left to right: {', '.join(clips)}. The named textures are **generated**, not filmed.")
looped = [grey_levels(each)[np.arange(32) % len(each)] for each in clips.values()]
row = np.dstack([np.pad(each, [(0,), (0,), (2,)], constant_values=255) for each in looped])
animate(row, zoom=3, description=f"Moving textures, side by side: {', '.join(clips)}")

# %% [markdown]
# None of these clips has a plot. Start one a second later, or look a little to the left, and
# every pixel changes while the *kind* of thing you see stays the same. That is a **dynamic
# texture**: a moving pattern whose statistics hold steady over space and time. Waves, smoke,
# foliage in the wind and motorway traffic are all examples.
#
# So comparing two clips pixel by pixel is hopeless. We need a **signature**: a short vector of
# statistics that is alike for two clips of the same texture, and unlike for different ones.
#
# ## A clip is a volume
#
# Stack the frames and you have a block of grey levels $I(t, y, x)$, an array of shape
# `(frames, height, width)`. Its cells are called **voxels**. As in any image, $y$ runs downwards.

# %%
figure, axes = plt.subplot_mosaic("Vab;Vcd", width_ratios=[2.4, 1, 1], figsize=(8, 4))
draw.volume(axes["V"], clip)
filmstrip(clip, [axes[key] for key in "abcd"])
figure.suptitle(f"Stacked, {len(clip)} frames make a solid, and its sides show time")
plt.show()

# %% [markdown]
# We can cut this block three ways. An **XY** slice, `clip[t]`, is an ordinary frame. An **XT**
# slice, `clip[:, y]`, is the history of one row. A **YT** slice, `clip[:, :, x]`, is the history
# of one column.

# %%
figure, axes = plt.subplots(3, len(clips), figsize=(8, 5), height_ratios=[2, 1, 1])
for column, (label, each) in zip(axes.T, clips.items(), strict=True):
    draw.slices(column, each)
    column[0].set_title(label)
figure.suptitle("In the XT and YT slices, motion becomes shape")
plt.show()

# %% [markdown]
# Read the lower two rows like a seismograph. Whatever stands still draws a vertical streak.
# Whatever moves along the slice draws a slanted one, and the flatter the slant, the faster it
# goes. Whatever appears and vanishes draws a blob. A question about motion has become a question
# about a 3D pattern, and both papers start from here.
#
# ## Two graphs, by hand
#
# A graph is a set of **vertices** joined by **edges**. Paper A makes every voxel a vertex
# $i = (t_i, y_i, x_i)$, and joins two different vertices $i$ and $j$ if they are close. With
#
# $$d(i, j) = \sqrt{(t_i - t_j)^2 + (y_i - y_j)^2 + (x_i - x_j)^2},$$
#
# it builds two graphs on the same vertices. The **spatial graph** stays inside a frame, and the
# **temporal graph** always leaves it:
#
# $$E_S = \{\, (i, j) : t_i = t_j \ \text{ and } \ d(i, j) \le \sqrt{2} \,\} \tag{1}$$
#
# $$E_T = \{\, (i, j) : t_i \ne t_j \ \text{ and } \ d(i, j) \le \sqrt{3} \,\} \tag{2}$$
#
# The square roots look mysterious, but they only say "diagonals count": $\sqrt 2$ is the diagonal
# of a square and $\sqrt 3$ that of a cube. Of the 26 voxels that touch a vertex, the 8 in its own
# frame are its spatial neighbours, and the 9 before and 9 after are its temporal neighbours.

# %%
figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
draw.lattice(axes[0], "spatial")
draw.lattice(axes[1], "temporal")
figure.suptitle("The two graphs share every vertex and no edge (right: after paper A's Fig. 1)")
plt.show()

# %% [markdown]
# So far the video has played no part: all clips of one size have the same edges. It enters through
# the **weight** of an edge, the difference in grey level between its ends:
#
# $$w(i, j) = \frac{\lvert I(i) - I(j) \rvert}{255} \tag{3}$$
#
# A *light* edge joins similar voxels and a *heavy* edge crosses a contrast. Here is a clip small
# enough to do in your head: a bright dot that moves one pixel to the right in each frame.

# %%
tiny = np.array(
    [
        [[20, 30, 40], [190, 50, 30], [10, 40, 20]],
        [[30, 20, 50], [40, 200, 60], [20, 30, 10]],
        [[10, 40, 30], [20, 60, 205], [30, 20, 50]],
    ],
    dtype=np.uint8,
)
centre = (1, 1, 1)

# %%
gaps = np.ma.masked_equal(np.abs(tiny.astype(int) - tiny[centre]), 0)
figure, axes = plt.subplots(2, 3, figsize=(7.5, 5))
for t, graph in enumerate(["temporal", "spatial", "temporal"]):
    draw.numbers(axes[0, t], tiny[t])
    draw.numbers(axes[1, t], gaps[t], cmap="Blues")
    axes[0, t].set_title(f"frame {t}: grey levels")
    axes[1, t].set_title(f"255 × {graph} weights")
figure.suptitle("From the central 200, the only light edges follow the dot through time")
plt.show()

# %% [markdown]
# Stand on the 200 in the middle. Within its frame every edge is heavy: even the lightest, to the
# 60 on its right, weighs $140/255$. The spatial graph says "an isolated spot". The temporal graph
# has two very light edges, $10/255$ back to the 190 and $5/255$ on to the 205. It says "a spot
# that came from the left and is leaving to the right".
#
# ## The same, in Python
#
# We never store the edges. A neighbour is the vertex plus a **step** $(dt, dy, dx)$, so a list of
# steps describes a whole graph.
#
# > **Ours.** A vertex is not its own neighbour. Borders do not wrap around, so a vertex on a
# > border just has fewer neighbours. Steps are listed in increasing $(dt, dy, dx)$ order, the
# > order in which you would read the numbers above, frame by frame. That order will break ties.

# %%
cube = [step for step in product([-1, 0, 1], repeat=3) if step != (0, 0, 0)]
STEPS = {
    "spatial": [(dt, dy, dx) for dt, dy, dx in cube if dt == 0],  # eq. 1
    "temporal": [(dt, dy, dx) for dt, dy, dx in cube if dt != 0],  # eq. 2
}


def edges(clip, vertex, graph):
    """{neighbour: weight} for one vertex, in the order of STEPS."""
    (t, y, x), (frames, height, width) = vertex, clip.shape
    return {
        (t + dt, y + dy, x + dx): abs(int(clip[t + dt, y + dy, x + dx]) - int(clip[vertex])) / 255
        for dt, dy, dx in STEPS[graph]
        if 0 <= t + dt < frames and 0 <= y + dy < height and 0 <= x + dx < width
    }


for graph in STEPS:
    weights = edges(tiny, centre, graph)
    lightest = min(weights, key=weights.get)
    weight = 255 * weights[lightest]
    print(f"{graph:8}: {len(weights):2} edges; the lightest, {weight:.0f}/255, goes to {lightest}")

# %% [markdown]
# Mind the `int(...)`. In 8-bit arithmetic $60 - 200$ wraps round to 116, and nothing fails: the
# weights are merely wrong.
#
# Does `dtlib` mean the same graphs? It lists its steps as `OFFSETS`, and the first move of its
# walker (the hero of the next lesson) is along a vertex's lightest or heaviest edge.

# %%
for graph in STEPS:
    assert np.array_equal(STEPS[graph], OFFSETS[graph])
    for vertex, (rule, choose) in product(np.ndindex(tiny.shape), [("min", min), ("max", max)]):
        weights = edges(tiny, vertex, graph)
        walk = dtlib.trace_walk(tiny, vertex, graph, rule, memory=1)
        assert tuple(walk.path[1]) == choose(weights, key=weights.get)
print("dtlib agrees at every vertex of both graphs")

# %% [markdown]
# ## A whole clip at once
#
# To weigh every edge that has a given step, subtract the clip from a shifted copy of itself. We
# leave out the vertices on the border, so that each has all its neighbours. (`grey_levels` turns a
# clip into floats from 0 to 255, which are safe to subtract.)


# %%
def all_weights(clip, graph):
    """weights[k, t, y, x]: the edge along step k from each vertex that is not on a border."""
    grey = grey_levels(clip)
    shifted = np.array([np.roll(grey, np.negative(step), (0, 1, 2)) for step in STEPS[graph]])
    return np.abs(shifted - grey)[:, 1:-1, 1:-1, 1:-1] / 255


for graph in STEPS:
    assert np.allclose(all_weights(tiny, graph).ravel(), [*edges(tiny, centre, graph).values()])

# %% tags=["hide-input"]
inner = all_weights(clip, "spatial")[0].size
say(
    f"Our clip ({name}) has {clip.size:,} vertices. The rule for borders touches "
    f"{1 - inner / clip.size:.0%} of them, so compare clips of similar size."
)

# %% [markdown]
# Now average the weights step by step. Each small square below is one of the nine steps into the
# next frame, and a low weight says "the same grey level is usually found over there".

# %%
figure, axes = plt.subplots(1, len(clips), figsize=(9, 3.1))
for ax, (label, each) in zip(axes, clips.items(), strict=True):
    forward = 255 * all_weights(each, "temporal")[9:].mean(axis=(1, 2, 3), dtype=float)
    draw.numbers(ax, forward.reshape(3, 3).round(1), top=1.15 * forward.max(), cmap="Blues")
    ax.set(title=label, xlabel="dx", ylabel="dy", xticklabels=[-1, 0, 1], yticklabels=[-1, 0, 1])
figure.suptitle("The lightest step into the next frame points along the motion (255 × mean weight)")
plt.show()

# %% [markdown]
# The dot's lesson holds at scale. Where a texture flows one way, the lowest weight lies off centre,
# on that side. Where it changes on the spot, or moves every way at once, no side wins. Nobody
# tracked anything: the motion is simply there in the weights.
#
# ## What only the temporal graph sees
#
# Why keep two graphs? Here is an experiment. Shuffle the frames, which keeps every picture and
# destroys the motion. (The first and last frames stay put, as `all_weights` skips them.)

# %%
shuffled = clip.copy()
shuffled[1:-1] = rng.permutation(clip[1:-1])

# %%
figure, axes = plt.subplot_mosaic("ast;bst", figsize=(9, 3.4), width_ratios=[0.8, 1, 1])
means = {}
for key, label, each, style in [("a", "in order", clip, "-"), ("b", "shuffled", shuffled, "--")]:
    axes[key].imshow(each[:, each.shape[1] // 2], aspect="auto")
    axes[key].set(title=f"XT slice, {label}", xlabel="x", ylabel="t")
    for graph in STEPS:
        levels = 255 * all_weights(each, graph).ravel()
        means[graph, label] = levels.mean(dtype=float)
        shares = np.bincount(levels.round().astype(int)) / len(levels)
        axes[graph[0]].plot(shares, style, linewidth=2, label=label)
        axes[graph[0]].set(title=f"{graph} graph", xlabel="255 × weight", ylabel="share of edges")
axes["t"].legend()
growth = means["temporal", "shuffled"] / means["temporal", "in order"]
figure.suptitle(
    f"Shuffling leaves spatial weights alone, and multiplies temporal ones by {growth:.1f}"
)
plt.show()

# %% [markdown]
# The two spatial curves coincide exactly. The spatial graph is a pile of separate sheets, one for
# each frame, and it cannot know in which order they lie. It describes **appearance**, and the
# temporal graph describes **change**.
#
# It is just as useful to know what a method *cannot* see. Let us edit the clip in a few more ways
# and ask whether each graph's collection of weights notices.

# %%
grey = grey_levels(clip).round()
edits = {
    "frames shuffled": grey_levels(shuffled).round(),
    "played backwards": grey[::-1],
    "mirrored": grey[:, :, ::-1],
    "brighter by 20": grey + 20,
    "negative": 255 - grey,
    "contrast halved": grey / 2,
}


def notices(edited, graph):
    before, after = (np.sort(all_weights(each, graph), axis=None) for each in (grey, edited))
    return "same" if np.array_equal(before, after) else "changed"


table = {graph: {edit: notices(each, graph) for edit, each in edits.items()} for graph in STEPS}

# %% tags=["hide-input"]
source = "the generated clip" if video is None else "your video"
show_table(
    pd.DataFrame(table), "graph_invariances", f"The sorted weights of {source}, after each edit."
)

# %% [markdown]
# Brightness cancels in a difference, which is welcome. But an edge has no arrow either. Once we
# forget *which* step a weight belongs to, as paper A's signature will, smoke that rises looks like
# smoke that sinks. Keep that in mind for [lesson 3](03_dual_tree_wavelets.ipynb), where the
# wavelets do tell the two apart.
#
# ## What we learnt
#
# - A dynamic texture is a volume with steady statistics, and motion is a slant in that volume.
# - Each voxel is a vertex, with up to 8 spatial neighbours (eq. 1) and 18 temporal ones (eq. 2).
# - An edge weighs the difference in grey level between its ends (eq. 3).
# - The spatial graph holds appearance. Only the temporal graph knows the order of the frames.
#
# A histogram of weights looks at one edge at a time, so it misses how edges link up into ridges,
# basins and trails. To feel those, [lesson 2](02_dps_walks.ipynb) goes for a walk.
#
# ## Exercises
#
# **1.** How many edges does the temporal graph of a $T \times H \times W$ clip have? Check your
# formula on `tiny` with `edges`.
#
# <details><summary>Answer</summary>
#
# Count each edge from its earlier end. There are $T - 1$ pairs of consecutive frames. Along a
# side of length $H$, $dy = 0$ fits $H$ times and $dy = \pm 1$ fit $H - 1$ times each, which makes
# $3H - 2$. So there are $(T - 1)(3H - 2)(3W - 2)$ edges: about nine for each vertex.
#
# ```python
# ends = sum(len(edges(tiny, vertex, "temporal")) for vertex in np.ndindex(tiny.shape))
# assert ends / 2 == 2 * 7 * 7
# ```
#
# </details>
#
# **2.** Can you follow temporal edges and be back where you started after exactly three steps?
# After five? And along spatial edges?
#
# <details><summary>Answer</summary>
#
# Not along temporal edges, in three steps or in five. Each changes $t$ by exactly one, so it leads
# from an even frame to an odd one or back, and every round trip has an even number of steps. Such a
# graph is called *bipartite*, and you will see the consequence as empty columns in the next
# lesson's heat maps.
#
# Along spatial edges you can: right, down and diagonally back is a triangle.
#
# </details>
