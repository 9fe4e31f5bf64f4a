"""See why a run on your own toolboxes worked: the sorting networks of own_problem.py."""

import random
from pathlib import Path

from matplotlib import pyplot
from own_problem import htoolbox, lists, networks, ptoolbox

import deap_coevo as coevo
from deap_coevo import analysis, plot

htoolbox.register("solved", lambda misplaced: misplaced == 0)
random.seed(1)
problem = coevo.ToolboxProblem(
    htoolbox, ptoolbox, 0.4, 0.5, hosts=networks(400), parasites=lists(400)
)
run = coevo.Run(problem, coevo.methods.spatial_coevolution((20, 20)), seed=1)
recorder = analysis.Recorder(run, every=3)
for generation in run.generations(61):
    recorder.observe(generation)

out = Path("results/diagnostics")
recorder.save(out / "recording.npz")
figure, axes = pyplot.subplots(2, 2, figsize=(11, 7), layout="constrained")
plot.progress(analysis.progress(recorder), axes[0, 0]).set_ylabel("lists that are not sorted")
plot.gradient(analysis.gradient(recorder), axes[0, 1])
plot.diversity(analysis.diversity(recorder), axes[1, 0])
plot.ciao(analysis.ciao(recorder), axes[1, 1])
figure.savefig(out / "diagnostics.png")
print(f"Done. The recording and the figure are in {out}")
