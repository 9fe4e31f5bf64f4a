"""The papers' settings, each as a problem and a method: `Run(*preset, seed=1)`."""

from ..core import checks
from ..core.contracts import Problem
from ..core.method import Method
from ..engine import methods
from ..problems import DensityClassification, FunctionInduction

TASKS = ("induction", "ca")
MITCHELL_METHODS = methods.NAMES[:6]


def mitchell(task: str, method: str = "spatial-coevolution") -> tuple[Problem, Method]:
    """Return one cell of Table 1 in Mitchell (2006). The task is "induction" or "ca"."""
    name = checks.choice("method", method, MITCHELL_METHODS)
    if checks.choice("task", task, TASKS) == "ca":
        if name == "nonspatial-evolution":
            return DensityClassification(), methods.nonspatial_evolution(
                400, cases=100, common=True
            )
        return DensityClassification(), methods.named(name, (20, 20))
    if name == "spatial-sharing":
        return FunctionInduction(), methods.spatial_sharing((50, 50), cases=None)
    if name == "nonspatial-sharing":
        return FunctionInduction(), methods.nonspatial_sharing(2500, cases=None)
    return FunctionInduction(), methods.named(name, (50, 50))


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
