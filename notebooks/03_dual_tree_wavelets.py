# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3 · Wavelets that see motion
#
# **Two clips show the same stripes, at the same speed. One drifts to the right and the other to
# the left. How can a bank of filters tell which is which?**
#
# The walks of [lesson 2](02_dps_walks.ipynb) cannot, ties apart, and neither can the ordinary
# wavelet transform. Paper B (Qiao et al., 2013,
# [doi:10.1155/2013/762472](https://doi.org/10.1155/2013/762472)) therefore uses Kingsbury's
# **dual-tree complex wavelet transform**, or DT-CWT. We will build it from eight numbers up: first
# along a line, then in a picture, then in a clip. You need no previous wavelets.

# %% tags=["parameters"]
video = None  # a video file to study instead of the generated clip
seed = 0

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pywt
from numpy.lib.stride_tricks import sliding_window_view

import dtlib
from dtlib.plots import animate, say, show_table, use_theme
from dtlib.plots import wavelets as draw
from dtlib.video import TEXTURES, generate
from dtlib.wavelets import filter_taps, subband_directions, subband_magnitudes

use_theme()
rng = np.random.default_rng(seed)

clips = {name: generate(name, seed=seed) for name in TEXTURES}
if video is not None:
    clips = {"your video": dtlib.read_video(video, frames=32, side=64)[:, :64, :64], **clips}
name, clip = next(iter(clips.items()))
say(f"These stripes are **generated**, like all named textures. Later examples use {name}.")


def grating(frequency, shape=(32, 48, 48)):
    """Drifting stripes with this many cycles per frame, per row and per column."""
    return 128 + 100 * np.cos(2 * np.pi * np.tensordot(frequency, np.indices(shape), 1))


drifts = {
    "drifting right": grating([-3 / 16, 1 / 16, 3 / 16]),
    "drifting left": grating([3 / 16, 1 / 16, 3 / 16]),
}
divider = np.full((32, 48, 4), 255)
pair = np.dstack([drifts["drifting right"], divider, drifts["drifting left"]])[:16]
animate(pair, fps=8, zoom=4, description="The same stripes, drifting right and drifting left")

# %%
figure, axes = plt.subplots(1, 4, figsize=(9, 2.6))
for (frame, history), (label, stripes) in zip(axes.reshape(2, 2), drifts.items(), strict=True):
    frame.imshow(stripes[0, :24, :24])
    frame.set(title=f"{label}: a frame", xlabel="x", ylabel="y")
    history.imshow(stripes[:24, 0, :24])
    history.set(title="its XT slice", xlabel="x", ylabel="t")
figure.suptitle("The frames are alike; the direction of motion is a slant in space and time")
plt.show()

# %% [markdown]
# So we want filters that tell one slant from its mirror image.
#
# ## A wavelet transform, by hand
#
# The simplest wavelet transform takes a signal in pairs, and keeps each pair's mean and half its
# difference. The means are a coarser copy of the signal, the **low-pass**. The differences are the
# detail that the copy lacks, the **high-pass**. Splitting the means again gives the next **level**,
# with detail twice as coarse. That is the **discrete wavelet transform** (DWT), and each sequence
# of details is a **subband**. Try it on an edge, and on the same edge one sample later:
#
# | Signal, in pairs | Means | Half differences |
# |:--|:--|:--|
# | (0 0) (0 0) (8 8) (8 8) | 0 0 8 8 | 0 0 **0** 0 |
# | (0 0) (0 0) (0 8) (8 8) | 0 0 4 8 | 0 0 **4** 0 |
#
# The first edge falls between two pairs and leaves no detail at all. The second is plain to see.
# For describing textures this is a disaster: the amount of detail should not depend on where the
# camera happened to point.
#
# The cure is to do it twice. **Tree a** pairs the samples as above, and **tree b** pairs them one
# sample later. What one tree misses, the other catches. Join their details into one complex
# number, $a + \mathrm{i}b$, and its magnitude $\sqrt{a^2 + b^2}$ reports the edge either way.

# %%
for edge in ([0, 0, 0, 0, 8, 8, 8, 8], [0, 0, 0, 0, 0, 8, 8, 8]):
    detail = np.diff(edge, append=edge[-1]) / 2  # every pair, wherever it starts
    a, b = detail[0::2], detail[1::2]
    print(f"tree a {a}   tree b {b}   magnitude {np.abs(a + 1j * b)}")

# %% [markdown]
# That is the whole idea. The actual transform has smoother filters than "mean" and "difference",
# and takes care that its trees stay out of step at every level. In the diagram, ↓2 means "keep
# every second sample".

# %%
figure, ax = plt.subplots(figsize=(9, 4.2))
draw.filter_bank(ax)
figure.suptitle("Two real filter banks make one complex transform (after paper B's Fig. 1)")
plt.show()

# %% [markdown]
# ## Level 1: one pair of filters, even and odd samples
#
# A **filter** is a short list of weights, or *taps*, that slides along the signal. Level 1 has a
# low-pass filter $h_0$ of 5 taps and a high-pass filter $h_1$ of 7. Each is symmetric, and centred
# on the sample that it replaces:
#
# $$L[n] = \sum_{j=-2}^{2} h_0[j]\, x[n + j], \qquad H[n] = \sum_{j=-3}^{3} h_1[j]\, x[n + j]$$
#
# We keep every output. The even places are tree a and the odd places are tree b, so the two trees
# lie **interleaved** in one array. They will at every level.
#
# > **Ours, for a gap in our copy.** Our copy of paper B has none of its mathematics, so we cannot
# > tell whether it names its filters. We use Kingsbury's `near_sym_a` at level 1 and `qshift_a`
# > beyond, as in the `dtcwt` package, whose conventions we follow throughout. Past a border the
# > signal continues as its mirror image, with the end sample repeated:
# > $\dots x_1\, x_0 \mid x_0\, x_1 \dots$
#
# Kingsbury supplies his taps for research purposes only. For any other use, pass `filters="free"`
# to dtlib's wavelet functions, and get filters of the same kind that anyone may use.

# %%
h0, h1, q = filter_taps("kingsbury")  # q is for the later levels


def windows(x, reach, width):
    """Row n holds `width` samples from x[n - reach] on, along the mirrored last axis."""
    margins = [(0, 0)] * (x.ndim - 1) + [(reach, reach)]
    return sliding_window_view(np.pad(x, margins, "symmetric"), width, axis=-1)


def first_level(x):
    """(low-pass, high-pass) along the last axis, each as long as x."""
    return windows(x, 2, 5) @ h0, windows(x, 3, 7) @ h1


low, high = first_level(np.array([0, 0, 0, 0, 280, 280, 280, 280]))
print("low-pass ", low.round().astype(int), "\nhigh-pass", high.round().astype(int))
print(f"by hand: 280 × {h1[3:].sum():.4f} = {280 * h1[3:].sum():.0f}")

# %% [markdown]
# Check one by hand. At the first 280 the window of $h_1$ holds three zeros and four times 280, so
# $H[4]$ is 280 times the sum of its last four taps. Where the signal is flat the high-pass is zero,
# because all the taps of $h_1$ sum to zero: subbands ignore brightness.
#
# ## Later levels: the quarter shift
# The trees work best when the samples of one fall exactly midway between those of the other. After
# level 1 they do: each tree has a sample at every second position, and tree b is one position
# behind. Level 2 keeps only every fourth position. If both trees used the same filter, b would
# still be one behind, where midway is now two.
#
# Kingsbury's **q-shift** filter $q$ mends that. Its ten taps are lopsided, with their energy
# centred about a *quarter* of a tap before the middle. Tree a uses $q$, which nudges its samples to
# the left. Tree b uses $q$ reversed, which nudges them to the right.

# %%
nudge = 2 * (4.5 - np.average(range(10), weights=q**2))  # a tree's taps are 2 positions apart

figure, ax = plt.subplots(figsize=(9, 2.2))
layouts = {
    "level 1": (0, 1, 2),
    "level 2, if both used one filter": (1, 2, 4),
    "level 2, with q and q reversed": (1 - nudge, 2 + nudge, 4),
}
draw.tree_positions(ax, layouts)
figure.suptitle(f"A nudge of {nudge:.2f} each way spaces the two trees evenly again")
plt.show()

# %% [markdown]
# So $q[9 - j]$ is tree b's low-pass. Flipping every second sign of that turns it into a high-pass,
# $g[j] = (-1)^j\, q[9 - j]$, and $g[9 - j]$ is that reversed.
#
# The input $x$ is the previous level's interleaved low-pass, whose length $n$ is a multiple of 4.
# For $k = 0, \dots, n/4 - 1$, and with sums over $j = 0, \dots, 9$:
#
#
# $$\begin{aligned}
# L[2k] &= \textstyle\sum_j q[j]\; x[4k - 8 + 2j] \\
# L[2k + 1] &= \textstyle\sum_j q[9 - j]\; x[4k - 7 + 2j] \\
# H[2k] &= \textstyle\sum_j g[9 - j]\; x[4k - 7 + 2j] \\
# H[2k + 1] &= \textstyle\sum_j g[j]\; x[4k - 8 + 2j]
# \end{aligned}$$
#
# Read the indices slowly. The $2j$ keeps each filter on its own tree, even or odd. The $4k$ moves
# on by two of that tree's samples, which is the ↓2. Borders are mirrored as before, on the
# interleaved array.
#
# One detail is easy to miss: $L$ stores tree a's result first, but $H$ stores **tree b's** first.
# We are about to read each pair as (real part, imaginary part), and with these high-pass filters it
# is tree b that plays the real part. The other order would give the mirror-image wavelet.

# %%
g = (-1) ** np.arange(10) * q[::-1]


def interleave(even, odd):
    return np.stack([even, odd], axis=-1).reshape(*even.shape[:-1], -1)


def later_level(x):
    """(low-pass, high-pass) along the last axis, each half as long as x (a multiple of 4)."""
    rows = windows(x, 8, 20)[..., ::4, :]  # row k is x[4k - 8], ..., x[4k + 11]
    even, odd = rows[..., 0::2], rows[..., 1::2]
    return interleave(even @ q, odd @ q[::-1]), interleave(odd @ g[::-1], even @ g)


def transform_1d(x, level):
    """The complex (low-pass, high-pass) of one level: even places + i × odd places."""
    low, high = first_level(x)
    for _ in range(level - 1):
        low, high = later_level(low)
    return low[..., 0::2] + 1j * low[..., 1::2], high[..., 0::2] + 1j * high[..., 1::2]


# %% [markdown]
# Each coefficient is a weighted sum of the signal. Its weights form a little wave, the **wavelet**,
# and the coefficient says how much of that wave the signal holds at that place. To see the weights,
# transform each unit impulse in turn: the rows of an identity matrix.

# %%
smooth, wavelet = (part[:, 4] for part in transform_1d(np.eye(128), level=4))

# %%
frequencies = np.fft.fftshift(np.fft.fftfreq(1024))

figure, (shape, *spectra) = plt.subplots(1, 3, figsize=(10, 3.2), width_ratios=[1.4, 1, 1])
shape.plot(wavelet.real, label="real part")
shape.plot(wavelet.imag, "--", label="imaginary part")
shape.plot(abs(wavelet), "k", label="complex (magnitude)")
shape.set(title="the wavelet", xlabel="sample", ylabel="weight", xlim=(35, 115))
for ax, title, weights in zip(spectra, ["high-pass", "low-pass"], [wavelet, smooth], strict=True):
    for part, colour in [(weights.real, "C0"), (weights, "k")]:
        ax.plot(frequencies, abs(np.fft.fftshift(np.fft.fft(part, 1024))), colour)
    ax.axvline(0, color="0.8", zorder=0)
    ax.set(title=title, xlabel="cycles per sample", ylabel="response", xlim=(-0.12, 0.12))
figure.legend(loc="outside lower center", ncols=3)
figure.suptitle("The trees are like cosine and sine, so together they hear one sign of frequency")
plt.show()

# %% [markdown]
# This picture of a level-4 wavelet holds both of the transform's secrets.
#
# - **Left.** Where one part crosses zero, the other peaks. As with $\cos^2 + \sin^2 = 1$, the
#   magnitude is a single hump that never dips to zero in the middle. That will give us *shift
#   invariance*.
# - **Middle and right.** A real filter responds to the frequencies $f$ and $-f$ alike. The complex
#   one is close to $e^{2\pi \mathrm{i} f n}$ under a hump, and responds to one sign only. The
#   complex low-pass leans to the same side, though less strictly, and so do both level-1
#   filters. That will give us *direction*.
#
# ## Shift invariance, measured
#
# Slide an edge along a signal, one sample at a time, and add up the **energy** (the squared
# magnitudes) of each level. Ideally it would not change at all. For comparison we take a common
# DWT, Daubechies' `db2`, and also the real part of our transform on its own, to check that any gain
# comes from the second tree and not from longer filters.

# %%
shifts = np.arange(17)
edges = (np.arange(256) >= 120 + shifts[:, None]).astype(float)
methods = {
    "DWT (db2)": lambda level: pywt.wavedec(edges, "db2", level=level)[1],
    "one tree": lambda level: transform_1d(edges, level)[1].real,
    "DT-CWT": lambda level: transform_1d(edges, level)[1],
}

# %%
figure, axes = plt.subplots(1, 4, figsize=(9, 3), sharey=True)
swing = pd.DataFrame(index=list(methods), columns=[f"level {n}" for n in (1, 2, 3, 4)], dtype=float)
for level, ax in enumerate(axes, 1):
    for (label, details), style in zip(methods.items(), ["C1.-", "C7x:", "C0.-"], strict=True):
        energy = (abs(details(level)) ** 2).sum(axis=1)
        ax.plot(shifts, energy / energy.mean(), style, label=label)
        swing.loc[label, f"level {level}"] = 100 * np.ptp(energy) / energy.mean()
    ax.set(title=f"level {level}", xlabel="shift of the edge", xticks=shifts[::4])
axes[0].set_ylabel("energy / its mean")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
worst = swing.max(axis=1)
figure.suptitle(
    f"As an edge slides, the DWT's energy swings by up to {worst['DWT (db2)']:.0f}%, "
    f"and the DT-CWT's by {worst['DT-CWT']:.0f}%"
)
plt.show()
caption = "The range of a generated edge's energy over all shifts, in percent of its mean."
show_table(swing, "shift_invariance", caption, decimals=0)

# %% [markdown]
# Level 1 is exactly invariant, since its two trees together keep every sample. The later levels are
# *nearly* so, as the paper says. (One tree is steady at level 1 too, but only by luck: an edge
# gives it the same numbers in mirror order.)
#
# ## Two dimensions: six orientations
#
# To transform a picture, filter along its rows and then along its columns. Each axis is low-pass
# (L) or high-pass (H), which gives three kinds of detail besides LL. A 2D wavelet is then a product
# of two 1D ones, and here the DWT has a second flaw:
#
# $$\cos(u x) \cos(v y) = \tfrac12 \cos(u x + v y) + \tfrac12 \cos(u x - v y)$$
#
# A product of real waves is a chequerboard, the sum of two opposite slants. A product of complex
# waves is a single slant, and conjugating one factor (marked $*$) gives the other:
#
# $$e^{\mathrm{i} u x}\, e^{\mathrm{i} v y} = e^{\mathrm{i}(u x + v y)}, \qquad
#   e^{\mathrm{i} u x}\, (e^{\mathrm{i} v y})^* = e^{\mathrm{i}(u x - v y)}$$
#
# So each of the three kinds splits in two.

# %%
factor = {"L": smooth[48:96], "H": wavelet[48:96]}

figure, axes = plt.subplots(3, 3, figsize=(6.5, 6.8))
for row, (kind, angle) in zip(axes, [("HL", 15), ("HH", 45), ("LH", 75)], strict=True):
    down, across = factor[kind[0]], factor[kind[1]]
    draw.signed(row[0], np.outer(down.real, across.real), "both slants at once")
    draw.signed(row[1], np.outer(down, across).real, f"stripes near +{angle}°")
    draw.signed(row[2], np.outer(down.conj(), across).real, f"stripes near −{angle}°")
    row[0].set_ylabel(f"{kind[0]} along y, {kind[1]} along x")
for ax, title in zip(axes[0], ["one tree (a DWT)", "dual tree", "y conjugated"], strict=True):
    ax.set_title(title)
figure.suptitle("Three real wavelets become six oriented ones")
plt.show()

# %% [markdown]
# The angles are the customary names, and only approximate. Look at the middle row: the DWT's
# chequerboard answers to both diagonals, and the dual tree has a wavelet for each.
#
# ## Three dimensions: 28 subbands
#
# A clip adds the axis $t$. Filtering all three axes gives $2^3 = 8$ real arrays, named by their
# filters in $(t, y, x)$ order. LLL goes on to the next level, and the other seven are detail.
#
# In each detail array $D$ the trees are interleaved along every axis, so each 2×2×2 cell, or
# **octet**, holds all eight combinations of trees. In 1D we weighted the odd place by $\mathrm{i}$.
# Now we do so along each axis, with a sign $s = -1$ on the axes that we conjugate:
#
# $$z[t, y, x] = \frac12 \sum_{a, b, c \,\in\, \{0, 1\}}
#   (s_t \mathrm{i})^a \, (s_y \mathrm{i})^b \, \mathrm{i}^c \;\; D[2t + a,\ 2y + b,\ 2x + c]$$
#
# The signs $(s_t, s_y)$ can be chosen in four ways. (Conjugating $x$ too would only give the
# conjugates of those four.) Eight real numbers become four complex ones, and the $\frac12$ keeps
# their total energy. Seven arrays times four make **28 subbands** at each level.
#
# > **Ours.** Band number $4d + s$ comes from detail array $d$ and sign pair $s$, both counted from
# > 0 in the orders of `DETAILS` and `SIGNS` below.
# >
# > Sides must fit. Before level 1, an odd side gains a copy of its *last* slice. Before each later
# > level, a side of LLL that is not a multiple of 4 gains a copy of its first slice at the *front*
# > and of its last slice at the *back*. The mirrored borders come after that, and nothing is
# > cropped.
# >
# > Grey levels run from 0 to 255: 8-bit pixels and floats are taken as they are, and 16-bit pixels
# > are divided by 257.

# %%
DETAILS = ["LHL", "HLL", "HHL", "LLH", "LHH", "HLH", "HHH"]  # the filters along t, y and x
SIGNS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]  # (s_t, s_y)


def split(volume, filters):
    """{"LLL": array, ..., "HHH": array}: filter along t, then y, then x."""
    parts = {"": volume}
    for axis in range(3):
        parts = {
            kind + letter: half.swapaxes(axis, -1)
            for kind, part in parts.items()
            for letter, half in zip("LH", filters(part.swapaxes(axis, -1)), strict=True)
        }
    return parts


def to_complex(detail, s_t, s_y):
    return 0.5 * sum(
        (s_t * 1j) ** a * (s_y * 1j) ** b * 1j**c * detail[a::2, b::2, c::2]
        for a, b, c in product([0, 1], repeat=3)
    )


def subbands(clip, levels):
    """For each level, a complex array of shape (t, y, x, 28)."""
    low = clip / (257 if clip.dtype == np.uint16 else 1.0)
    result = []
    for level in range(levels):
        if level == 0:
            parts = split(np.pad(low, [(0, n % 2) for n in low.shape], "edge"), first_level)
        else:
            margins = [(1, 1) if n % 4 else (0, 0) for n in low.shape]
            parts = split(np.pad(low, margins, "edge"), later_level)
        bands = [to_complex(parts[kind], *signs) for kind in DETAILS for signs in SIGNS]
        result.append(np.stack(bands, axis=-1))
        low = parts["LLL"]
    return result


awkward = rng.integers(0, 65536, (9, 14, 23), dtype=np.uint16)  # needs every rule above
for each in (clip, awkward):
    ours, theirs = subbands(each, levels=3), dtlib.wavelet_subbands(each, levels=3)
    for slow, fast in zip(ours, theirs, strict=True):
        assert slow.shape == fast.shape and np.allclose(slow, fast, rtol=1e-5, atol=1e-3)
    print(f"dtlib agrees: {each.shape} →", *(level.shape for level in theirs))

# %% [markdown]
# That is the complete transform. (`dtlib` works in 32-bit floats, hence the tolerance.) Each level
# halves every side, rounding up.
#
# ## What each subband listens for
#
# A 3D wavelet is a patch of stripes that *moves*. Its stripes are
# $\cos 2\pi(f_t t + f_y y + f_x x)$ for some frequency $(f_t, f_y, f_x)$. Following one crest shows
# that they travel at right angles to themselves, with velocity
#
# $$(v_y, v_x) = -\frac{f_t}{f_y^2 + f_x^2}\, (f_y, f_x) \quad \text{pixels per frame.}$$
#
# We can read off each band's frequency from its name. At level 1, L covers 0 to $\frac14$ cycles
# per sample and H covers $\frac14$ to $\frac12$, so their middles are $\frac18$ and $\frac38$. The
# signs are $s_t$ and $s_y$. Each further level halves all three frequencies, which doubles the
# width of the stripes and keeps their velocity.

# %%
middle = {"L": 1 / 8, "H": 3 / 8}
tuning = np.array(
    [(s_t * middle[t], s_y * middle[y], middle[x]) for t, y, x in DETAILS for s_t, s_y in SIGNS]
)
assert np.allclose(tuning / np.linalg.norm(tuning, axis=1, keepdims=True), subband_directions())

for band, frequency in enumerate(tuning):  # play each band its own stripes, at level 2
    response = subband_magnitudes(grating(frequency / 2, (24, 24, 24)), levels=2)[1]
    assert response.mean(axis=(0, 1, 2)).argmax() == band
print("each of the 28 gratings excites its own band the most")

# %%
movies = []  # each band's wavelet, as a product of three 1D factors
for (t, y, x), (s_t, s_y) in product(DETAILS, SIGNS):
    along_t, along_y = (factor[k].real + s * 1j * factor[k].imag for k, s in [(t, s_t), (y, s_y)])
    movies.append(np.einsum("t,y,x->tyx", along_t, along_y, factor[x]).real[8:40, 4:44, 4:44])

figure, axes = plt.subplots(4, 7, figsize=(10, 6.7))
for band, ax in enumerate(axes.T.flat):
    draw.moving_wavelet(ax, movies[band][16], band)
for ax, kind in zip(axes[0], DETAILS, strict=True):
    ax.set_title(kind)
for ax, (s_t, s_y) in zip(axes[:, 0], SIGNS, strict=True):
    ax.set_ylabel(f"signs {s_t:+}, {s_y:+}")
figure.suptitle("Each of the 28 subbands has its own stripes, heading and speed")
plt.show()

# %% [markdown]
# In this gallery, each wavelet carries its band number. Under it stand its heading (0° is
# rightwards and 90° upwards) and its speed in pixels per frame. Bands whose first letter is L are
# slow, and the HLL column is the fastest: broad shapes that change quickly, as in flicker. Every
# band has a twin in its column with the same stripes and the opposite heading. Here they are in
# motion, in the same layout.

# %%
sheet = np.block(
    [[movies[4 * d + s] / abs(movies[4 * d + s]).max() for d in range(7)] for s in range(4)]
)
coloured = plt.get_cmap("RdBu_r", 63)(0.5 + sheet[::2, ::2, ::2] / 2, bytes=True)[..., :3]
animate(
    coloured, 6, zoom=5, description="The 28 wavelets: patches of stripes, each drifting its way"
)

# %% [markdown]
# ## Left or right?
#
# Back to the opening question. The 3D DWT has the same seven kinds of detail, but no signs to split
# them by. We give both transforms the two clips, and compare where the energy of level 2 goes.

# %%
figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), width_ratios=[1, 2.4], sharey=True)
shares = {"DWT": [], "DT-CWT": []}
for (label, stripes), side in zip(drifts.items(), [-0.2, 0.2], strict=True):
    real = pywt.wavedecn(stripes, "db2", mode="periodization", level=2)[1]  # a is L and d is H
    energies = [
        np.array([np.sum(real[k.replace("L", "a").replace("H", "d")] ** 2) for k in DETAILS]),
        np.sum(subband_magnitudes(stripes, levels=2)[1] ** 2, axis=(0, 1, 2), dtype=float),
    ]
    for ax, method, energy in zip(axes, shares, energies, strict=True):
        shares[method].append(energy / energy.sum())
        ax.bar(np.arange(len(energy)) + side, shares[method][-1], 0.4, label=label, linewidth=0)
        ax.set(title=method, xlabel="subband", xticks=range(0, len(energy), 2))
axes[0].set_xticks(range(7), DETAILS, rotation=90)
axes[0].set_ylabel("share of the level's energy")
axes[1].legend()
moved = {method: abs(right - left).sum() / 2 for method, (right, left) in shares.items()}
figure.suptitle(
    f"Reversing the drift moves {moved['DT-CWT']:.0%} of the DT-CWT's energy, "
    f"and {moved['DWT']:.0%} of the DWT's"
)
plt.show()

right, left = (share.argmax() for share in shares["DT-CWT"])
say(f"One clip lights up band {right} and the other band {left}: find the twins in the gallery.")

# %% [markdown]
# ## Explore
#
# A texture is a mixture of many such stripes, and the 28 mean magnitudes are its recipe. Here is
# the strongest band of our clip at level 2.

# %%
strongest = subband_magnitudes(clip, levels=2)[1].mean(axis=(0, 1, 2)).argmax()
draw.subband_picture(clips, name, level=2, band=strongest)

# %% [markdown]
# In JupyterLab, run the next cell to choose for yourself. Which way do the strong bands of *flames*
# head? Why is level 1 of *clouds* so even? (Think of sensor noise.) And why does the *waterfall*,
# which falls straight down, excite bands that head mostly sideways? (Stripes that slide along their
# own length do not seem to move, so a band sees only the motion *across* its stripes.)

# %% tags=["nbval-ignore-output"]
draw.subband_explorer(clips)

# %% [markdown]
# ## What we learnt
#
# - A wavelet transform splits a signal into subbands of detail, one octave at a time.
# - Two trees, out of step, give complex coefficients whose magnitudes barely notice a shift.
# - Complex wavelets tell a slant from its mirror image. That makes 6 subbands in 2D and 28 in 3D,
#   where a slant in time is a direction of motion.
# - Level 1 uses $h_0$ and $h_1$, later levels use $q$ and $g$, and `to_complex` turns each octet
#   into four coefficients.
#
# We now have more numbers than we began with. [Lesson 4](04_gumbel_model.ipynb) shrinks each
# subband to two.
#
# ## Exercises
#
# **1.** Play a clip backwards. Which band takes over the magnitudes of band 12?
#
# <details><summary>Answer</summary>
#
# Reversing time flips the sign of $f_t$, so $s_t$ changes and the rest stays. In the order of
# `SIGNS` that swaps places 0 and 2, and 1 and 3: each band trades with the one two rows away in the
# gallery, and 12 with 14.
#
# ```python
# forwards, backwards = (abs(subbands(each, 2)[1]) for each in (clip[:8], clip[:8][::-1]))
# assert np.allclose(forwards[..., 12], backwards[::-1, :, :, 14])
# ```
#
# </details>
#
# **2.** A clip repeats one still picture. Which subbands are empty, and what do the twins among the
# others show?
#
# <details><summary>Answer</summary>
#
# Nothing changes along $t$, so the four arrays that begin with H vanish: HLL, HHL, HLH and HHH, or
# bands 4–11 and 20–27. In the 12 other bands, each pair of twins has equal magnitudes, as a still
# picture played backwards is the same clip. What remains are the six orientations of the 2D
# transform, each twice. A frozen or saturated patch of real video does the same, so the next lesson
# must cope with empty subbands.
#
# ```python
# still = np.repeat(clip[:1], 8, axis=0)
# print(abs(subbands(still, 1)[0]).mean(axis=(0, 1, 2)).round(2).reshape(7, 4))
# ```
#
# </details>
