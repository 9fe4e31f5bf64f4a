"""Table 1 of Mitchell (2006): six methods on two tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .._support import checks
from .._support.estimate import Estimate
from .._support.workers import Where
from ..core.fitness import indifferent
from ..core.method import Method, Side
from ..core.pairing import no_games
from ..engine.run import Run
from ..experiments.runner import Results, Trial, run_trials, seeds
from ..experiments.verdicts import verdict
from ..methods import MITCHELL_NAMES
from ..storage.results import Record, Store
from ..storage.settings import describe
from .presets import TASKS, generation_limit, named

COLUMNS = (
    "task",
    "method",
    "seed",
    "success",
    "generations",
    "score",
    "champion",
    "seconds",
    "strict",
    "strategy",
    "evaluations",
)
SIGNIFICANCE = 0.05


METHODS = (*MITCHELL_NAMES, "recommended")


def _by_cell(**tasks: Sequence[Any]) -> dict[tuple[str, str], Any]:
    return {
        (task, method): value
        for task, values in tasks.items()
        for method, value in zip(METHODS, values, strict=True)
    }


_PAPER = _by_cell(
    induction=[(39, 50), (0, 50), (7, 50), (3, 50), (6, 50), (0, 50), None],
    ca=[(20, 30), (0, 20), (0, 30), (0, 20), (0, 20), (0, 30), None],
)
_ROUGH_SECONDS = _by_cell(induction=[1, 2, 2, 2.5, 6, 7, 2], ca=[13, 12, 10, 20, 23, 22, 15])


@dataclass(frozen=True)
class Cell:
    """One method on one task. `strict` counts CA runs that reach the chapter's 0.72."""

    task: str
    method: str
    paper: Estimate | None
    ours: Estimate
    strict: int | None

    @property
    def differs(self) -> bool:
        """Whether Fisher's exact test tells our rate from the paper's."""
        return self.paper is not None and self.ours.fisher_p(self.paper) < SIGNIFICANCE


def run(
    store: Store,
    *,
    tasks: Iterable[str] = TASKS,
    methods: Iterable[str] = MITCHELL_NAMES,
    runs: int | None = None,
    seed: int = 1,
    generations: int | None = None,
    workers: Where = None,
) -> Results:
    """Run each cell on successive seeds, and write `runs.csv` with every run in the store.

    `runs` and `generations` default to the paper's.
    """
    chosen_tasks = {checks.choice("task", task, TASKS) for task in tasks}
    chosen_methods = {checks.choice("method", method, METHODS) for method in methods}
    generations = None if generations is None else checks.whole("generations", generations)
    trials = []
    for (task, method), paper in _PAPER.items():
        if task in chosen_tasks and method in chosen_methods:
            length = generations or generation_limit(task, method)
            _, paper_runs = paper or _PAPER[task, "spatial-coevolution"]
            problem, composition = named(task, method)
            settings = describe(problem=problem, method=composition, generations=length)
            work, cost = partial(_trial, task, method, length), _ROUGH_SECONDS[task, method]
            trials += [
                Trial(f"{task}-{method}", each, settings, work, length, cost)
                for each in seeds(seed, paper_runs if runs is None else runs)
            ]

    experiment = describe(name="table1", first_seed=seed, generation_limit=generations)
    results = run_trials(store, experiment, trials, workers)
    rows = [record["result"] | {"seed": record["seed"]} for record in store.records().values()]
    store.write_csv(
        COLUMNS, sorted(rows, key=lambda row: list(_PAPER).index((row["task"], row["method"])))
    )
    return results


def _trial(task: str, method: str, generations: int, seed: int, checkpoint: Path) -> dict[str, Any]:
    problem, composition = named(task, method)
    if (cases := composition.parasites) and not cases.breeding.selects:
        # Nothing here reads the fitness of cases that do not evolve, and it takes no draws.
        composition = Method(composition.hosts, Side(no_games, indifferent, cases.breeding))
    return {"task": task, "method": method, **verdict(Run(problem, composition, seed), generations)}


def cells(records: Sequence[Record]) -> list[Cell]:
    """Count the successes of every cell that has a finished run."""
    table = []
    for (task, method), paper in _PAPER.items():
        if runs := [record["result"] for record in records if record["cell"] == f"{task}-{method}"]:
            ours = Estimate(sum(run["success"] for run in runs), len(runs))
            strict = sum(run["strict"] for run in runs) if task == "ca" else None
            table.append(Cell(task, method, paper and Estimate(*paper), ours, strict))
    return table


def report(table: Sequence[Cell]) -> str:
    """Return the table as text."""
    row = "{:<10} {:<23} {:>11} {:>13} {:<1} {:>12} {:>7}"
    lines = [row.format("task", "method", "paper", "ours", "", "95% interval", "strict")]
    for cell in table:
        paper, ours = (
            f"{each.successes}/{each.trials} {each.rate:4.0%}" if each else ""
            for each in (cell.paper, cell.ours)
        )
        interval = "{:.0%} to {:.0%}".format(*cell.ours.interval())
        strict = "" if cell.strict is None else f"{cell.strict}/{cell.ours.trials}"
        lines.append(
            row.format(cell.task, cell.method, paper, ours, "*" * cell.differs, interval, strict)
        )
    lines.append(f"\n* differs from the paper by Fisher's exact test, p < {SIGNIFICANCE}.")
    if any(cell.strict is not None for cell in table):
        lines.append("strict: runs with a rule in the paper's particle band, 0.72 on 149 cells.")
    return "\n".join(line.rstrip() for line in lines)
