"""Watch one run of function induction: its champion, its parasites, and success spreading."""

from pathlib import Path
from typing import Any

from matplotlib import pyplot

from deap_coevo import Run, analysis, plot, presets

run = Run(*presets.mitchell("induction", "spatial-coevolution"), seed=1)
recorder = analysis.Recorder(run, every=5)
for generation in run.generations(500):
    recorder.observe(generation)
    if generation.number % 5 == 0 and (generation.scores() == 1).mean() > 0.1:
        break

out, last = Path("results/induction-run"), recorder[-1]
recorder.save(out / "recording.npz")
champion, maps = last.champion(), analysis.score_maps(recorder)
layout: Any = [["target", "champion", "error"], ["progress", "grid", "parasites"], ["formula"] * 3]
figure, axes = pyplot.subplot_mosaic(
    layout, figsize=(13, 8), height_ratios=[4, 4, 1], layout="constrained"
)
plot.surface(None, axes["target"]).set_title("target")
plot.surface(champion, axes["champion"]).set_title(f"champion of generation {last.number}")
plot.surface_error(champion, axes["error"]).set_title("its error")
plot.progress(analysis.progress(recorder), axes["progress"]).set_title(
    "share of the 676 cases solved"
)
plot.grid_map(maps[-1], ax=axes["grid"]).set_title("hosts on the grid")
plot.parasites_on_surface(last.parasites, axes["parasites"])
plot.formula(champion, ax=axes["formula"])
figure.savefig(out / "run.png", dpi=85)

_, ax = pyplot.subplots(figsize=(4.4, 3.6), layout="constrained")
plot.animation(maps, [frame.number for frame in recorder], ax=ax).save(
    out / "spread.gif", writer="pillow", dpi=80
)
print(f"Done. The recording and the figures are in {out}")
