"""Juillé and Pollack's (1998) experiments with the ideal trainer."""

import contextlib
import io
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._support import checks
from .._support.workers import Where
from ..engine.run import Run
from ..experiments.runner import Results, Trial, release, run_trials, seeds
from ..experiments.verdicts import champion
from ..storage.results import Store
from ..storage.settings import describe
from . import presets

COLUMNS = (
    "size",
    "gap",
    "bin_width",
    "seed",
    "generations",
    "score",
    "strategy",
    "champion",
    "seconds",
)
_SNAPSHOTS = 200
_SECONDS_BETWEEN_CHECKPOINTS = 5


def run(
    store: Store,
    *,
    size: int = 400,
    gap: float = 0.8,
    bin_width: int = 2,
    runs: int = 1,
    seed: int = 1,
    generations: int = 5000,
    workers: Where = None,
) -> Results:
    """Run one configuration on `runs` successive seeds, and write `runs.csv`."""
    generations = checks.whole("generations", generations)
    configuration: dict[str, Any] = {"size": size, "gap": gap, "bin_width": bin_width}
    problem, method = presets.juille_pollack(**configuration)
    settings = describe(problem=problem, method=method)
    work = partial(_trial, configuration, generations)
    trials = [
        Trial("ideal-trainer", each, settings, work, generations) for each in seeds(seed, runs)
    ]
    experiment = describe(
        name="ideal-trainer", **configuration, first_seed=seed, generations=generations
    )
    results = run_trials(store, experiment, trials, workers)
    store.write_csv(
        COLUMNS, (run["experiment"] | run | run["result"] for run in store.records().values())
    )
    return results


def _trial(
    configuration: dict[str, Any], generations: int, seed: int, checkpoint: Path
) -> dict[str, Any] | None:
    """Go on for a few seconds. Pausing sends the checkpoint home, from whatever host this is."""
    run = Run(*presets.juille_pollack(**configuration), seed)
    pause = time.monotonic()  # The first comes at once, to show early that saving works.
    if checkpoint.exists():
        with contextlib.redirect_stderr(io.StringIO()):  # The runner announces real resumes.
            run.load(checkpoint)
        release(checkpoint)
        pause = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
    history = run.log.setdefault("history", {"generation": [], "rules": [], "ics": []})
    start = time.process_time() - run.log.get("seconds", 0)
    for generation in run.generations(generations):
        if (generations - run.completed) % max(1, generations // _SNAPSHOTS) == 0:
            history["generation"].append(generation.number)
            history["rules"].append(
                np.bincount(generation.hosts.genomes.sum(axis=1, dtype=int), minlength=129).tolist()
            )
            history["ics"].append(np.bincount(generation.parasites.genomes, minlength=150).tolist())
        run.log["seconds"] = time.process_time() - start
        if time.monotonic() >= pause and run.completed < generations:
            run.save(checkpoint)
            return None
    return {
        **champion(run),
        "seconds": round(time.process_time() - start, 3),
        "history": history,
    }


def report(results: Results) -> str:
    """Return a table of the runs' champions, and of where their ICs ended up."""
    row = "{seed:>6}  {score:8.4f}  {strategy:<16} {champion}  {peaks:>8}  {middle:8.0%}"
    lines = [f"  seed  accuracy  {'strategy':<16} {'champion':<34}  IC peaks  at 74-75"]
    for record in results.records:
        lines.append(
            row.format(seed=record["seed"], **record["result"], **_last_ics(record["result"]))
        )
    if scores := [record["result"]["score"] for record in results.records]:
        lines.append(f"Median {statistics.median(scores):.4f}, best {max(scores):.4f}.")
    lines.append("Juillé and Pollack's best: 0.851 at size 400, and 0.860 at size 1000.")
    return "\n".join(lines)


def _last_ics(result: dict[str, Any]) -> dict[str, Any]:
    """Over the last tenth of a run: the commonest count of ones on each side of one half."""
    history = result["history"]["ics"]
    counts = np.sum(history[len(history) * 9 // 10 :], axis=0)
    peaks = f"{counts[:75].argmax()}, {75 + counts[75:].argmax()}"
    return {"peaks": peaks, "middle": counts[74:76].sum() / counts.sum()}
