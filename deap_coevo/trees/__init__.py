"""DEAP trees, packed into arrays and evaluated by a compiled kernel."""

from .forest import Forest
from .infix import formula
from .mean_error import MeanError
from .primitives import arithmetic_pset, protected_div, random_constant

__all__ = ["Forest", "MeanError", "arithmetic_pset", "formula", "protected_div", "random_constant"]
