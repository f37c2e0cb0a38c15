# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8 · Your own videos
#
# You have a folder of videos for each class: smoke and steam, calm and rough sea. Can a model tell
# them apart, and how far should you trust it? This notebook follows one folder from start to end.
#
# ```
# dtlib train my_videos -o model.npz       # learn, and measure on recordings held out whole
# dtlib predict model.npz new.mp4          # a label, a probability and a flag
# dtlib map model.npz new.mp4 -o map.mp4   # a label for each region, as time passes
# dtlib detect model.npz new.mp4           # when and where each class appears
# ```
#
# Set `data` to your folder or CSV list, and `video` to a file to apply the model to. A folder with
# no classes works too: it gets the [built-in model](../docs/built-in.md), and a picture of which
# videos are alike. Until you set them, generated textures stand in for both.

# %% tags=["parameters"]
data = None  # a folder with a subfolder per class, a CSV of files and labels, or a set's name
groups = None  # the column of that CSV which names each video's recording, camera or patient
video = None  # a file to label, map and search
network = None  # such as "facebook/dinov2-small", with dtlib's `network` extra
real_frames = True  # False keeps your frames out of a report that you want to share
seed = 0

# %%
from contextlib import chdir
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import dtlib
from dtlib.cli import main
from dtlib.model.trained import Verdict
from dtlib.plots import animate, plain, say, show_table, use_theme
from dtlib.plots.overlay import overlay
from dtlib.video import generate, resize, timed_frames
from dtlib.video.time import Span

use_theme()
workspace = TemporaryDirectory()
here = Path(workspace.name)

# %% tags=["hide-input"]
if data is None:
    for kind in ["flames", "rain", "smoke", "waves"]:
        (here / "my_videos" / kind).mkdir(parents=True)
        for take in range(6):
            np.save(here / "my_videos" / kind / f"{take}.npy", generate(kind, seed=seed + take))
    source = here / "my_videos"
    say("The folder holds six **generated** takes of each of four textures, not real video.")
elif data in dtlib.datasets.NAMES:
    named, source = dtlib.datasets.load(data), here / "list.csv"
    files = [f"{index}.npy" for index in range(len(named.clips))]
    for file, clip in zip(files, named.clips, strict=True):
        np.save(here / file, clip)
    pd.DataFrame({"file": files, "label": named.labels, "group": named.groups}).to_csv(source)
    say(named.caption)
else:
    source = Path(data).expanduser().absolute()

try:
    listed = dtlib.datasets.list_videos(source, groups)
except ValueError as reason:
    listed = None
    say(f"**No model is trained, so the built-in one is used.** {reason}")

# %% [markdown]
# ## 1. Train, and measure
#
# `main` is the `dtlib` command itself, so this is what a terminal would show.

# %%
options = ["--groups", groups] * bool(groups) + ["--network", network] * bool(network)
with chdir(here):
    if listed:
        main(["train", str(source), "-o", "model.npz", *options])
    model = dtlib.load_model("model.npz" if listed else None)

# %% [markdown]
# Files from one camera resemble each other, so a score on shuffled files would flatter the model.
# Without `groups`, very alike videos count as one recording, which errs on the side of caution.
# Here each video is judged by a model that saw nothing of its recording. Read the interval too: a
# few dozen recordings cannot prove much. Generated textures are easy, and
# [09_new_footage](09_new_footage.ipynb) says what to expect of real ones.
#
# ## 2. Label a video
#
# `dtlib predict` first labels the whole folder, into `labels.csv`. Then we try one new video.

# %% tags=["hide-input"]
saved = ["model.npz"] * bool(listed)
with chdir(here):  # the command goes on past files that cannot be read, and names them
    main(["predict", *saved, str(source), "-o", "labels.csv"])
    if not Path("labels.csv").exists():
        raise ValueError(f"{source} has no video that can be read")
    labelled = pd.read_csv("labels.csv", dtype={"label": str}, keep_default_na=False)
readable = [Path(file) for file in labelled.file]

origin = " The video is generated." * (video is None and data is None)
if origin:
    story = [generate(kind, (64, 64, 96), seed + 100) for kind in ["rain", "waves", "waves"]]
    spliced = resize(np.concatenate(story), (128, 192))
    spliced[128:, :64, 128:] = generate("flames", (64, 64, 64), seed + 100)
    np.save(video := here / "new.npy", spliced)
    say("The new video is generated too: rain, then waves, and at last flames in one corner.")
elif video is None:
    video = readable[0]
    say(f"You set no `video`, so this is the first of your set: {video.name}.")

# %%
verdict = model.judge([video])
show_table(verdict, "verdict", "The verdict on the whole video." + origin, decimals=2)

# %% [markdown]
# A probability only compares the trained classes with each other, so a stranger can get a high
# one. Look at `unfamiliar` first. And one label suits only a video of one thing: `timeline`, or
# `dtlib predict --timeline`, gives a verdict for every 32 frames.

# %%
timeline = model.timeline(video)

# %%
spans = timeline.assign(seconds=(timeline.start_seconds + timeline.stop_seconds) / 2)
spans["label"] = spans.label.map(plain)
figure, ax = plt.subplots(figsize=(9, 1.4 + 0.3 * spans.label.nunique()))
marks = {"style": "unfamiliar", "markers": {False: "o", True: "X"}, "hue": "unfamiliar"}
sns.scatterplot(spans, x="seconds", y="label", s=120, ax=ax, **marks)
sns.move_legend(ax, "center left", bbox_to_anchor=(1, 0.5))
ax.margins(y=0.3)
changes = (timeline.label != timeline.label.shift()).sum() - 1
figure.suptitle(f"Changes of label: {changes}. Unfamiliar spans: {timeline.unfamiliar.sum()}")
plt.show()

# %% [markdown]
# ## 3. Map the regions
#
# Neither paper asks *where* a texture is. `map` scores small overlapping tiles at several sizes,
# and pools them into a grid of cells. It chooses how fine that grid is: its `zoom` says how many
# training views fit across the frame. Hatched cells are unfamiliar, or show no motion.

# %%
regions = model.map(video)
say(f"The map has {len(regions.label)} spans, at zoom {regions.zoom:g}. Up to twelve play below.")

# %% tags=["hide-input"]
shown = np.unique(np.linspace(0, len(timeline) - 1, 12).astype(int))
wanted = {t for span in timeline.iloc[shown].itertuples() for t in (span.start, span.stop - 1)}
frames = enumerate(islice(timed_frames(video, side=216), max(wanted) + 1))
frames = {
    t: frame._replace(pixels=frame.pixels * real_frames) for t, frame in frames if t in wanted
}
ends = [
    frames[t] for span in timeline.iloc[shown].itertuples() for t in (span.start, span.stop - 1)
]
cells = [(Span(0, 2, 0, 0), Verdict(*(field[k] for field in regions[:3]))) for k in shown]
pictures = [p.to_ndarray(format="rgb24") for p, _, _ in overlay(ends, cells, model.classes_)]
animate(pictures, fps=2, description="The video, with each region tinted by its class.")

# %% [markdown]
# ## 4. Find the events
#
# An *event* is one class in one place for a stretch of time. `events`, or `dtlib detect`, joins
# neighbouring tiles into boxes, and follows each box until it ends. Pass a `label` to search for
# just one class. [Events and maps](../docs/events.md) says how often that works on real footage.

# %%
events = model.events(video).drop(columns="file")
show_table(
    events.head(50), "events", "The first events, with boxes in the video's pixels." + origin
)

# %% [markdown]
# ## 5. Which videos are alike?
#
# This needs no labels. `TextureFeatures` gives the model's features, scaled so that a small
# distance means a similar texture. They suit any clustering or regression in scikit-learn.

# %%
rows = dtlib.TextureFeatures(network, n_jobs=-1, cache=True).fit_transform(readable)
count = min(3, len(rows) - 1)
nearest = NearestNeighbors().fit(rows).kneighbors(n_neighbors=count)[1] if count else [[]]

# %%
names = np.array([f"{file.parent.name}/{file.name}" for file in readable])
if len(rows) > 2:
    flat = PCA(2, svd_solver="full").fit(rows)
    x, y = flat.transform(rows).T
    figure, ax = plt.subplots(figsize=(7, 4.5))
    sns.scatterplot(x=x, y=y, hue=labelled.label.map(plain), s=60, ax=ax)
    sns.move_legend(ax, "center left", bbox_to_anchor=(1, 0.5), title="model's label")
    for name, *point in zip(names, x, y, strict=True) if data and len(rows) <= 40 else ():
        ax.annotate(plain(Path(name).stem), point, (4, 4), textcoords="offset points", fontsize=7)
    ax.set(xlabel="first principal component", ylabel="second")
    share = flat.explained_variance_ratio_.sum()
    figure.suptitle(f"Each point is a video; two axes show {share:.0%} of how they differ")
    plt.show()
table = pd.DataFrame(names[np.array(nearest, int)], names, ["nearest", "second", "third"][:count])
caption = "Each video's nearest neighbours." + " The videos are generated." * (data is None)
show_table(table, "neighbours", caption, folded=True)
workspace.cleanup()

# %% [markdown]
# A video that lies among another class deserves a second look, since its label may be wrong. The
# [manual](../docs/your-videos.md) lists every option, the limits, and how to use a cluster.
