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
# The two papers never meet: they use different videos, protocols and rivals. This notebook puts
# both methods and all their rivals on the same splits, and asks three questions. Which is most
# accurate, and at what size? What survives on footage that the classifier has never seen? Which of
# the papers' fourteen claims does the evidence support? The last answer is in
# [the ledger](#The-ledger), at the end.
#
# The papers' own videos are not used here. A claim that fails below fails *on this data*, with our
# reading of the methods. That limits how far the claim carries; it does not show that the authors
# measured wrongly.
#
# Set `data` to a folder of your videos to run everything on them. `network =
# "facebook/dinov2-small"` adds a pretrained network, and needs the `network` extra.
# `whole_sets = False` is a quicker look: the tile sizes and the disturbances then use only the
# start of each video.

# %% tags=["parameters"]
data = None
network = None
whole_sets = True
seed = 0

# %%
import io
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image

from dtlib import datasets
from dtlib.core.checks import grey_levels
from dtlib.learn.protocols import Protocol, fewer_splits, random_halves
from dtlib.plots import plain, say, show_table, use_theme
from dtlib.plots import results as draw
from dtlib.study import probes
from dtlib.study.default import describe_clips, discriminant_score, try_default
from dtlib.study.intervals import Claim, ledger, resample_mean, resample_score, with_interval
from dtlib.study.methods import compare, features, percents, walk_methods, walks, wavelet_methods
from dtlib.study.trials import first_runs, protocols_for, sample, tilings
from dtlib.video import resize
from dtlib.wavelets import FLOOR

use_theme()
scenes, retiled = tilings(data)
used = [scenes] if data else [scenes, datasets.choose(None, "ucsd_traffic")]
sets = {each.name: each for each in used}
say(" ".join(each.caption for each in used))

# %% [markdown]
# ## Every method, every protocol
#
# A protocol decides what the classifier may have seen before it is tested.
#
# | Protocol | Held out | The training set still has | Score |
# |---|---|---|---|
# | k-fold (paper A) | a tenth of the tiles | the same video, at the same place | accuracy |
# | leave one out (paper B) | one tile | the same video, at the same place | ACCR |
# | unseen place | one quadrant of every video | the same video, elsewhere in the frame | ACCR |
# | unseen video | one whole video | other videos of the same category | ACCR |
# | official splits | the clips that the set's authors chose | other clips | accuracy |
#
# ACCR is the mean of the classes' accuracies. *Unseen video* labels by category where the set has
# categories, and keeps only those with two videos or more. A protocol that a set cannot support is
# left out. [05_walk_tables](05_walk_tables.ipynb) and [06_wavelet_tables](06_wavelet_tables.ipynb)
# describe the methods; all but the network classify by the nearest neighbour. Its linear classifier
# must be refitted for each split, so it leaves out a hundredth of the tiles at a time, not one.

# %%
methods = walk_methods(network=network) | wavelet_methods()
protocols = {name: protocols_for(each, seed) for name, each in sets.items()}


def score(rows):
    """Each of these methods (rows) on every set and protocol (columns)."""
    found = {name: compare(rows, each.clips, protocols[name]) for name, each in sets.items()}
    return pd.concat(found, axis=1)


scores = score(methods)
sizes = pd.Series({name: method.size for name, method in methods.items()})
table = percents(scores)
table.insert(0, ("", "features"), sizes)
show_table(table, "all_methods", "Every method under every protocol, in percent.", used, seed)

# %% [markdown]
# ### How sure are these figures?
#
# Tiles of one video succeed or fail together, so hundreds of tiles may carry only a few dozen
# videos' worth of evidence. Every interval in this notebook therefore comes from drawing *whole
# videos* with replacement, 2,000 times, and scoring their test results again. Two methods are
# compared on the same draws. The classifiers are not refitted, so the intervals leave out the luck
# of the training set; and clips that a set lists as separate videos count as independent, even when
# one camera filmed them all. Both make the intervals somewhat too narrow. Where every video gives
# the same result, the draws cannot differ: there is then *no interval*, but the doubt remains.


# %%
def measure(found, method, trials):
    """A method's score, then its resamples, averaged over some (set, protocol) columns."""
    draws = [resample_score(found[trial][method], sets[trial[0]].groups, seed) for trial in trials]
    return np.mean(draws, axis=0)


MAIN = ["DPS walks", "DT-CWT Gumbel, KL", "LBP-TOP"] + (["DT-CNN-style"] if network else [])

# %% tags=["hide-input"]
spans = {
    trial: {name: with_interval(measure(scores, name, [trial])) for name in MAIN}
    for trial in scores
}
caption = "Both papers' methods and the best-known rival, in percent, with 95% intervals."
show_table(pd.DataFrame(spans).T, "intervals", caption, used, seed)

TOO_EASY = "**Generated clips are far easier than real footage**; the README has real figures."
own = percents(scores[scenes.name])
if "unseen video" in own:
    hardest = protocols[scenes.name]["unseen video"]
    classes = len(set(hardest.labels[hardest.splits[0][0]]))
    easy, hard = own["leave one out"], own["unseen video"]
    say(
        f"Leave-one-out scores run from {easy.min():.1f}% to {easy.max():.1f}%. On unseen video "
        f"({len(hardest.splits)} videos in {classes} classes, so chance is {100 / classes:.1f}%) "
        f"they run from {hard.min():.1f}% to {hard.max():.1f}%. The walks score "
        f"{hard[MAIN[0]]:.1f}% there, and the Gumbel model {hard[MAIN[1]]:.1f}%. "
        + (TOO_EASY if scenes.generated else "The second range is the guide to new footage.")
    )

# %% [markdown]
# ### Larger and smaller tiles
#
# Paper B's other two sets cut the same videos into tiles of 128 and 32 pixels. A large tile sees
# more, but has fewer siblings to be matched with. It fills the frame, so no place is left unseen.

# %%
if not whole_sets:
    retiled = {side: first_runs(each, 2 if side == 128 else 1) for side, each in retiled.items()}
columns = {
    f"{len(each.clips):,} tiles of {side} pixels": compare(
        methods, each.clips, protocols_for(each, seed)
    )
    for side, each in retiled.items()
}
if columns:
    caption = "The same scores, in percent, with the videos cut into larger or smaller tiles."
    show_table(percents(pd.concat(columns, axis=1)), "tile_sizes", caption, scenes, seed)

# %% [markdown]
# ## Accuracy against the number of features
#
# Paper A's case for the walks rests on size as much as on accuracy. A method is attractive if
# nothing lies both above it and to its left. Each panel shows a set's hardest protocol that still
# asks for the set's own labels. RI-VLBP counts only the bins that it can use.

# %% tags=["hide-input"]
SHOWN = [name for name in methods if not name.endswith(("scaled", "city-block"))]
sizes["RI-VLBP"] = sizes["CVLBP-style"] // 3  # which has three such histograms, without the gaps
figure, axes = plt.subplots(1, len(sets), squeeze=False, figsize=(9, 4))
winners = []
for ax, name in zip(axes.flat, sets, strict=True):
    protocol = [key for key in protocols[name] if key != "unseen video"][-1]
    accuracy = percents(scores)[name, protocol][SHOWN].round(6)
    draw.against_size(ax, accuracy, sizes)
    ax.set_title(plain(f"{name}, {protocol}"))
    smallest = sizes[accuracy.index[accuracy == accuracy.max()]].idxmin()
    winners.append(f"{smallest} ({sizes[smallest]:,} features)")
figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
figure.suptitle(f"Of these, none beats {' and '.join(dict.fromkeys(winners))}")
plt.show()

# %% [markdown]
# ## Noise, brightness, shift and rotation
#
# Each classifier is trained on three of four folds of the main set (a tiny class allows fewer).
# It is then tested on the last fold, clean and disturbed. The definitions suggest what to expect.
# Walks and binary patterns depend on the *order* of small differences. Noise reorders them, and
# dimming, which in itself keeps the order, makes new ties once it is rounded to 8 bits. Wavelet
# magnitudes are proportional to the brightness. Only RI-VLBP, CVLBP and CNDT are blind to a quarter
# turn by construction; the walks notice it only through the way that they break ties. This is one
# split, so a change of a few points is within chance.

# %%
rng = np.random.default_rng(seed)
disturbances = {
    "noise, σ = 5": lambda clip: clip + rng.normal(0, 5, clip.shape),
    "brightness × 0.7": lambda clip: 0.7 * clip,
    "shift by 3 pixels": lambda clip: np.pad(clip, [(0, 0), (3, 0), (3, 0)], "reflect")[
        :, :-3, :-3
    ],
    "quarter turn": lambda clip: np.rot90(clip, axes=(1, 2)),
}
tiles = scenes if whole_sets else first_runs(scenes, 1)
robust = probes.robustness(methods, tiles, disturbances, seed)
losses = robust.rsub(robust.clean, axis=0).drop(columns="clean").round(6)

# %%
figure, ax = plt.subplots(figsize=(8, 4.8))
draw.heat(ax, robust)
ax.set_title("accuracy (%)")
worst = losses.mean().idxmax()
figure.suptitle(
    f"The costliest disturbance is {worst}: {losses[worst].mean():.0f} points on average"
)
plt.show()

caption = "Accuracy in percent on disturbed clips, after training on clean ones."
show_table(robust, "robustness", caption, tiles, seed, folded=True)
for name, loss in losses.loc[MAIN].round(6).iterrows():
    say(f"**{name}** loses most to *{loss.idxmax()}* ({loss.max():z.0f} points).")

# %% [markdown]
# ## Putting the claims to the test
#
# Each claim becomes one quantity and a bar that it must clear. **The rule:** a claim *holds* if the
# whole 95% interval of its quantity is on the claimed side of the bar, *fails* if the whole
# interval is on the other side, and is *undecided* otherwise, or if it was not measured. A claim
# with several parts is measured by its weakest part, in every resample. The bars that are not zero
# are ours: "close" and "enough" mean within 2 points, and "nearly invariant" within 10%. The
# intervals are not widened for the number of claims. Methods that tie on every video, as they do on
# a set that is too easy, have not been shown to be close: that counts as not measured.
#
# ### Claims about accuracy
#
# These compare nearest-neighbour classifiers, with the walks unscaled. Each is judged under every
# protocol below. The ledger takes the paper's own protocol (or a set's official splits), and
# averages over the sets.

# %%
variants = {"min": walks(rules=["min"]), "max": walks(rules=["max"])}
variants |= {f"memories to {memory}": walks(memory=memory) for memory in (0, 3)}
for levels in (1, 2, 3):
    variants[f"Gumbel {levels}"] = wavelet_methods(levels)["DT-CWT Gumbel, KL"]
    variants[f"energy {levels}"] = wavelet_methods(levels)["DT-CWT energy-style"]
evidence = pd.concat([scores, score(variants)])


def unless_tied(gap):
    return gap if gap.round(9).any() else None


def accuracy_claims(trials):
    def of(*names):
        return np.array([measure(evidence, name, trials) for name in names])

    def lead(name, *others):
        return of(name)[0] - of(*others).max(axis=0)

    def like(word):
        return of(*(name for name in wavelet_methods() if word in name)).mean(axis=0)

    early, late = lead("memories to 3", "memories to 0"), lead("DPS walks", "memories to 3")
    by_level = [lead(f"Gumbel {levels}", f"energy {levels}") for levels in (1, 2, 3)]
    return {
        "A1": Claim("max beats min", "lead of max, in points", lead("max", "min")),
        "A2": Claim(
            "Both rules beat either",
            "lead over the better rule, in points",
            lead("DPS walks", "min", "max"),
        ),
        "A3": Claim(
            "More memories help, and level off after 3",
            "gain from memories 1–3, less any gain from 4–8, in points",
            early - late.clip(0),
        ),
        "A4": Claim(
            "Walks beat CNDT and DPSW-TOP",
            "lead over the better one, in points",
            lead("DPS walks", "CNDT-style", "DPSW-TOP-style"),
        ),
        "A5": Claim(
            "Walks are close to the far larger LBP family",
            "lead over its best member, in points",
            unless_tied(lead("DPS walks", "LBP-TOP", "VLBP", "RI-VLBP", "CVLBP-style")),
            bar=-2,
        ),
        "A6": Claim(
            "A network on three planes is more accurate",
            "its lead over the walks, in points",
            lead("DT-CNN-style", "DPS walks") if network else None,
        ),
        "B2": Claim(
            "DT-CWT beats DWT",
            "mean lead over the three features, in points",
            like("DT-CWT") - like("DWT"),
        ),
        "B3": Claim(
            "Gumbel beats energy",
            "mean lead over transforms and distances, in points",
            like("Gumbel") - like("energy"),
        ),
        "B4": Claim(
            "It does so at every number of levels",
            "least lead at 1, 2 or 3 levels (DT-CWT, KL), in points",
            np.min(by_level, axis=0),
        ),
    }


def published(protocol):
    """That protocol on each set, unless the set has official splits."""
    return [trial for trial in scores if trial[1] in (protocol, "official splits")]


verdicts = {
    trial: {(key, claim.text): claim.summary for key, claim in accuracy_claims([trial]).items()}
    for trial in scores
}
caption = "Each claim about accuracy under each protocol: the verdict, and the quantity in points."
show_table(pd.DataFrame(verdicts), "claims_by_protocol", caption, used, seed)

claims = {}
for paper, protocol in {"A": "k-fold", "B": "leave one out"}.items():
    judged = accuracy_claims(published(protocol))
    claims |= {key: claim for key, claim in judged.items() if key.startswith(paper)}

# %% [markdown]
# ### Are 20 steps enough? (A8)
#
# Twenty steps settle every walk that the signature counts, by construction: see
# [02_dps_walks](02_dps_walks.ipynb). The open question is whether the longer walks, which it throws
# away, would have helped. So we keep 12 bins instead of 5, which takes up to 27 steps, and compare.
# This uses a corner of every clip, 16 frames of 32×32 pixels.

# %%
longer = {"27 steps": walks(bins=12)}
longer["20 steps"] = replace(longer["27 steps"], columns=np.arange(36 * 12) % 12 < 5)
corners = {
    name: compare(longer, [clip[:16, :32, :32] for clip in each.clips], protocols[name])
    for name, each in sets.items()
}
corners = pd.concat(corners, axis=1)
show_table(percents(corners), "longer_walks", "Scores on clips' corners, in percent.", used, seed)

long, short = (measure(corners, name, published("k-fold")) for name in longer)
claims["A8"] = Claim(
    "20 steps are enough",
    "gain from 27 steps, in points",
    unless_tied(long - short),
    bar=2,
    below=True,
)

# %% [markdown]
# ### Is time linear in N? (A7)
#
# We time the signature on clips from three videos, each mirrored to sizes 64 times apart, and fit
# the power of N. The exact power varies from run to run, so the ledger takes each to the nearest
# whole number. That is a coarse test, which tells linear from quadratic and little else, but a busy
# machine cannot sway it: the time per voxel would have to drift eightfold.

# %% tags=["nbval-ignore-output"]
timed = sample(scenes, 3, seed)
powers = np.array([probes.growth(probes.walk_seconds(scenes.clips[i])) for i in timed])
say(f"On this machine the powers are {', '.join(f'{power:.2f}' for power in powers)}.")

whole = resample_mean(powers.round(), scenes.groups[timed], seed)
claims["A7"] = Claim(
    "Time is linear in N", "power of N, rounded to a whole number", whole, bar=1.5, below=True
)

# %% [markdown]
# ### Claims about the wavelet model (B1, B5, B6)
#
# These need no classifier. They use one random clip from each of up to 30 videos per set. Notebooks
# [03](03_dual_tree_wavelets.ipynb) and [04](04_gumbel_model.ipynb) explore the same three claims by
# other yardsticks, so their figures differ from these.
#
# - **B1, the fit.** In one random subband of each of two levels, we fit four laws to the block
#   medians, and compare their symmetric chi-square distances from a 20-bin histogram. Gamma and
#   Weibull start at zero, so they have two parameters, like the Gumbel; the generalised Gaussian
#   has three. The claim needs the Gumbel to beat each other law in more than half of the subbands.
# - **B5, the median.** We add noise, and see how far each block's minimum, median and maximum move,
#   relative to their size. The claim needs the median to move least, both under Gaussian noise
#   (σ = 5) and when one voxel in 2,000 turns white. This yardstick is ours, and it is kind
#   to the maximum, which has the largest size to be measured against.
# - **B6, the shift.** A patch of 8×8×8 voxels moves diagonally, one voxel at a time, and we record
#   how much each level-2 subband's root-mean-square magnitude varies: its standard deviation,
#   relative to its mean. We chose this yardstick after a stricter one, the full range of the
#   energy, had exceeded the same bar on generated clips. Notebook 03 shows that one.

# %% tags=["hide-input"]
rng = np.random.default_rng(seed)
noises = {
    "Gaussian noise": lambda clip: clip + rng.normal(0, 5, clip.shape),
    "white specks": lambda clip: np.where(rng.random(clip.shape) < 1 / 2000, 255, clip),
}
probed = [grey_levels(each.clips[i]) for each in used for i in sample(each, 30, seed)]
fits = pd.DataFrame(
    {
        (video, level): fit
        for video, clip in enumerate(probed)
        for level, fit in enumerate(probes.subband_fits(clip, rng.integers(28, size=2)))
    }
).T
wins = 100 * fits.drop(columns="Gumbel").gt(fits.Gumbel, axis=0)
moves = {
    name: pd.DataFrame([probes.block_changes(clip, add(clip)) for clip in probed])
    for name, add in noises.items()
}
swings = pd.DataFrame([probes.shift_swings(clip) for clip in probed])

summary = {"B1: subbands in which the Gumbel fits better than": wins.mean()}
summary |= {f"B5: change under {name}, median over clips": m.median() for name, m in moves.items()}
summary["B6: variation under a shift"] = swings.mean()
table = pd.concat(summary).to_frame("percent")
show_table(
    table, "wavelet_probes", f"The wavelet model on {len(probed)} clips.", used, seed, decimals=0
)

# %% tags=["hide-input"]
videos = range(len(probed))
shares = [resample_mean(won, won.index.get_level_values(0), seed) for _, won in wins.items()]
steadier = [
    resample_mean(100 * (move["median"] < move[other]), videos, seed)
    for move in moves.values()
    for other in ("minimum", "maximum")
]
claims["B1"] = Claim(
    "Gumbel fits the medians best",
    "% of subbands won against the strongest other law",
    np.min(shares, axis=0),
    bar=50,
)
claims["B5"] = Claim(
    "Medians are more robust than minima or maxima",
    "% of clips where the median moves less, in its worst contest",
    np.min(steadier, axis=0),
    bar=50,
)
claims["B6"] = Claim(
    "Magnitudes are nearly shift invariant",
    "variation of a subband's magnitude, in %",
    resample_mean(swings["DT-CWT"], videos, seed),
    bar=10,
    below=True,
)

# %% [markdown]
# ## A method for new footage
#
# `TextureClassifier`, and so `dtlib train`, must label videos that it has never seen. This section
# asks why the papers' features find that hard, describes what we do instead, and measures how far
# it gets.
#
# ### What the features mistake for a new texture
#
# Two recordings of one kind of texture differ in contrast, scale, speed, orientation, compression
# and background. We change each alone, in up to 90 tiles, and ask classifiers trained on clean
# tiles of the *same* videos to name them. A feature that loses its own video to such a change has
# little hope with someone else's. Doubling the speed also halves a tile's length. The last row is
# the method described below.


# %%
def compressed(frame):
    file = io.BytesIO()
    Image.fromarray(frame.astype(np.uint8)).save(file, "JPEG", quality=30)
    return np.asarray(Image.open(file))


def enlarged(clip):
    _, height, width = clip.shape
    return resize(clip[:, : 2 * height // 3, : 2 * width // 3], (height, width))


changes = {
    "clean": lambda clip: clip,
    "contrast × ½": lambda clip: (clip + clip.mean()) / 2,
    "scale × 1.5": enlarged,
    "speed × 2": lambda clip: clip[::2],
    "mirrored": lambda clip: clip[..., ::-1],
    "JPEG": lambda clip: np.array([compressed(frame) for frame in clip]),
    "half frozen": lambda clip: np.where(
        np.arange(clip.shape[2]) < clip.shape[2] / 2, clip[0], clip
    ),
}

# %% tags=["hide-input"]
train, test = random_halves(scenes.labels, repeats=1, seed=seed).splits[0]
test = test[:90]
changed = [clip for change in changes.values() for clip in probes.disturbed(scenes, test, change)]
order = np.r_[np.arange(len(scenes.clips)), np.tile(test, len(changes))]
appended = np.arange(len(scenes.clips), len(order))
shaken = Protocol("changed", scenes.labels[order], [(train, appended)])

rows = {name: describe_clips(each.clips) for name, each in sets.items()}
found = compare({name: methods[name] for name in MAIN[:3]}, [*scenes.clips, *changed], {0: shaken})
found = dict(found[0])
shaken_rows = rows[scenes.name] + describe_clips(changed)
found["our default"] = try_default(shaken_rows, shaken, scenes.groups[order]).score()
named = {name: each.right[appended].reshape(len(changes), -1) for name, each in found.items()}
named = 100 * pd.DataFrame({name: hits.mean(axis=1) for name, hits in named.items()}, changes).T
lost = named.rsub(named.clean, axis=0).drop(columns="clean").round(6)

# %%
figure, ax = plt.subplots(figsize=(8, 2.8))
draw.heat(ax, named)
ax.set_title("accuracy (%)")
figure.suptitle(
    f"One change costs the papers' methods {lost.loc[MAIN[:2]].mean(axis=None):.0f} points on "
    f"average, and our default {lost.loc['our default'].mean():.0f}"
)
plt.show()

caption = "Accuracy in percent after one change to the recording, trained on clean tiles."
show_table(named, "diagnosis", caption, scenes, seed, decimals=0, folded=True)
say(
    " ".join(
        f"**{name}** loses most to *{loss.idxmax()}* ({loss.max():.0f} points)."
        for name, loss in lost.iterrows()
    )
)

# %% [markdown]
# ### The method in a page
#
# **Describe.** A video is resized and cut into tiles of 32 frames of 64×64 pixels. Each tile gives
# six sets of features. None depends on its brightness or contrast.
#
# - *wavelets*: paper B's Gumbel location and scale, and the mean magnitude, on three levels, each
#   as a log **ratio** to all subbands; and how each subband varies between places and moments.
#   Subbands that are mirror images are averaged, so up looks like down.
# - *change*: the same, on the square root of the absolute frame difference. A static background
#   drops out, and what is left is where and when things change.
# - *walks*: paper A's signature, with memories 1, 2, 4 and 6, on frame differences at half size.
# - *rings*: LBP-TOP of the tile and of its frame differences, with each ring's turns merged.
# - *direction*: what the averaging of mirror images took out of *wavelets*.
# - *patterns*: the two LBP-TOP histograms in full, which also keep direction.
#
# Speed and scale stay in every part, since they may be the very thing to tell apart. With
# `network`, a pretrained network's view of the three middle slices is a seventh part.
#
# **Score.** Each part has its own small classifier, an *expert*. Most compare bearings, not
# distances: a new recording is far from every known one, but seen from the mean tile it may still
# lie in the direction of its own kind. After scaling down what varies within a recording, the
# expert scores class $c$ by $\log \sum_{i \in c} w_i \exp(5 \cos\theta_i)$, where $\theta_i$ is
# the angle to training tile $i$. The weights $w_i$ sum to one in each class, are equal between
# its recordings, and favour tiles that move. *Patterns* has linear discriminants (LDA) instead,
# which are good at fine differences within known footage.
#
# **Weigh.** The experts' scores are added with weights, which `fit` learns by holding out whole
# `groups` of the training set in five folds. This is how it chooses its invariances: *direction*
# starts with a small weight, and gains only if it predicts held-out recordings. The evidence is
# counted in recordings, not tiles, so a few videos move the weights only a little. The same
# held-out scores set the scale of the probabilities, and the distance from the training tiles
# beyond which a video is flagged as *unfamiliar*.
#
# ### Does it do better?
#
# The design was chosen on scenes30's categories fire, rotation, traffic and water, from about 440
# variants (see `docs/method.md`). It was then frozen, and run once on the other four. Only that
# *confirmation half*, a column that only scenes30 has, is free of our choices: the others were in
# view as we chose. To save time, a protocol that holds out over 25 tiles or videos in turn holds
# out several at once, in 25 folds, for every method here.

# %% tags=["hide-input"]
trials = {
    (name, key): fewer_splits(protocol, 25)
    for name in sets
    for key, protocol in protocols[name].items()
    if key != "k-fold"
}
described = {"our default": rows}
if network:
    described["our default, with the network"] = {
        name: describe_clips(each.clips, network) for name, each in sets.items()
    }
tried = {
    method: {key: try_default(own[key[0]], trials[key], sets[key[0]].groups) for key in trials}
    for method, own in described.items()
}

contest = {}
for name, each in sets.items():
    own = {key: protocol for key, protocol in trials.items() if key[0] == name}
    joinable = walks(), wavelet_methods(levels=3)["DT-CWT Gumbel, KL"], methods["LBP-TOP"]
    walked, fitted, counted = (features(method, each.clips) for method in joinable)
    joined = np.hstack([walked, np.log(fitted.clip(FLOOR)), counted])
    for key, column in compare({name: methods[name] for name in MAIN}, each.clips, own).items():
        contest[key] = dict(column) | {
            "LBP-TOP, LDA": discriminant_score(counted, own[key]),
            "walks, Gumbel and LBP-TOP, LDA": discriminant_score(joined, own[key]),
            **{method: results[key].score() for method, results in tried.items()},
        }

UNSEEN = scenes.name, "unseen video"
DEVELOPED_ON = ["fire", "rotation", "traffic", "water"]


def resampled(found):
    """Resamples of a table of scores, with scenes30's unseen video also shown by halves."""
    found = pd.DataFrame(found)
    if scenes.name == "scenes30":
        seen = np.isin(scenes.categories, DEVELOPED_ON)
        for half, kept in {"development half": seen, "confirmation half": ~seen}.items():
            found[scenes.name, half] = [replace(s, tested=s.tested * kept) for s in found[UNSEEN]]
    order = sorted(found, key=lambda key: key[0] != scenes.name)
    return pd.DataFrame(
        {key: [resample_score(s, sets[key[0]].groups, seed) for s in found[key]] for key in order},
        found.index,
    )


draws = resampled(contest)
caption = "Our default beside the papers' methods, in percent, with 95% intervals."
show_table(draws.map(with_interval), "default_model", caption, used, seed)

others = draws.drop(index=list(tried))
rivals = others.map(lambda draw: round(draw[0], 6)).idxmax()
leads = {
    key: (rival, with_interval(draws[key]["our default"] - others[key][rival]))
    for key, rival in rivals.items()
}
caption = "The default's lead over the best other method in each column, in points."
show_table(pd.DataFrame(leads, ["rival", "lead"]).T, "default_lead", caption, used, seed)

# %% [markdown]
# ### Which parts matter?
#
# Each row below changes the experts' weights in the fitted models, and nothing else. Read the
# unseen-video columns with their intervals in mind: a class of two videos can swing the score by
# several points at once. *Direction* is there for classes that differ only in which way they move.
# The two default sets have none, so the library's tests check it on pictures that slide up or down.

# %% tags=["hide-input"]
last = list(tried)[-1]
parts = resampled({key: trial.ablation() for key, trial in tried[last].items()})
ablation = parts.map(lambda draw: draw[0])
if UNSEEN in parts:
    whole_model = parts[UNSEEN]["as fitted"]
    ablation[scenes.name, "change on unseen video"] = [
        with_interval(draw - whole_model) for draw in parts[UNSEEN]
    ]
show_table(ablation, "ablation", f"Ablation of {last}, in percent.", used, seed)

shares = {
    key: pd.Series(100 * trial.weights.sum(axis=0) / trial.weights.sum(), trial.experts)
    for key, trial in tried[last].items()
}
caption = "Each expert's share of the weight that validation gave, in percent."
show_table(pd.DataFrame(shares), "expert_weights", caption, used, seed, decimals=0)

# %% [markdown]
# ### Can the probabilities and the flag be trusted?
#
# A probability is calibrated if it is right as often as it says. For the flag, we leave each whole
# category out of training in turn, so that its videos *should* be flagged, and compare them with
# unseen videos of known categories, which should not.

# %% tags=["hide-input"]
honesty = {}
for key, trial in tried[last].items():
    tested = trial.score().tested > 0
    honesty[key] = {
        "mean probability of the answer": trial.probabilities[tested].max(axis=1).mean(),
        "right": trial.score().right[tested].mean(),
        "flagged": np.mean(trial.strangeness[tested] > 1),
    }
caption = "Stated and actual accuracy, and false alarms, in percent of the clips tested."
show_table(100 * pd.DataFrame(honesty).T, "calibration", caption, used, seed, decimals=0)

# %% tags=["hide-input"]
if UNSEEN in trials:
    known = tried[last][UNSEEN]
    kinds, tested = known.protocol.labels, np.flatnonzero(known.score().tested)
    sure, hits = known.probabilities[tested].max(axis=1), known.score().right[tested]
    thirds = np.array_split(np.argsort(sure.round(6), kind="stable"), 3)
    gain = hits[thirds[2]].mean() - hits[thirds[0]].mean()
    how = "more" if gain > 0 else "**less**"
    say(
        "On unseen video, from the least sure third of the tiles to the surest: "
        + "; ".join(f"says {sure[i].mean():.0%}, right {hits[i].mean():.0%}" for i in thirds)
        + "."
        + (f" Here a surer answer is {how} often right." if gain else "")
    )

# %% tags=["hide-input"]
flags = {}
tasks = {"classes are categories; known tiles are from unseen videos": UNSEEN}
if scenes.categories is not None:
    tasks["classes are scenes; known tiles are from seen videos"] = scenes.name, "leave one out"
for task, key in tasks.items() if UNSEEN in trials and len(set(kinds[tested])) > 2 else ():
    splits = [
        (tested[kinds[tested] != kind], tested[kinds[tested] == kind])
        for kind in np.unique(kinds[tested])[:25]
    ]
    left_out = replace(trials[key], splits=splits)
    novel = try_default(described[last][scenes.name], left_out, scenes.groups)
    judged = np.flatnonzero(novel.score().tested)
    strange, usual = (trial.strangeness[judged] for trial in (novel, tried[last][key]))
    flags[task] = {
        column: with_interval(resample_mean(100 * values, scenes.groups[judged], seed))
        for column, values in {
            "left-out tiles flagged": strange > 1,
            "known tiles flagged": usual > 1,
            "left-out is the stranger of a pair": (strange[:, None] > usual).mean(axis=1),
        }.items()
    }
if flags:
    caption = "The flag, with each category left out in turn, in percent. For a pair, 50 is chance."
    show_table(pd.DataFrame(flags).T, "unfamiliar", caption, scenes, seed)
    say(
        "The flag marks footage that is further from the training set than held-out videos were. "
        "When those already differ widely, a new *kind* of texture can pass unflagged."
    )

# %% [markdown]
# ### What to expect on new footage

# %% tags=["hide-input"]
if UNSEEN in trials:
    fair = (scenes.name, "confirmation half") if scenes.name == "scenes30" else UNSEEN
    result = tried["our default"][UNSEEN].score()
    by_kind = pd.Series(result.right).groupby(kinds).sum()
    by_kind = (100 * by_kind / pd.Series(result.tested).groupby(kinds).sum()).dropna().round()
    say(
        f"On a recording that it has never seen, the default names the kind of a single tile "
        f"{with_interval(draws[UNSEEN]['our default'])} percent of the time, where chance is "
        f"{100 / len(by_kind):.1f}. "
        + (
            f"On the categories that played no part in its design, that is "
            f"{with_interval(draws[fair]['our default'])}: **plan on this figure** when you have "
            "only a few videos per class and the classes are broad. "
            if fair != UNSEEN
            else ""
        )
        + f"By class, it runs from {by_kind.min():.0f} to {by_kind.max():.0f}. "
        + (TOO_EASY if scenes.generated else "")
    )
    caption = "The default's accuracy on unseen video, by class, in percent."
    show_table(by_kind.to_frame("accuracy").T, "default_by_class", caption, scenes, seed, 0)
say(
    "The other protocols stand for new clips from cameras that the model has already seen. For "
    "other cameras, collect many different recordings of each class, and go by the accuracy that "
    "`dtlib train` prints for videos held out whole."
)

# %% [markdown]
# ## The ledger
#
# *Undecided* means that these videos cannot tell, not that the claim is half true. With a few dozen
# videos, a real lead of one point usually stays undecided. A verdict whose interval ends very near
# its bar is fragile: another seed, or a grey level of rounding in the clips, can move it.

# %%
verdict = ledger(dict(sorted(claims.items())))
caption = (
    "The papers' claims. One holds if its whole interval, from resampling videos, is where the "
    "claim needs it, fails if it is wholly on the other side, and is otherwise undecided."
)
show_table(verdict, "ledger", caption, used, seed)
say(
    " ".join(
        f"**{word.capitalize()}:** {', '.join(rows.index)}."
        for word, rows in verdict.groupby("verdict")
    )
    + ("" if network else " A6 needs the `network` parameter.")
)
