"""Coevolution for DEAP: spatial populations, resource sharing and fast kernels."""

import importlib
from typing import TYPE_CHECKING, Any

# These load faster from here than from deep inside our own imports.
import deap.tools  # noqa: F401
import numpy  # noqa: F401

from . import methods
from .core.method import Method, Side
from .engine.generation import Generation
from .engine.run import Run
from .model.problem import Problem
from .model.species import Species, UnsupportedError
from .model.topology import Topology, islands, moore, ring, small_world, von_neumann
from .toolbox.algorithms import eaCoevolution, eaSelfPlay
from .toolbox.game import Game
from .toolbox.grid import Grid
from .toolbox.operators import (
    entropyFitness,
    evalLocal,
    selLocal,
    selLocalRank,
    selRank,
    sharedFitness,
    varLocal,
)
from .toolbox.problem import ToolboxProblem
from .toolbox.tree_operators import cxSubtree, mutNode

if TYPE_CHECKING:
    from . import analysis, ca, plot, problems, sorting, species, trees
    from . import estimators as estimators  # Not in __all__, since it needs an optional extra.
    from .experiments.sweeps import sweep
    from .papers import presets
    from .toolbox.builtin_toolboxes import toolboxes
    from .toolbox.parasite_operators import (
        evalVirulence,
        initExactDensity,
        initUniformDensity,
        mutLatticeStep,
    )

__version__ = "0.3.0"

__all__ = [
    "Game",
    "Generation",
    "Grid",
    "Method",
    "Problem",
    "Run",
    "Side",
    "Species",
    "ToolboxProblem",
    "Topology",
    "UnsupportedError",
    "analysis",
    "ca",
    "cxSubtree",
    "eaCoevolution",
    "eaSelfPlay",
    "entropyFitness",
    "evalLocal",
    "evalVirulence",
    "initExactDensity",
    "initUniformDensity",
    "islands",
    "methods",
    "moore",
    "mutLatticeStep",
    "mutNode",
    "plot",
    "presets",
    "problems",
    "ring",
    "selLocal",
    "selLocalRank",
    "selRank",
    "sharedFitness",
    "small_world",
    "sorting",
    "species",
    "sweep",
    "toolboxes",
    "trees",
    "varLocal",
    "von_neumann",
]

_MODULES = {
    "analysis": ".analysis",
    "ca": ".ca",
    "estimators": ".estimators",
    "plot": ".plot",
    "problems": ".problems",
    "sorting": ".sorting",
    "species": ".species",
    "trees": ".trees",
    "presets": ".papers.presets",
}
_HOMES = {"sweep": ".experiments.sweeps", "toolboxes": ".toolbox.builtin_toolboxes"}


def __getattr__(name: str) -> Any:
    """Import on first use what a toolbox script can do without, so that it starts quickly."""
    if name in _MODULES:
        return importlib.import_module(_MODULES[name], __name__)
    if name in __all__:
        home = _HOMES.get(name, ".toolbox.parasite_operators")
        return getattr(importlib.import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
