"""Function induction: trees against points of Pagie and Hogeweg's (1997) surface."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from deap import gp
from numpy.random import Generator

from ..core import checks
from ..core.arrays import BoolArray, FloatArray, IntArray, Losses
from ..core.contracts import Problem
from ..trees import Forest, arithmetic_pset
from ..trees.species import Trees
from ..trees.vocabulary import Vocabulary
from .lattice import LatticePoints

SIDE = 26


@dataclass(frozen=True, kw_only=True)
class FunctionInduction(Problem):
    """Fit 1 / (1 + x^-4) + 1 / (1 + y^-4) on 26 x 26 points. Defaults are Mitchell's.

    A parasite is two indices from 0 to 25, and index i stands for -5 + 0.4 i.

    Attributes:
        cxpb: The chance that a tree is crossed.
        mutpb: The chance that one node of a tree mutates.
        parasite_mutpb: The chance that a parasite takes one step.
        tolerance: The largest error that counts as solved.
        height: The greatest height of a first tree, as DEAP counts it.
        most_nodes: A larger child is dropped.
    """

    cxpb: float = 0.4
    mutpb: float = 0.2
    parasite_mutpb: float = 0.1
    tolerance: float = 0.01
    height: int = 2
    most_nodes: int = 127

    def __post_init__(self) -> None:
        checks.settle_probabilities(self, "cxpb", "mutpb", "parasite_mutpb")
        if not 0 <= self.tolerance < math.inf:
            raise ValueError(f"tolerance must be finite and at least 0, got {self.tolerance}")
        checks.settle(self, height=checks.whole("height", self.height, 1, 12))
        first_tree = 2 ** (self.height + 1) - 1
        checks.settle(
            self,
            most_nodes=checks.whole(
                f"most_nodes at height {self.height}", self.most_nodes, first_tree
            ),
        )

    @property
    def pset(self) -> gp.PrimitiveSet:
        """The primitives: add, sub, mul, div, x, y and constants."""
        return _PSET

    @cached_property
    def hosts(self) -> Trees:
        return Trees(Vocabulary(self.pset), self.cxpb, self.mutpb, self.height, self.most_nodes)

    @cached_property
    def parasites(self) -> LatticePoints:
        return LatticePoints(SIDE, 2, self.parasite_mutpb)

    @cached_property
    def points(self) -> FloatArray:
        """The (676, 2) cases, in the order of `parasites.everything()`."""
        return -5 + 0.4 * self.parasites.everything()

    @cached_property
    def targets(self) -> FloatArray:
        """The function's value at each of `points`."""
        squares = self.points * self.points  # numpy's powers differ in the last bit between CPUs.
        return np.asarray((1 / (1 + 1 / (squares * squares))).sum(axis=1))

    def play(
        self, hosts: Forest, parasites: IntArray, opponents: IntArray | None, rng: Generator
    ) -> Losses:
        """The loss is the absolute error, and infinite for a non-finite output."""
        cases = cases_of(parasites)
        if opponents is None:
            return hosts.errors(self.points[cases], self.targets[cases])
        return hosts.errors(self.points, self.targets, cases[opponents])

    def solved(self, losses: Losses) -> BoolArray:
        return np.asarray(losses <= self.tolerance)

    def score(self, hosts: Forest, rng: Generator) -> FloatArray:
        """Return the share of all 676 cases that each host solves."""
        return np.asarray(self.solved(hosts.errors(self.points, self.targets)).mean(axis=1))

    def difficulty(self, parasites: IntArray, rng: Generator) -> IntArray:
        """No order of difficulty is known, so each case is a label of its own."""
        return cases_of(parasites)


def cases_of(parasites: IntArray) -> IntArray:
    """Return the index into `points` of each parasite."""
    indices = checks.below("parasites", parasites, SIDE)
    if indices.shape[1:] != (2,):
        raise ValueError(f"parasites must have shape (P, 2), got {indices.shape}")
    return indices[:, 0] * SIDE + indices[:, 1]


# One for all instances, since trees with constants are equal only within one set.
_PSET = arithmetic_pset("x", "y")
