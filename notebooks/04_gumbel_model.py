# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4 · Two numbers for each subband
#
# **The transform of [lesson 3](03_dual_tree_wavelets.ipynb) turns a small clip into half a million
# complex numbers. Can 112 real ones say what kind of texture it was?**
#
# Paper B ([Qiao et al., 2013](https://doi.org/10.1155/2013/762472)) gets there in three moves. It
# takes *medians* of small blocks of each subband, fits a *Gumbel* distribution to them, and
# compares two clips by the *divergence* between their fitted distributions. We will derive each
# move, and check the paper's reasons for it.
#
# Our copy of the paper has its text, but not its mathematics, figures or tables. So there are two
# kinds of note. **Ours, for a gap in our copy** marks something that the authors do print and we
# could not read. Plain **Ours** marks a detail that we had to settle in order to run the method,
# and did not find in the text.

# %% tags=["parameters"]
video = None  # a video file to study instead of the generated clip
data = None  # a set's name or a folder, to test the model on; scenes30 by default
groups = None  # the column of your CSV list that tells which videos share a recording
seed = 0

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import integrate, special, stats

import dtlib
from dtlib.plots import say, show_table, use_theme
from dtlib.plots import wavelets as draw
from dtlib.plots.volumes import numbers
from dtlib.study import densities, variants
from dtlib.study.disturbances import flash, noise, specks
from dtlib.study.evidence import some_clips
from dtlib.video import TEXTURES, generate
from dtlib.video.levels import grey_levels
from dtlib.wavelets import kl_matrix, subband_magnitudes

use_theme()
rng = np.random.default_rng(seed)

if video is None:
    name, clip = "generated waves", generate("waves", seed=seed)
else:
    name, clip = "your video", dtlib.read_video(video, frames=32, side=64)[:, :64, :64]
    if np.ptp(clip) == 0:
        raise ValueError(f"{video} starts with blank frames, which leave nothing to fit")
scenes = dtlib.datasets.choose(data, "scenes30", tile=128, groups=groups)
say(f"The examples use {name}. Later we test the model on many videos. {scenes.caption}")

finest = subband_magnitudes(clip, levels=1)[0]
band = finest.mean(axis=(0, 1, 2)).argmax()
subband = finest[..., band]
medians = dtlib.block_medians(subband).astype(float)

figure, axes = plt.subplots(1, 4, figsize=(10, 2.8), width_ratios=[1, 1, 1, 1.6])
stages = {
    "the middle frame": clip[len(clip) // 2],
    f"magnitudes of band {band}": subband[len(clip) // 4],
    "their block medians": medians.reshape(np.array(subband.shape) // 2)[(len(clip) - 1) // 8],
}
for ax, (title, image), colours in zip(
    axes, stages.items(), ["gray", "magma", "magma"], strict=False
):
    ax.imshow(image, cmap=colours)
    ax.set(title=title, xlabel="x", ylabel="y")
location, scale = draw.gumbel_histogram(axes[3], medians)
figure.suptitle(
    f"{subband.size:,} magnitudes become two numbers: location {location:.1f} and scale {scale:.1f}"
)
plt.show()

# %% [markdown]
# We keep only the **magnitudes** of the coefficients. Their phases say exactly where each stripe
# lies, which is just what a texture's signature should forget.
#
# ## Block medians, by hand
#
# Cut a subband into small blocks that do not overlap, and replace each block by its median.
#
# > **Ours, for a gap in our copy.** The paper prints its block size. We use 2×2×2 coefficients
# > along $(t, y, x)$, and try a larger block below.
#
# > **Ours.** Blocks start at index 0 on each axis, and coefficients left over at the far ends are
# > dropped. The median of eight values is the mean of the middle two. A clip so small that a
# > subband holds no whole block is an error: for two levels, each side must be at least 5.
#
# Here is a subband of 2×2×5 magnitudes. It has room for two blocks.

# %%
tiny = np.array([[[3, 5, 8, 6, 2], [4, 2, 9, 7, 5]], [[6, 40, 7, 12, 1], [1, 4, 10, 9, 3]]])

# %%
figure, axes = plt.subplots(1, 3, figsize=(9, 2.2), width_ratios=[5, 5, 2.4])
panels = {f"magnitudes at t = {t}": (tiny[t], 2) for t in range(2)}
panels["block medians"] = dtlib.block_medians(tiny).reshape(1, 2), 1
for ax, (title, (values, side)) in zip(axes, panels.items(), strict=True):
    numbers(ax, values, top=14)
    ax.set_title(title)
    for block in range(2):
        outline = (block * side - 0.46, -0.46), side - 0.08, side - 0.08
        ax.add_patch(plt.Rectangle(*outline, fill=False, color=f"C{block}", linewidth=3))
figure.suptitle(
    "Each block gives one median, and the wild 40 leaves no trace (after paper B's Fig. 3)"
)
plt.show()

# %% [markdown]
# The first block, sorted, is 1 2 3 **4 4** 5 6 40, so its median is 4. The second is
# 6 7 7 **8 9** 9 10 12, which gives 8.5. The last column belongs to no block.


# %%
def block_medians(magnitudes, side=2):
    corners = product(*(range(0, n - side + 1, side) for n in magnitudes.shape))
    blocks = [magnitudes[t : t + side, y : y + side, x : x + side] for t, y, x in corners]
    return np.median(blocks, axis=(1, 2, 3))


for each in (tiny, subband):
    assert np.allclose(block_medians(each), dtlib.block_medians(each))
block_medians(tiny)

# %% [markdown]
# ## Why the median?
#
# A block could as well give its minimum or its maximum. The paper rejects each for a reason of its
# own:
#
# - the **minimum** is near zero, so it carries too little to classify by;
# - the **maximum** is disturbed by noise, and by changes that soon pass.
#
# We can measure the size of the one and the steadiness of the other. Here are three disturbances:
# Gaussian *noise* on every voxel, *specks* that turn a few voxels white, and a *flash* that
# brightens one frame. How far does each statistic move in the average block of two levels?
#
# > **Ours.** The disturbances are our own. So is the yardstick, and therefore we show two: the
# > change in grey levels, and the change relative to the statistic's own size.

# %%
grey = grey_levels(clip)
strengths = {
    "noise (s.d., grey levels)": (noise, [0.5, 1, 2, 4, 8]),
    "specks (% of voxels)": (specks, [0.01, 0.03, 0.1, 0.3, 1]),
    "flash (gain)": (flash, [1.1, 1.25, 1.5, 1.75, 2]),
}
disturbances = {  # each strength has the same random draws
    kind: {s: disturb(grey, np.random.default_rng(seed), s).clip(0, 255) for s in steps}
    for kind, (disturb, steps) in strengths.items()
}
moves = pd.DataFrame(
    {
        (kind, strength): variants.block_changes(grey, changed)
        for kind, versions in disturbances.items()
        for strength, changed in versions.items()
    }
).T
steadier = {m: moves[m]["median"] < moves[m]["maximum"] for m in ("absolute", "relative")}

figure, axes = plt.subplots(2, 3, figsize=(10, 5), sharex="col", sharey="row")
for row, measure, unit in zip(axes, steadier, ["grey levels", "% of its size"], strict=True):
    for ax, (kind, versions) in zip(row, disturbances.items(), strict=True):
        for statistic, style in zip(variants.STATISTICS, ["v--", "o-", "^:"], strict=True):
            ax.loglog(moves[measure][statistic][kind], style, label=statistic)
        ax.set(xlabel=kind, ylabel=f"change ({unit})")
        ax.set_xticks(list(versions), map(str, versions))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
        ax.label_outer()
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
figure.suptitle(
    f"The median moves less than the maximum in {steadier['absolute'].sum()} of {len(moves)} "
    f"trials; relative to its size, in {steadier['relative'].sum()}"
)
plt.show()

least, middle, most = np.dstack(variants.block_statistics(grey)).mean(axis=(1, 2))
say(
    f"In this clip, the average block has a minimum of {least:.1f} grey levels, a median of "
    f"{middle:.1f} and a maximum of {most:.1f}. So the minimum is {least / middle:.0%} of the "
    "median."
)

# %% [markdown]
# The yardstick matters. A speck makes a few coefficients huge, which the maximum reports in full.
# Noise jostles every coefficient, and the maximum, being the largest, has the most to set that
# against. The minimum, for its part, sinks towards zero as blocks grow, so the paper's reason may
# weigh more with its blocks than with ours.
#
# Neither yardstick is what the authors care about in the end, which is recognition. The
# [verdict](07_verdict.ipynb) classifies by all three statistics, on clean and on disturbed clips.
#
# ## The Gumbel distribution
#
# The histogram in the opening figure is lopsided: a steep rise and a long tail. The paper models it
# by the **Gumbel distribution**, with a **location** $u$ (where the peak is) and a **scale**
# $\beta$ (how wide it is):
#
# $$p(x) = \frac1\beta \exp\left(-z - e^{-z}\right), \qquad z = \frac{x - u}{\beta}$$
#
# Its mean is $u + \gamma\beta$, where $\gamma = 0.5772\ldots$ is Euler's constant, and its standard
# deviation is $\pi\beta / \sqrt6$.
#
# The Gumbel is famous as the law of the *maximum* of many values. No such theorem covers the median
# of eight, and the density even gives a little weight to negative magnitudes. So it is a convenient
# shape and no more, and we shall have to see how well it fits.
#
# ## Fitting it
#
# **Maximum likelihood** chooses the $u$ and $\beta$ under which the medians $x_1, \dots, x_n$ are
# most probable. The logarithm of their joint density is
#
# $$\ell(u, \beta) = -n \ln\beta - \sum_i z_i - \sum_i e^{-z_i}.$$
#
# At the peak both derivatives vanish. Since $\partial z_i / \partial u = -1/\beta$, the first gives
#
# $$\frac{\partial\ell}{\partial u} = \frac1\beta \Big(n - \sum_i e^{-z_i}\Big) = 0
#   \quad\Longrightarrow\quad u = -\beta \ln\Big(\frac1n \sum_i e^{-x_i/\beta}\Big).$$
#
# So the location follows from the scale. Since $\partial z_i / \partial\beta = -z_i/\beta$, the
# second is
#
# $$\frac{\partial\ell}{\partial\beta}
#   = \frac1\beta \Big(-n + \sum_i z_i - \sum_i z_i e^{-z_i}\Big) = 0.$$
#
# By the first equation, the weights $w_i = e^{-z_i}/n$ sum to one. Multiply the second by
# $-\beta^2/n$, and $u$ cancels, which leaves one equation in one unknown:
#
# $$F(\beta) = \beta - \bar x + \sum_i w_i x_i = 0, \qquad
#   w_i = \frac{e^{-x_i/\beta}}{\sum_j e^{-x_j/\beta}}$$
#
# In words: *the scale is the gap between the plain mean and a mean that favours small values.* Its
# derivative is $F'(\beta) = 1 + \operatorname{Var}_w(x) / \beta^2$, which is positive, so there is
# just one root. Newton's method, $\beta \leftarrow \beta - F/F'$, finds it in a few steps. Like the
# paper, we start from the *moment* estimate $\beta = \sqrt6\, s / \pi$, where $s$ is the standard
# deviation.
#
# > **Ours, for a gap in our copy.** The text names this method. The equations above are our own
# > derivation of it, and carry no numbers because we could not read the paper's.
#
# > **Ours.** We measure $x$ from its minimum, which changes no weight and keeps the exponentials in
# > range. If all medians are equal, as in an empty subband, the location is that value and the
# > scale is 0.


# %%
def newton_steps(x):
    """Ever better estimates of the scale, for samples whose minimum is 0."""
    scale = np.sqrt(6) * x.std() / np.pi
    for _ in range(50):
        yield scale
        weights = np.exp(-x / scale) / np.exp(-x / scale).sum()
        mean = weights @ x
        step = (scale - x.mean() + mean) / (1 + weights @ (x - mean) ** 2 / scale**2)
        if abs(step) < 1e-10 * scale:
            return
        scale -= step


def fit_gumbel(samples):
    least = samples.min()
    x = samples.astype(float) - least
    if not x.any():
        return least, 0.0
    *_, scale = newton_steps(x)
    return least - scale * np.log(np.mean(np.exp(-x / scale))), scale


three = np.array([1.0, 2.0, 6.0])
print("scale:", " → ".join(f"{scale:.4f}" for scale in newton_steps(three - 1)))
print("location {:.4f}, scale {:.4f}".format(*fit_gumbel(three)))

for each in (three, medians):
    assert np.allclose(fit_gumbel(each), dtlib.fit_gumbel(each), rtol=1e-4)
    assert np.allclose(fit_gumbel(each), stats.gumbel_r.fit(each), rtol=1e-4)
print("dtlib and SciPy agree")

# %% [markdown]
# Check the three samples 1, 2 and 6 on a calculator. With $\beta$ as printed, the weights are in
# the ratio $1 : e^{-1/\beta} : e^{-5/\beta}$. Their weighted mean plus $\beta$ should be the plain
# mean, 3. On our subband's medians, we can watch Newton's method climb.

# %%
scales = scale * np.linspace(0.6, 1.6, 60)
locations = location + scale * np.linspace(-0.5, 0.5, 60)
height = [stats.gumbel_r.logpdf(medians, locations[:, None], s).mean(axis=1) for s in scales]
x = medians - medians.min()
steps = np.array(list(newton_steps(x)))
ridge = [medians.min() - s * np.log(np.mean(np.exp(-x / s))) for s in scales]

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3))
hill = left.contourf(
    locations, scales, height, np.max(height) + np.linspace(-0.2, 0, 11), cmap="Blues"
)
figure.colorbar(hill, label="log-likelihood per median", format="%.2f")
left.plot(ridge, scales, "--", color="C1", label="best u for each β")
left.plot(location, scale, "*", color="white", markersize=13)
left.set(xlabel="location u", ylabel="scale β", xlim=locations[[0, -1]])
left.legend(loc="upper left")
right.semilogy(abs(steps[:-1] / steps[-1] - 1), "o-")
right.set(xlabel="Newton steps taken", ylabel="relative error of β", xticks=range(len(steps) - 1))
figure.suptitle("The likelihood has one peak, and each Newton step doubles the correct digits")
plt.show()

# %% [markdown]
# ## Is Gumbel the right shape?
#
# This section checks the paper's choice. If you only want the method, skip to *The signature*.
#
# The paper's Fig. 2 tries three better-known laws. Each has a scale $a$, and a parameter $b$ that
# changes its shape:
#
# | Density | Proportional to | In words |
# |:--|:--|:--|
# | gamma | $x^{b-1} e^{-x/a}$ | from a spike at zero (small $b$) to a bell (large $b$) |
# | Weibull | $x^{b-1} e^{-(x/a)^b}$ | likewise, but $b$ also sets how fast the tail dies |
# | generalised Gaussian | $e^{-\lvert (x - m)/a \rvert^b}$ | symmetric about $m$ |
#
# The paper's argument has two steps, both on one subband.
#
# 1. These three fit the **raw magnitudes** poorly. That is why it turns to block medians.
# 2. The Gumbel fits the **medians** better. Its chi-square distance from the histogram is 0.14,
#    against 0.24 for gamma and 0.57 for Weibull. (These are quoted from the paper, and are on its
#    data and its bins, so only their order can be compared with ours.)
#
# > **Ours, for a gap in our copy.** The paper prints its chi-square formula. Ours compares the
# > observed shares $o_k$ of a histogram's bins with the shares $e_k$ that a law expects:
# >
# > $$\chi^2 = \sum_k \frac{(o_k - e_k)^2}{o_k + e_k}$$
# >
# > Pearson's form divides by $e_k$ alone, which lets a few values in a thin tail decide the
# > contest. Without the figure, we also cannot be sure whether 0.24 and 0.57 belong to the medians
# > or to the raw magnitudes, so we try both readings.
#
# > **Ours.** There are 19 bins of equal width up to the 99th percentile, and one for the rest. The
# > first is open below. Gamma and Weibull start at zero, and $m$ is the mean. Other parameters are
# > fitted by maximum likelihood. Values are rounded to 0.001, and zeros (where nothing happens) are
# > left out, since two of the laws need positive values. Fewer values give a larger $\chi^2$, so we
# > draw only as many raw magnitudes as there are medians.

# %%
LAWS, CRITERIA = densities.LAWS, densities.CRITERIA
COLOURS = dict(zip(LAWS, ["C0", "C1", "C2", "C4"], strict=True))
samples = {
    "raw magnitudes": rng.choice(subband.ravel(), len(medians), replace=False),
    "block medians": medians,
}

figure, axes = plt.subplots(1, 2, figsize=(10, 3.4))
for ax, (kind, values) in zip(axes, samples.items(), strict=True):
    x, scores = densities.above_zero(values), densities.misfits(values)
    ax.set(xlabel=f"{kind} (grey levels)", ylabel="density", title="too few values to fit")
    if scores:
        edges = densities.bin_edges(x)
        heights = np.histogram(x, edges)[0] / len(x) / np.diff(edges)
        ax.stairs(heights, edges, fill=True, color="0.8")
        grid = np.linspace(edges[0], edges[-1], 300)
        for law, fit in densities.fit_laws(x).items():
            label = f"{law}, χ² = {scores[CRITERIA[0], law]:.4f}"
            ax.plot(grid, LAWS[law].pdf(grid, *fit), color=COLOURS[law], linewidth=2, label=label)
        best = min(LAWS, key=lambda law: scores[CRITERIA[0], law])
        ax.set(title=f"{best} fits best", ylim=(0, 1.6 * heights.max()))
        ax.legend(loc="upper right")
figure.suptitle(f"Four laws on band {band} of {name} (after paper B's Fig. 2)")
plt.show()

# %% [markdown]
# One subband is an anecdote, whoever wins it. So let us hold the same contest on seven random
# subbands of each of two levels, in one clip from each of up to thirty videos. In case our choices
# are unfair to someone, we repeat it with larger blocks, and with two more judges: $\chi^2$ on bins
# of equal *count*, and the likelihood, which needs no bins. (The caption calls the names of
# scenes30 "model-labelled" because a model, not a person, chose them. They play no part here.)

# %%
takes = some_clips(scenes, count=30, seed=seed)
small, large = (densities.subband_misfits(takes, 7, (side,) * 3, seed) for side in (2, 4))
tables = {
    "raw magnitudes": small["magnitudes"],
    "medians of 2×2×2": small["medians"],
    "medians of 4×4×4": large["medians"],
}
if small.empty:
    raise ValueError(f"the clips of {scenes.name} are too small or too still to fit laws to")
tables = {kind: table for kind, table in tables.items() if len(table)}  # small clips have too few
wins = pd.DataFrame(
    {
        (kind, criterion): {
            law: 100 * np.mean(table[criterion].idxmin(axis=1) == law) for law in LAWS
        }
        for kind, table in tables.items()
        for criterion in CRITERIA
    }
).T

figure, axes = plt.subplots(1, 3, figsize=(10, 3.3), sharex=True, sharey=True)
for ax, (kind, table) in zip(axes, tables.items(), strict=False):
    for law in LAWS:
        ax.ecdf(table[CRITERIA[0]][law], label=law, color=COLOURS[law], linewidth=2)
    ax.set(title=kind, xscale="log", xlim=(1e-3, 2), xlabel="χ² (further left is better)")
axes[0].set_ylabel("share of subbands below")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
won = wins["Gumbel"]["medians of 2×2×2", CRITERIA[0]]
footage = f"{len(takes)} {'generated' if scenes.generated else 'real'} videos"
figure.suptitle(f"In {footage}, the Gumbel best fits the 2×2×2 medians of {won:.0f}% of subbands")
plt.show()

caption = (
    f"How often each law fits best, in percent of {len(small)} subbands ({len(large)} with the "
    "larger blocks). Subbands with under 100 values that are not zero are left out."
)
show_table(wins, "density_contest", caption, data=scenes, decimals=0)

# %% tags=["hide-input"]
raw, fitted = small["magnitudes"][CRITERIA[0]], small["medians"][CRITERIA[0]]
rivals = [law for law in LAWS if law != "Gumbel"]
quoted = {"Gumbel": "0.14", "gamma": "0.24", "Weibull": "0.57", "generalised Gaussian": "–"}
typical = pd.DataFrame({kind: table[CRITERIA[0]].median() for kind, table in tables.items()})
typical = typical.loc[list(LAWS)].assign(**{"paper B (quoted; other data)": pd.Series(quoted)})
caption = "The median χ² over subbands, on bins of equal width, beside the paper's one subband."
show_table(typical, "density_distances", caption, data=scenes, decimals=3)


def share_won(rival_scores):
    return np.mean(fitted["Gumbel"] < rival_scores[rivals].min(axis=1))


def span(kind, law):
    return f"{wins[law][kind].min():.0f}% to {wins[law][kind].max():.0f}%"


on_raw, on_medians = (scores[rivals].min(axis=1).median() for scores in (raw, fitted))
say(
    f"**Step 1.** On raw magnitudes, the median χ² is {raw[rivals].median().max():.3f} for the "
    f"{raw[rivals].median().idxmax()}, the poorest of the three laws, and {on_raw:.3f} for each "
    f"subband's best. On medians the best scores {on_medians:.3f}. So here, raw magnitudes are "
    f"{'harder' if on_raw > on_medians else '**no harder**'} to fit than medians."
)
say(
    f"**Step 2.** The Gumbel fits the medians better than all three do in {share_won(fitted):.0%} "
    f"of the subbands, and better than they fit the raw magnitudes in {share_won(raw):.0%}. "
    + " ".join(
        f"On {kind}, the three judges give it {span(kind, 'Gumbel')} of the wins, gamma "
        f"{span(kind, 'gamma')}, and Weibull {span(kind, 'Weibull')}."
        for kind in list(tables)[1:]
    )
)

# %% [markdown]
# The authors' result is about one subband of their own videos, and nothing here contradicts it.
# What we tested is whether it carries over. Notice how much the block size matters, and remember
# that we do not know theirs. (Larger blocks also leave fewer medians, so chance decides more
# contests.)
#
# A scene that is busy in one corner and calm elsewhere gives a *mixture* of large and small
# medians, piled up near zero and with a long tail. Gamma and Weibull have a shape parameter that
# can follow this, whereas every Gumbel has the same skew. But a model need not be true to be
# useful. Location and scale still say how strong a subband is and how much it varies.
# [Notebook 6](06_wavelet_tables.ipynb) measures how well that recognises textures, and the
# [verdict](07_verdict.ipynb) asks whether a gamma law would do better.
#
# ## The signature
#
# Fit every subband, and stack the results. We use two levels, as the paper's Table 1 does. The
# final low-pass plays no part.
#
# > **Ours.** Rows run through the 28 bands of level 1 and then those of level 2, in lesson 3's
# > order, and each row is (location, scale). Nothing is rescaled. The signature is this array of
# > shape (56, 2). A classifier that wants a vector reads its 112 numbers row by row.


# %%
def signature(clip, levels=2):
    return np.array(
        [
            fit_gumbel(block_medians(abs(level[..., band])))
            for level in dtlib.wavelet_subbands(clip, levels)  # `subbands` of lesson 3
            for band in range(28)
        ]
    )


for each in (clip[:16, :32, :32], rng.integers(0, 256, (9, 14, 23), dtype=np.uint8)):
    assert np.allclose(signature(each), dtlib.gumbel_signature(each), rtol=1e-4, atol=1e-4)
print("dtlib agrees on all", signature(each).size, "features")

# %%
signatures = {each: dtlib.gumbel_signature(generate(each, seed=seed)) for each in TEXTURES}
shown = {name: dtlib.gumbel_signature(clip)} | {
    f"generated {each}": signatures[each] for each in ["flames", "foliage"]
}

figure, axes = plt.subplots(2, 2, figsize=(9, 4.4), sharex=True, sharey="row")
for label, features in shown.items():
    for ax, values in zip(axes.flat, features.T.reshape(4, 28), strict=True):
        ax.semilogy(values, ".-", label=label)
for ax, (parameter, level) in zip(
    axes.flat, product(["location u", "scale β"], [1, 2]), strict=True
):
    ax.set(xlabel="band", ylabel=parameter, xticks=range(0, 28, 4))
    ax.set_title(f"level {level}" if ax in axes[0] else "")
    ax.label_outer()
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
figure.suptitle("The signature: each texture favours its own directions and speeds")
plt.show()

# %% [markdown]
# ## Comparing two signatures
#
# We could add up the differences between the 112 numbers, which is the **city-block** distance. But
# a difference of 1 means much in a faint, narrow subband and nothing in a strong, wide one. As the
# numbers describe distributions, we can ask a better question: *how badly does $q$ explain data
# that come from $p$?* The answer is the **Kullback–Leibler divergence**,
#
# $$\mathrm{KL}(p \,\|\, q) = \int p(x) \ln\frac{p(x)}{q(x)}\, dx
#   = \mathbb{E}_p[\ln p(x) - \ln q(x)],$$
#
# which is zero if $p = q$ and positive otherwise. For two Gumbels it has a closed form. Write $z$
# for $(x - u_p)/\beta_p$. Then $q$'s own standardised variable is $rz + d$, with
#
# $$r = \frac{\beta_p}{\beta_q}, \qquad d = \frac{u_p - u_q}{\beta_q},$$
#
# and the two log-densities differ by
#
# $$\ln p - \ln q = -\ln r - z - e^{-z} + (rz + d) + e^{-d} e^{-rz}.$$
#
# We need only the averages of $z$ and of $e^{-rz}$. Substitute $v = e^{-z}$, and $p(x)\,dx$ becomes
# $e^{-v}\,dv$. So $\mathbb{E}[e^{-rz}] = \int_0^\infty v^r e^{-v}\,dv = \Gamma(r + 1)$, by the
# definition of the gamma *function* (not the gamma density above, nor Euler's $\gamma$). In
# particular $\mathbb{E}[e^{-z}] = 1$, and we already know that $\mathbb{E}[z] = \gamma$. Term by
# term:
#
# $$\mathrm{KL}(p \,\|\, q) = -\ln r + \gamma\,(r - 1) + d - 1 + e^{-d}\, \Gamma(r + 1)$$
#
# By hand: equal laws have $r = 1$ and $d = 0$, which gives $0 + 0 + 0 - 1 + 1 = 0$. Move $p$ one
# scale to the right, and $d = 1$ gives $1/e \approx 0.37$. Move it one to the left, and $d = -1$
# gives $e - 2 \approx 0.72$. A derivation can slip, so we also integrate the definition
# numerically.
#
# > **Ours, for a gap in our copy.** The paper gives its KL distance in equations 9 to 11. We know
# > their numbers but could not read them, so this derivation is our own.


# %%
def kl(u_p, beta_p, u_q, beta_q):  # with `divergence` below, paper B's eq. 9 to 11
    r, d = beta_p / beta_q, (u_p - u_q) / beta_q
    return -np.log(r) + np.euler_gamma * (r - 1) + d - 1 + np.exp(special.gammaln(r + 1) - d)


def by_quadrature(u_p, beta_p, u_q, beta_q):
    def integrand(x):
        log_p, log_q = stats.gumbel_r.logpdf(x, [u_p, u_q], [beta_p, beta_q])
        return np.exp(log_p) * (log_p - log_q)

    return integrate.quad(integrand, u_p - 5 * beta_p, u_p + 50 * beta_p)[0]


# %% tags=["hide-input"]
pairs = [(1, 1, 0, 1), (0, 1, 1, 1), (4, 1, 4, 2.5), (4, 2.5, 4, 1)]
checks = pd.DataFrame(
    [[kl(*pair), by_quadrature(*pair), float(dtlib.gumbel_kl(*pair))] for pair in pairs],
    index=["p = ({}, {}), q = ({}, {})".format(*pair) for pair in pairs],
    columns=["closed form", "quadrature", "dtlib"],
)
assert np.allclose(checks, checks[["quadrature"]], rtol=1e-7)
show_table(
    checks, "kl_check", "KL(p ‖ q) for Gumbel laws (location, scale), three ways.", decimals=5
)

# %% [markdown]
# The three columns agree. But compare the rows in pairs: swapping $p$ and $q$ changes the answer.
# KL is not a distance, and a picture shows why.

# %%
narrow, wide, x = (4, 1), (4, 2.5), np.linspace(-3, 15, 400)

figure, axes = plt.subplots(1, 3, figsize=(10, 3.1))
for law, label in [(narrow, "narrow"), (wide, "wide")]:
    axes[0].plot(x, stats.gumbel_r.pdf(x, *law), label=label, linewidth=2)
axes[0].set(xlabel="x", ylabel="density", title="two laws")
for p, q, label in [(narrow, wide, "narrow ‖ wide"), (wide, narrow, "wide ‖ narrow")]:
    log_p, log_q = stats.gumbel_r.logpdf(x, *p), stats.gumbel_r.logpdf(x, *q)
    axes[1].fill_between(x, np.exp(log_p) * (log_p - log_q), alpha=0.7, label=label)
axes[1].set(xlabel="x", ylabel="p ln(p / q)", title="KL is the signed area")
ratios = np.geomspace(1.1, 6)
axes[2].semilogy(ratios, np.transpose([kl(0, 1, 0, ratios), kl(0, ratios, 0, 1)]), linewidth=2)
axes[2].set(xlabel="wide scale / narrow scale", ylabel="KL", title="the gap grows fast")
axes[2].legend(["narrow ‖ wide", "wide ‖ narrow"])
for ax in axes[:2]:
    ax.legend()
factor = kl(*wide, *narrow) / kl(*narrow, *wide)
figure.suptitle(
    f"Explaining wide data by a narrow law costs {factor:.0f} times as much as the reverse"
)
plt.show()

# %% [markdown]
# A wide law is only mildly surprised by narrow data. A narrow law is astonished by wide data, above
# all on the left, where the Gumbel density dies away like $\exp(-e^{-z})$. So the direction
# matters, and one faint subband can outvote all the rest.
#
# To compare two clips, the paper treats subbands as independent, which makes their divergences add
# up. A new clip then takes the label of the nearest known one.
#
# > **Ours, for a gap in our copy.** The new clip is $p$ and the known clip is $q$. The paper's
# > equations may have it the other way round.
#
# > **Ours.** Before the comparison (and not in the signature itself), any location or scale below
# > 0.001 is raised to 0.001, so that an empty subband causes no division by zero. `dtlib` also
# > compresses divergences beyond about $10^{300}$ to keep them finite.


# %%
def divergence(new, known):
    return kl(*np.maximum(new, 1e-3).T, *np.maximum(known, 1e-3).T).sum()


known = list(signatures.values())
fresh = [dtlib.gumbel_signature(generate(each, seed=seed + 1)) for each in TEXTURES]
matrix = kl_matrix(fresh, known)
assert np.allclose(matrix, [[divergence(p, q) for q in known] for p in fresh], rtol=1e-6)

# %%
figure, ax = plt.subplots(figsize=(6.5, 4.8))
image = ax.imshow(matrix, cmap="viridis_r", norm="log", vmax=1e4)
figure.colorbar(image, label="KL(new ‖ known), summed over 56 subbands", extend="max")
nearest, places = matrix.argmin(axis=1), np.arange(len(TEXTURES))
ax.plot(nearest, places, "k*", markersize=10)
ax.set_xticks(places, TEXTURES, rotation=45, ha="right")
ax.set(yticks=places, yticklabels=TEXTURES, xlabel="known clip (★ nearest)", ylabel="new clip")
figure.suptitle(
    f"{sum(nearest == places)} of {len(places)} new generated clips find their own texture"
)
plt.show()

for texture, found in zip(TEXTURES, nearest, strict=True):
    if texture != TEXTURES[found]:
        say(f"The new *{texture}* clip is mistaken for *{TEXTURES[found]}*.")

# %% [markdown]
# Each new clip is another take, with its own contrast, pace and sensor noise. Unlike the walks,
# this signature changes with contrast, so a single known clip for each texture is a stern test.
# Notice also that the matrix is not symmetric. [Notebook 6](06_wavelet_tables.ipynb) runs the
# paper's experiments on real video, and measures what our choices of block size and direction are
# worth.
#
# ## What we learnt
#
# - Each subband's magnitudes are cut into 2×2×2 blocks, and each block gives its median.
# - A Gumbel law is fitted to the medians. Its scale solves one equation, and its location follows.
# - The signature is those two numbers for 28 bands at each of two levels.
# - Signatures are compared by a sum of closed-form KL divergences, which is not symmetric.
# - A fit that wins on one subband need not win on all, and the block size can change the odds.
#
# You can now write both papers' signatures. [Notebook 5](05_walk_tables.ipynb) and
# [notebook 6](06_wavelet_tables.ipynb) test them, and [notebook 7](07_verdict.ipynb) gives the
# verdict.
#
# ## Exercises
#
# **1.** Double the contrast of two clips. What happens to their signatures, to the city-block
# distance between them, and to their KL divergence?
#
# <details><summary>Answer</summary>
#
# The transform is linear, so all magnitudes, medians, locations and scales double, and so does the
# city-block distance. KL depends only on the ratios $r$ and $d$, so it stays the same (unless a
# parameter is at the floor). Doubling only *one* clip is another matter, and changes KL a great
# deal.
#
# ```python
# a, b = (dtlib.gumbel_signature(2.0 * generate(each, seed=seed)) for each in ["waves", "rain"])
# before = divergence(signatures["waves"], signatures["rain"])
# assert np.isclose(divergence(a, b), before, rtol=1e-3)
# ```
#
# </details>
#
# **2.** Two Gumbel laws have the same scale. Simplify their KL divergence. When is it nearly
# symmetric?
#
# <details><summary>Answer</summary>
#
# With $r = 1$ only $d - 1 + e^{-d}$ is left. For small $d$ that is $d^2/2 - d^3/6 + \dots$, so
# between close laws KL is nearly symmetric, and acts as a squared distance measured in scales. Far
# apart, it grows only linearly if $p$ lies to the right of $q$, but exponentially if it lies to the
# left.
#
# ```python
# print(kl(np.array([0.1, -0.1, 5, -5]), 1, 0, 1).round(4).tolist())
# ```
#
# </details>
