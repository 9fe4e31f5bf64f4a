"""Draw Figures 3, 4 and 5 of Mitchell (2006). Recordings are kept, so redrawing runs nothing.

python examples/mitchell_figures.py
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from tqdm import tqdm

from deap_coevo import Run, analysis, ca, methods, plot, presets

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--generations", type=int, default=5000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--out", type=Path, default=Path("results/mitchell-figures"))
options = parser.parse_args()


def recorded(method: str, side: int, every: int) -> analysis.Recording:
    run = Run(*presets.mitchell("ca", method, (side, side)), options.seed)
    path = options.out / f"{method}-{side}-seed{options.seed}-{options.generations}.npz"
    if not path.exists():
        recorder = analysis.Recorder(run, every)
        for generation in tqdm(run.generations(options.generations), method, disable=None):
            recorder.observe(generation)
        recorder.save(path)
    return analysis.load(path, run.problem)


figure, axes = pyplot.subplots(
    3, 2, figsize=(10, 8), sharex=True, sharey=True, layout="constrained"
)
for method, ax in zip(methods.MITCHELL_NAMES, axes.flat, strict=True):
    plot.census(analysis.census(recorded(method, 20, every=50)), ax).set_title(method)
    ax.label_outer()
    if ax is not axes[0, 0]:
        ax.get_legend().remove()
figure.savefig(options.out / "figure4.png")

recording = recorded("spatial-coevolution", 30, every=10)
figure, ax = pyplot.subplots(figsize=(8, 3.5), layout="constrained")
strategies = analysis.census(recording[::10])
plot.deceptive_blocks(analysis.deceptive_blocks(recording), ax, strategies=strategies)
figure.savefig(options.out / "figure5.png")

# Figure 3 shows the first and the last champion of each strategy in that run.
champions = [np.array(frame.champion()) for frame in recording[:20] + recording[20::20]]
labels, ics = ca.strategies(champions), ca.exact_density_ics([62, 87], seed=options.seed)
figure, axes = pyplot.subplots(3, 4, figsize=(10, 8), layout="constrained")
for strategy, row in zip(("default", "block-expanding", "particle"), axes, strict=True):
    rules = [rule for rule, label in zip(champions, labels, strict=True) if label == strategy]
    for index, ax in enumerate(row):
        if rules:
            plot.spacetime(ca.spacetime(rules[-(index // 2)], ics[index % 2], steps=149), ax)
            ax.set_title(f"{strategy} ({'ab'[index // 2]})\n{ax.get_title()}", size="medium")
        else:
            ax.set_axis_off()
            ax.set_title(f"no {strategy} champion", size="medium")
figure.savefig(options.out / "figure3.png")
print(f"Done. The recordings and figures are in {options.out}")
