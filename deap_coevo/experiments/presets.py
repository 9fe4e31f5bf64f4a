"""The papers' settings, each as a problem and a method: `Run(*preset, seed=1)`."""

from ..core import checks
from ..core.contracts import Problem
from ..core.method import Method
from ..core.topology import Shape, Topology, as_topology
from ..engine import methods
from ..problems import DensityClassification, FunctionInduction

TASKS = ("induction", "ca")
GENERATIONS = {"induction": 500, "ca": 5000}
SHAPES = {"induction": (50, 50), "ca": (20, 20)}


def mitchell(
    task: str, method: str = "spatial-coevolution", shape: Shape | Topology | None = None
) -> tuple[Problem, Method]:
    """Return one cell of Table 1 in Mitchell (2006). The task is "induction" or "ca".

    `shape` replaces the chapter's grid, and sets the size of a non-spatial population.
    """
    task, name = (
        checks.choice("task", task, TASKS),
        checks.choice("method", method, methods.MITCHELL_NAMES),
    )
    space = as_topology(SHAPES[task] if shape is None else shape)
    if task == "ca":
        if name == "nonspatial-evolution":
            return DensityClassification(), methods.nonspatial_evolution(
                space.size, 100, common=True
            )
        return DensityClassification(), methods.named(name, space)
    if name == "spatial-sharing":
        return FunctionInduction(), methods.spatial_sharing(space, cases=None)
    if name == "nonspatial-sharing":
        return FunctionInduction(), methods.nonspatial_sharing(space.size, cases=None)
    return FunctionInduction(), methods.named(name, space)


def juille_pollack(size: int = 400, gap: float = 0.8, bin_width: int = 2) -> tuple[Problem, Method]:
    """Return the ideal trainer of Juillé and Pollack (1998).

    Their three experiments are the defaults, `gap=0.1` and `size=1000`.
    """
    problem = DensityClassification(
        cxpb=1.0,
        rule_flip=0.02,
        rule_start="uniform-density",
        ic_genome="density",
        bin_width=bin_width,
    )
    return problem, methods.ideal_trainer(size, gap)


def named(task: str, method: str, shape: Shape | Topology | None = None) -> tuple[Problem, Method]:
    """Return any built-in problem with any of `methods.NAMES`, as near to a paper as can be."""
    if checks.choice("method", method, methods.NAMES) in methods.MITCHELL_NAMES:
        return mitchell(task, method, shape)
    problem, trainer = (
        juille_pollack() if shape is None else juille_pollack(as_topology(shape).size)
    )
    return problem if checks.choice("task", task, TASKS) == "ca" else FunctionInduction(
        cxpb=1.0
    ), trainer
