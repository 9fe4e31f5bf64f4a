"""The generation loop, shaped like DEAP's `eaSimple`."""

import operator
import os
from typing import Any

import numpy as np
from deap import tools

from ..core import checks
from ..core.arena import Cohort
from ..core.method import Method
from ..core.topology import ring
from ..engine import methods
from ..engine.generation import Generation
from ..engine.run import Run
from .grid import Grid, require_grid
from .problem import ToolboxProblem


def eaCoevolution(
    hosts: list[Any],
    parasites: list[Any],
    htoolbox: Any,
    ptoolbox: Any,
    cxpb: float,
    mutpb: float,
    ngen: int,
    stats: Any = None,
    halloffame: Any = None,
    verbose: bool = __debug__,
    *,
    parasite_cxpb: float = 0.0,
    parasite_mutpb: float | None = None,
    parasite_stats: Any = None,
    method: str | Method = "spatial-coevolution",
    seed: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    blocks: int = 32,
) -> tuple[list[Any], list[Any], tools.Logbook]:
    """Evaluate two populations, then breed and evaluate them `ngen` times.

    As with `eaSimple`, the populations are updated in place and returned. A method that
    draws its parasites afresh takes them from `ptoolbox.population`; if it draws another
    number than you gave, they come back as a new list.

    Args:
        stats: Compiled on both populations, into the chapters "hosts" and "parasites".
            By default, the least, mean and greatest fitness.
        halloffame: Filled by `htoolbox.score`, which its members carry as their fitness.
        parasite_stats: Replaces `stats` for the parasites.
        method: One of `methods.NAMES`, which gets the grids' shape, or any `Method`.
        seed: By default, drawn from `random`.
        checkpoint: A file to resume from if it exists, and to save to as the run goes.

    The other arguments are those of `ToolboxProblem`.
    """
    ngen = checks.whole("ngen", ngen, 0)
    for name, population in (("hosts", hosts), ("parasites", parasites)):
        if not isinstance(population, list):
            raise TypeError(f"{name} must be a Grid or a list, got a {type(population).__name__}")
    problem = ToolboxProblem(
        htoolbox,
        ptoolbox,
        cxpb,
        mutpb,
        parasite_cxpb=parasite_cxpb,
        parasite_mutpb=parasite_mutpb,
        hosts=hosts,
        parasites=parasites,
        blocks=blocks,
    )
    if halloffame is not None:
        problem.check("score")
    run = Run(problem, _method(method, hosts, parasites), seed)
    remaining = run.generations(ngen + 1, checkpoint)
    if run.completed > ngen + 1:
        raise ValueError(f"{checkpoint} is at generation {run.completed - 1}, past ngen={ngen}")
    _restore(run, halloffame)

    logbook = tools.Logbook()
    logbook.header = ["gen", "nevals", "hosts", "parasites"]
    records = run.log.setdefault("records", [])
    for record in records:
        _record(logbook, record)
    evaluations = run.latest.evaluations if run.latest else 0
    for generation in remaining:
        records.append(
            {
                "gen": generation.number,
                "nevals": generation.evaluations - evaluations,
                "hosts": _summary(generation.hosts, stats),
                "parasites": _summary(generation.parasites, parasite_stats or stats),
            }
        )
        evaluations = generation.evaluations
        _record(logbook, records[-1])
        if halloffame is not None:
            _induct(halloffame, generation)
            run.log["halloffame"] = list(halloffame)
        if verbose:
            print(logbook.stream)

    assert run.latest is not None
    return _hand_back(hosts, run.latest.hosts), _hand_back(parasites, run.latest.parasites), logbook


def _method(method: str | Method, hosts: list[Any], parasites: list[Any]) -> Method:
    if not isinstance(method, str):
        return method
    name = checks.choice("method", method, methods.NAMES)
    if not name.startswith("spatial"):
        return methods.named(name, ring(len(hosts)))
    space = require_grid("hosts", hosts).topology
    if isinstance(parasites, Grid) and not np.array_equal(space.table, parasites.topology.table):
        raise ValueError(
            f"hosts of shape {space.shape} and parasites of shape {parasites.shape} have different "
            "neighborhoods; give both grids the same shape or topology"
        )
    return methods.named(name, space)


def _restore(run: Run, halloffame: Any) -> None:
    if halloffame is None:
        run.log.pop("halloffame", None)  # It would miss the generations to come.
    elif run.latest is not None:
        if "halloffame" not in run.log:
            raise ValueError(
                "the checkpoint was written without a halloffame, so it cannot fill one"
            )
        halloffame.clear()
        for member in reversed(run.log["halloffame"]):
            halloffame.insert(member)


def _induct(halloffame: Any, generation: Generation) -> None:
    scored = [host for host in generation.scored() if host.fitness.wvalues[0] > -np.inf]
    if scored and isinstance(scored[0], np.ndarray) and halloffame.similar is operator.eq:
        halloffame.similar = np.array_equal
    halloffame.update(scored)


def _summary(cohort: Cohort, stats: Any) -> dict[str, Any]:
    if stats is not None:
        return dict(stats.compile(cohort[:]))
    values = cohort.fitness * np.sign(cohort[0].fitness.weights[0]) + 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        return {"min": float(values.min()), "avg": float(values.mean()), "max": float(values.max())}


def _record(logbook: tools.Logbook, record: dict[str, Any]) -> None:
    logbook.record(**record)
    _name_columns(logbook, record)


def _name_columns(logbook: tools.Logbook, record: dict[str, Any]) -> None:
    """Keep each chapter from printing the generation's own columns again."""
    for name, chapter in record.items():
        if isinstance(chapter, dict):
            logbook.chapters[name].header = list(chapter)
            _name_columns(logbook.chapters[name], chapter)


def _hand_back(population: list[Any], cohort: Cohort) -> list[Any]:
    if len(population) != len(cohort):
        return cohort[:]
    population[:] = cohort[:]
    return population
