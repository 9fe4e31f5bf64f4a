"""The generation loop, shaped like DEAP's `eaSimple`."""

import operator
import os
from typing import Any

import numpy as np
from deap import tools

from ..core import checks
from ..core.arena import Cohort
from ..core.method import Method, Side
from ..core.topology import Topology, ring
from ..engine import methods
from ..engine.generation import Generation
from ..engine.run import Run
from ..engine.settings import describe, refuse_changes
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
    draws its parasites afresh takes them from `ptoolbox.population`.

    Args:
        stats: Compiled on both populations, into the chapters "hosts" and "parasites".
            By default, the least, mean and greatest fitness.
        halloffame: Filled by `htoolbox.score`, which its members carry as their fitness.
        parasite_stats: Replaces `stats` for the parasites. False gives them the default.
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
    parasite_stats = stats if parasite_stats is None else parasite_stats
    _restore(run, checkpoint, halloffame, hosts=stats, parasites=parasite_stats)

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
                "parasites": _summary(generation.parasites, parasite_stats),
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
    if isinstance(method, str):
        name = checks.choice("method", method, methods.NAMES)
        space = (
            require_grid("hosts", hosts).topology
            if name.startswith("spatial")
            else ring(len(hosts))
        )
        method = methods.named(name, space, shared_cases=len(parasites))
    if isinstance(method, Method):  # Run refuses anything else.
        _check_space("hosts", hosts, method.hosts)
        _check_space("parasites", parasites, method.parasites)
    return method


def _check_space(name: str, population: list[Any], side: Side[Any]) -> None:
    space = getattr(side.breeding, "neighborhoods", None)
    if (
        isinstance(population, Grid)
        and isinstance(space, Topology)
        and not np.array_equal(space.table, population.topology.table)
    ):
        raise ValueError(
            f"the {name}' grid of shape {population.shape} and the method, of shape {space.shape}, "
            "have different neighborhoods; give both grids and the method one shape or topology"
        )


def _restore(run: Run, checkpoint: object, halloffame: Any, **stats: Any) -> None:
    """Go on only with the records that were kept before, which would otherwise have gaps."""
    kept = describe(
        halloffame=halloffame is not None,
        stats={side: _fields(each) for side, each in stats.items()},
    )
    saved = run.log.setdefault("kept", kept)
    refuse_changes(
        f"the checkpoint {checkpoint}", saved, kept, "Restore them, or use another file."
    )
    if "halloffame" in run.log:
        halloffame.clear()
        for member in reversed(run.log["halloffame"]):
            halloffame.insert(member)


def _fields(stats: Any) -> str:
    if isinstance(stats, tools.MultiStatistics):
        return str({name: _fields(each) for name, each in stats.items()})
    return ", ".join(getattr(stats, "fields", ["default"]))


def _induct(halloffame: Any, generation: Generation) -> None:
    scored = [host for host in generation.scored() if host.fitness.wvalues[0] > -np.inf]
    if scored and isinstance(scored[0], np.ndarray) and halloffame.similar is operator.eq:
        halloffame.similar = np.array_equal
    halloffame.update(scored)


def _summary(cohort: Cohort, stats: Any) -> dict[str, Any]:
    if stats:
        try:
            return dict(stats.compile(cohort[:]))
        except Exception as error:
            error.add_note(
                "stats is compiled on parasites too, unless you pass parasite_stats=False."
            )
            raise
    values = cohort.fitness * cohort.direction + 0.0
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
    """Fresh parasites are all alike, so of too many, the first will do."""
    if len(cohort) < len(population):
        return cohort[:]
    population[:] = cohort[: len(population)]
    return population
