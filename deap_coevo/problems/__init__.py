"""The built-in problems."""

from .density import DensityClassification
from .induction import FunctionInduction

__all__ = ["DensityClassification", "FunctionInduction"]
