# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 9 · Naming a texture in new footage
#
# Both papers test on clips cut from videos that their classifier was trained on. You will want to
# name a video from *another* camera, in other light. Which method should you use for that?
#
# - **With no training videos**, try the [built-in model](../docs/built-in.md) of ten everyday
#   textures: `dtlib predict new.mp4`.
# - **With your own classes**, use `TextureClassifier`, which is what `dtlib train` fits. It builds
#   on both papers, and adds what they leave out: colour, whole frames and motion over longer times.
# - **If a photograph would show the class**, and above all if you have few videos, add a pretrained
#   image network: `dtlib train --network`. It needs PyTorch, and takes several times as long.
# - **Use the papers' signatures** to study them, or for clips from a camera that you trained on.
#
# This notebook measures each of those choices. Set `data` to your folder or list to repeat it on
# your videos, and `network` to a name such as `"facebook/dinov2-small"` to measure that too.

# %% tags=["parameters"]
data = None
groups = None  # the column of a CSV list that names each video's recording
network = None
seed = 0

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dtlib
from dtlib.learn.classifiers import Linear
from dtlib.learn.protocols import Protocol, Score, protocols_for
from dtlib.plots import confusion, say, show_table, use_theme
from dtlib.plots import results as draw
from dtlib.rivals.network import embed

use_theme()
dataset = dtlib.datasets.choose(data, "wild", groups=groups)
labels = dataset.kinds
if pd.Series(dataset.groups).groupby(labels).nunique().max() < 2:
    dataset = replace(dataset, groups=np.arange(len(labels)), grouped=False)
if not dataset.grouped:
    say("**No class has two recordings, so parts of one are held out.** That flatters all methods.")
recordings, classes = dataset.groups, np.unique(labels)
videos, whole_files = dataset.whole_files or dataset.clips, bool(dataset.whole_files)
say(dataset.caption)

# %% [markdown]
# ## The default beside its peers
#
# *The default* is `TextureClassifier`. The recordings are dealt into five folds, four times over,
# and each fold is named by a model that was fitted to the others. The score is the mean of the
# classes' accuracies. LBP-TOP with a linear classifier is the strongest of the
# [papers' rivals](07_verdict.ipynb) here.

# %%
unseen = protocols_for(replace(dataset, grouped=True), seed)["unseen video"]
default = dtlib.TextureClassifier(n_jobs=-1, cache=True)
rivals = ["DPS walks", "DT-CWT Gumbel, KL", "LBP-TOP, linear"]
result = dtlib.benchmark(
    {"default": default}, dataset, rivals=rivals, protocols=unseen, seed=seed, timed=False
)

# %% tags=["hide-input"]
peers = result.table[["accuracy", "low", "high"]]
peers = peers.join(result.leads("default").lead.rename("the default's lead"))
caption = "Percent right on new recordings, with the ends of its 95% interval."
show_table(peers, "new_footage", caption, dataset, seed)
best = peers.accuracy.drop("default").round(6).idxmax()
say(
    f"The default scores **{peers.accuracy['default']:.0f}%**, where chance is "
    f"{100 / len(classes):.0f}%. The next best is *{best}*, with {peers.accuracy[best]:.0f}%. "
    + "The default reads the files in colour; the others are defined on grey clips."
    * whole_files
)

# %% [markdown]
# The default was designed on `wild`, so its score there is somewhat optimistic.
# [The method's page](../docs/method.md) says how it works, and how many variants were tried.
#
# What many people would pick instead is an image network on one colour frame, with a logistic
# regression. That is a strong peer.
#
# These figures are **quoted** from the method's page, since a network takes minutes to run. They
# are on `wild`, whose categories are model-labelled.
#
# | Quoted: percent right on `wild` | All videos | Three of each class |
# |---|--:|--:|
# | DINOv2-small on one frame | 84 | 78 |
# | The default with DINOv2-small | 90 | 81 |
# | SigLIP on one frame | 91 | 87 |
# | The default with SigLIP | 92 | 86 |
#
# Either network beats the default on its own, by far with few videos. Joining them gains much with
# the small network, and nothing to speak of with SigLIP.
#
# ## How many videos do you need?
#
# `stages` describes each video once, and gives a classifier of those features that is quick to fit.
# We train it on a few random recordings of each class, and test on all the other recordings.

# %%
features, classifier = default.stages(videos)

# %% tags=["hide-input"]
patterns = dtlib.Descriptor(dtlib.rivals.lbp_top, n_jobs=-1, cache=True).transform(dataset.clips)
methods = {"default": (classifier, features), "LBP-TOP, linear": (Linear(), patterns)}
if network:
    joined = dtlib.TextureClassifier(network, n_jobs=-1, cache=True)
    methods["default with the network"] = joined.stages(videos)[::-1]
    clips = (dtlib.read_video(v, colour=True) if whole_files else v for v in videos)
    frames = np.array([embed(clip[len(clip) // 2], network) for clip in clips])
    regression = LogisticRegression(class_weight="balanced", max_iter=500)
    methods["the network on one frame"] = make_pipeline(StandardScaler(), regression), frames


def few_of_each(count, draws=10):
    """A protocol that trains on `count` recordings of each class."""
    rng, splits = np.random.default_rng(seed), []
    for _ in range(draws):
        chosen = [rng.permutation(np.unique(recordings[labels == c]))[:count] for c in classes]
        known = np.isin(recordings, np.concatenate(chosen))
        splits.append((np.flatnonzero(known), np.flatnonzero(~known)))
    return Protocol(str(count), labels, [split for split in splits if len(split[1])], True)


fewest = pd.Series(recordings).groupby(labels).nunique().min()
sizes = [few_of_each(count) for count in (1, 2, 3, 5, 8) if count < fewest]
sizes = [protocol for protocol in sizes if protocol.splits] + [replace(unseen, name="all")]
curve = pd.DataFrame(
    {
        name: {size.name: size.evaluate(*method, recordings).percent for size in sizes}
        for name, method in methods.items()
    }
)

# %%
figure, ax = plt.subplots(figsize=(7, 3.6))
draw.curves(ax, curve, "training recordings of each class", "percent right")
ax.legend()
first, last = curve["default"].iloc[[0, -1]]
figure.suptitle(f"More recordings take the default from {first:.0f}% to {last:.0f}%")
plt.show()
caption = "Percent right on new recordings, by the number of training recordings of each class."
show_table(curve.T, "videos_per_class", caption, dataset, seed, folded=True)

# %% [markdown]
# More *recordings* are what helps. More clips of one recording mostly teach the model that camera.
#
# ## What does motion add?
#
# We freeze each video at its middle frame, and train the same method on those stills. It keeps
# colour and spatial texture, and loses nothing but the motion.

# %%
clips = (dtlib.read_video(video, colour=True) if whole_files else video for video in videos)
stills, still_classifier = default.stages([clip[[len(clip) // 2] * 16] for clip in clips])
still = unseen.evaluate(still_classifier, stills, recordings)

fits = [(model, test) for model, test in unseen.fits(classifier, features, recordings)]
verdicts = pd.concat(pd.DataFrame(model.verdicts(features[test])._asdict()) for model, test in fits)
moving = Score(unseen, verdicts.label.to_numpy())

# %%
truth = labels[unseen.tests]
by_class = 100 * pd.DataFrame({"still": still.hits, "moving": moving.hits}).groupby(truth).mean()
gains = (by_class.moving - by_class.still).round(6).sort_values(kind="stable")
figure, ax = plt.subplots(figsize=(7, 1.2 + 0.28 * len(gains)))
by_class.loc[gains.index].rename(dtlib.plots.plain).plot.barh(ax=ax, width=0.75)
ax.set(xlabel="percent right", xlim=(0, 100))
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
figure.suptitle(f"Motion takes the score from {still.percent:.0f}% to {moving.percent:.0f}%")
plt.show()
caption = "Percent right in each class, from one frame and from the moving video."
show_table(by_class, "motion", caption, dataset, seed, decimals=0, folded=True)
say(f"Motion adds most to *{gains.index[-1]}*, and least to *{gains.index[0]}*.")

# %% [markdown]
# ## The mistakes
#
# Each video was tested four times, so it is counted four times here.

# %%
figure, ax = plt.subplots(figsize=(7, 5.5))
confusion(ax, truth, moving.predicted)
finding, wrong = draw.mix_ups(truth, moving.predicted)
figure.suptitle(finding, parse_math=False)
plt.show()
if len(wrong):
    shares = [f"{pair} ({count / wrong.sum():.0%})" for pair, count in wrong.head(3).items()]
    say(f"The largest shares of the mistakes confuse {'; '.join(shares)}.")

# %% [markdown]
# Some mistakes belong to the labels. In `wild`, *sea* and *water* overlap, and rain is often filmed
# as it falls on water.
#
# ## Does a probability mean what it says?
#
# We sort the answers by the probability that came with them, and cut them into fifths. In each, the
# share that is right should be near the mean probability.

# %% tags=["hide-input"]
answers = pd.DataFrame({"probability": verdicts.probability.to_numpy(), "right": moving.hits})
fifth = answers.probability.rank(method="first").sub(1) * 5 // len(answers) + 1
trust = 100 * answers.groupby(fifth.astype(int).rename("fifth")).mean()
caption = "The mean probability, and the share that is right, from the least sure fifth up."
show_table(trust.T, "calibration", caption, dataset, seed, decimals=0)
say(f"On average the two differ by {(trust.probability - trust.right).abs().mean():.0f} points.")

# %% [markdown]
# ## Does it notice a texture that it does not know?
#
# A probability only compares the trained classes, so a model that knows no fire must still call a
# fire something. The flag `unfamiliar` is there for that. We train on three random classes at a
# time, and count how often it is raised for the other classes, and for new videos of those three.

# %%
rng, flags = np.random.default_rng(seed), {"other classes": [], "its own classes": []}
classifier, features = methods.get("default with the network", methods["default"])
for train, test in unseen.splits * 2 if len(classes) > 3 else ():
    known = np.isin(labels, rng.choice(np.unique(labels[train]), 3, replace=False))
    train, test = train[known[train]], test[known[test]]
    model = classifier.fit(features[train], labels[train], recordings[train])
    flags["other classes"] += [*model.verdicts(features[~known]).unfamiliar]
    flags["its own classes"] += [*model.verdicts(features[test]).unfamiliar] if len(test) else []

# %% tags=["hide-input"]
if flags["other classes"]:
    others, own = (np.mean(raised) for raised in flags.values())
    say(f"The flag marks **{others:.0%}** of the other videos, and **{own:.0%}** of its own.")
else:
    say("That takes a set with more than three classes.")

# %% [markdown]
# So an unflagged video may still be of a kind that the model never met. If you can, train on a
# class for "everything else". Black, frozen and noisy videos are checked for separately, and are
# flagged unless a class was trained on such footage.
#
# [08_your_videos](08_your_videos.ipynb) puts all this to work on a folder of your own.
