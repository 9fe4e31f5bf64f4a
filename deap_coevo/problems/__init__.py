"""The built-in problems."""

from .density import DensityClassification, SymmetricDensityClassification
from .induction import FunctionInduction
from .networks import SortingNetworks
from .numbers import CountingOnes, NumbersGame

__all__ = [
    "CountingOnes",
    "DensityClassification",
    "FunctionInduction",
    "NumbersGame",
    "SortingNetworks",
    "SymmetricDensityClassification",
]
