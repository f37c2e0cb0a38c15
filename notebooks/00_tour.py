# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A tour: two ways to recognise a moving texture
#
# Fire, smoke, waves and traffic have no fixed shape, yet a second of video is enough to name them.
# They are **dynamic textures**: what stays the same is the statistics of how they look and move.
#
# Can a hundred-odd numbers capture that? Two papers say yes, in very different ways.
#
# - **Paper A** ([Ribas and Bruno, 2019](https://doi.org/10.1007/978-3-030-30642-7_8)) lets a
#   walker loose on every pixel, and counts how soon each starts going round in circles.
# - **Paper B** ([Qiao et al., 2013](https://doi.org/10.1155/2013/762472)) splits the video by
#   orientation and motion, and fits a two-parameter law to each part.
#
# In five minutes you will see each at work, and then use both to tell light traffic from heavy.

# %% tags=["parameters"]
data = None  # a set's name or a folder of your videos; UCSD Traffic if None
groups = None  # the column of your CSV list that tells which videos share a recording
real_frames = False  # True shows frames of the data; we may not redistribute them

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import dtlib
from dtlib.learn.protocols import protocols_for
from dtlib.plots import animate, confusion, filmstrip, say, show_table, use_theme
from dtlib.plots.results import mix_ups
from dtlib.plots.walks import walk_legend, walk_on_frame
from dtlib.plots.wavelets import gumbel_histogram

use_theme()
dataset = dtlib.datasets.choose(data, "ucsd_traffic", groups=groups)
clip = dataset.clips[0] if real_frames else dtlib.video.generate("flames", (48, 64, 64))
source = "the first clip of that set" if real_frames else "a generated clip of flames"
say(f"{dataset.caption} The pictures show {source}.")

# %% [markdown]
# ## A clip is a block of numbers
#
# Everything here works on a *clip*: a NumPy array of grey levels, with shape
# (frames, height, width). One of its entries is a *voxel*. `dtlib.read_video("sea.mp4")` turns a
# file into a clip.

# %%
animate(clip, zoom=4, description=f"An animation of {source}")

# %%
figure, axes = plt.subplots(1, 6, figsize=(9, 2.1))
filmstrip(clip, axes)
figure.suptitle("No two frames are the same, yet all show the same texture")
plt.show()
# %% [markdown]
# ## Paper A: one walk
#
# A walker stands on a voxel, and steps to the neighbour whose grey level is closest to its own.
# It may not step onto the last few voxels that it visited: its *memory*. Nothing is random, so
# after a *transient* of τ steps the walk falls into a cycle of ρ steps, the *attractor*, and
# repeats it for ever.

# %%
t, y, x = np.array(clip.shape) // 2
walks = [
    dtlib.trace_walk(clip, (t, y, x + dx), graph="spatial", rule="min", memory=3) for dx in range(8)
]
walk = max(walks, key=lambda walk: (walk.period > 0, walk.transient))  # the most to look at

# %%
figure, ax = plt.subplots(figsize=(6.5, 4.4))
walk_on_frame(ax, clip, walk)
walk_legend(figure)
figure.suptitle(f"After {walk.transient} steps, this walk is caught in a cycle of {walk.period}")
plt.show()
# %% [markdown]
# Some textures trap a walker at once; others let it roam. The **walk signature** starts a walk
# from every voxel, within frames and across them, with nine sizes of memory, and by two rules: to
# the closest grey level, and to the furthest. It keeps the share of walks that have each short
# length, τ + ρ. That makes 180 numbers.

# %%
dtlib.walk_signature(clip).shape

# %% [markdown]
# ## Paper B: one subband
#
# The dual-tree wavelet transform splits a clip into 28 *subbands* at each scale. Each responds to
# stripes of one orientation that drift one way. Paper B takes the median magnitude in each small
# block of a subband, and fits a *Gumbel law*, a lopsided bell curve, to those medians. (Our copy of
# the paper lacks its mathematics, and with it the block size, so 2×2×2 is our choice.)

# %%
magnitudes = np.abs(dtlib.wavelet_subbands(clip, levels=2)[0][..., 8])
medians = dtlib.block_medians(magnitudes, (2, 2, 2))

# %%
figure, (left, right) = plt.subplots(1, 2, width_ratios=[2, 3])
picture = left.imshow(magnitudes[len(magnitudes) // 2], cmap="magma")
figure.colorbar(picture, label="magnitude (grey levels)")
left.set(title="One moment of level 1, band 8", xlabel="x", ylabel="y")
location, scale = gumbel_histogram(right, medians)
figure.suptitle(f"A subband becomes two numbers: location {location:.2f} and scale {scale:.2f}")
plt.show()
# %% [markdown]
# The curve need not fit perfectly to be useful: its two numbers say how much of that motion the
# clip holds, and how unevenly. The **Gumbel signature** is one such pair for each subband of two
# levels.

# %%
dtlib.gumbel_signature(clip).shape

# %% [markdown]
# ## Both methods classify video
#
# Each paper gives a clip the label of its nearest training clip. Paper B measures nearness by the
# Kullback–Leibler (KL) divergence, which says how much two laws differ, summed over the subbands.
# Paper A's text names no distance, so the Euclidean one is our choice.
#
# UCSD Traffic comes with four official splits into training and test clips, which test each clip
# once. A set that has none is split by recording, if its classes have several, and is scored on
# its broadest classes.

# %%
methods = {
    "Walks, Euclidean": (dtlib.WalkSignature(n_jobs=-1), KNeighborsClassifier(1)),
    "Gumbel, KL": (
        dtlib.GumbelSignature(n_jobs=-1),
        make_pipeline(dtlib.KLDistance(), KNeighborsClassifier(1, metric="precomputed")),
    ),
}
protocols = protocols_for(dataset)
protocol = protocols.get("official splits") or next(iter(protocols.values()))
truth = protocol.labels[protocol.tests]

predictions, rows = {}, {}
for name, (signature, nearest) in methods.items():
    features = signature.fit_transform(dataset.clips)  # nothing is learnt here, so nothing leaks
    predictions[name] = protocol.evaluate(nearest, features).predicted
    rows[name] = features.shape[1], 100 * np.mean(predictions[name] == truth)
rows["Always the largest class"] = 0, 100 * pd.Series(truth).value_counts(normalize=True).max()

# %% tags=["hide-input"]
scores = pd.DataFrame.from_dict(rows, orient="index", columns=["features", "accuracy (%)"])
caption = f"1-nearest-neighbour accuracy on held-out clips; {protocol.name}."
show_table(scores, "accuracy", caption, dataset)

# %%
figure, axes = plt.subplots(1, 2, figsize=(8, 3.8))
for ax, (name, predicted) in zip(axes, predictions.items(), strict=True):
    confusion(ax, truth, predicted)
    ax.set_title(f"{name}: {np.sum(predicted != truth)} of {len(truth)} wrong")
finding, _ = mix_ups(np.tile(truth, 2), np.concatenate([*predictions.values()]))
figure.suptitle(finding + (" (generated data)" if dataset.generated else ""), parse_math=False)
plt.show()

# %% [markdown]
# For comparison, Chan and Vasconcelos, who collected and labelled UCSD Traffic, report 94.5% on
# its official splits (quoted from their 2005 paper). One camera filmed all of those clips.
# Recognising a texture in *new* footage is far harder, as [notebook 9](09_new_footage.ipynb) shows.
#
# ## Where next
#
# - **Learn** paper A in [lesson 1](01_video_graphs.ipynb) and [lesson 2](02_dps_walks.ipynb), and
#   paper B in [lesson 3](03_dual_tree_wavelets.ipynb) and [lesson 4](04_gumbel_model.ipynb).
# - **Check** the tables of [paper A](05_walk_tables.ipynb) and [paper B](06_wavelet_tables.ipynb),
#   and read the [verdict](07_verdict.ipynb) on each claim.
# - **Use** them on [your own videos](08_your_videos.ipynb), and see what works on
#   [new footage](09_new_footage.ipynb).
