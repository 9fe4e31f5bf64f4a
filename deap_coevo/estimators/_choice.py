"""The front of accuracy against size, and the champion, both judged on held-out rows."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from .._support.arrays import FloatArray, IntArray
from ..trees import Forest
from ..trees._programs import ARGUMENT
from ..trees.fitting.fitter import nodes_of_sum
from ..trees.fitting.samples import Table, deviation
from ._search import READABLE
from .formula import Formula, blend, presented, tidied

_ROWS_TO_COMPARE = 10_000
_SAY = 0.5  # Of a training row, where a held-out row has 1.
_LEAST_GAIN = math.log(1.5)  # Among precise formulas, a further node must cut the error by 1/3.
_SHARES = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Task(ABC):
    """Regression or classification: how trees become formulas, and how those are judged."""

    table: Table
    rng: Generator
    doubt: ClassVar[float]
    """The log-likelihood by which the linear model must be beaten."""
    negligible: ClassVar[float]
    """The mean squared change in `predictions` that a shorter formula is worth."""

    @abstractmethod
    def formula(self, trees: list[Forest], rows: IntArray) -> Formula:
        """Make one formula of a tree from each search. `rows` are some that trained them."""

    def refitted(self, trees: list[Forest], rows: IntArray) -> Formula:
        """As `formula`, where the rows may be new to the trees."""
        return self.formula(trees, rows)

    @abstractmethod
    def linear(self, terms: Forest, rows: IntArray) -> Formula:
        """Fit a model that is linear in the terms."""

    @abstractmethod
    def predictions(self, outputs: FloatArray) -> FloatArray:
        """Return what the outputs predict, without units."""

    @abstractmethod
    def surprise(self, outputs: FloatArray, rows: IntArray) -> float:
        """Return the negative log-likelihood of the rows' targets, up to a constant."""

    def is_precise(self, outputs: FloatArray, rows: IntArray) -> bool:
        """Return whether so little error is left that less is worth no long formula."""
        return False

    @abstractmethod
    def score(self, outputs: FloatArray, rows: IntArray) -> float:
        """Return what the estimator's `score` would."""


class _Entrant(NamedTuple):
    formula: Formula
    outputs: FloatArray  # On the held-out rows.


def choose(
    task: Task, steps: list[list[Forest]], columns: Forest, most_nodes: float, parsimony: float
) -> tuple[Formula, list[Formula]]:
    """Return the champion among the `steps` and the model that is linear in the `columns`.

    The front comes with it. Only the champion is fitted again, with the held-out rows.
    """
    table, rng = task.table, task.rng
    trained = rng.choice(table.rows, min(len(table.rows), _ROWS_TO_COMPARE), replace=False)
    rows, points = np.arange(len(table.points)), table.points[table.judges]

    def entered(formula: Formula) -> _Entrant:
        return _Entrant(formula, formula._outputs(points))

    entrants = [entered(task.formula(trees, trained)) for trees in steps]
    best = _best(task, entrants, trained[:500], parsimony)
    champion, outputs = task.refitted(steps[best], rows), entrants[best].outputs
    if nodes_of_sum(columns.sizes) <= most_nodes:
        entrants.append(linear := entered(task.linear(columns, trained)))
        if (share := _share(task, entrants[best], linear, parsimony)) < 1:
            plain = task.linear(columns, rows)
            share = share if blend(champion, plain, share).size <= most_nodes else round(share)
            champion = blend(champion, plain, share)
            outputs = share * outputs + (1 - share) * linear.outputs

    some, front = table.points[trained[:200]], list[Formula]()
    scored = [(task.score(each.outputs, table.judges), tidied(each.formula)) for each in entrants]
    for score, formula in sorted(scored, key=lambda pair: (pair[1].size, -pair[0])):
        if not front or score > front[-1].score:
            front.append(presented(formula, score, some))
    return presented(tidied(champion), task.score(outputs, table.judges), some), front


def _best(task: Task, entrants: list[_Entrant], trained: IntArray, parsimony: float) -> int:
    """Return the place of the likeliest entrant, unless a much shorter one is precise too.

    Without noise, every term that corrects the last digits makes the targets far likelier. So
    likelihood alone would fill all the room that there is.
    """
    judges = task.table.judges
    badness = np.array([_badness(task, each, trained, parsimony) for each in entrants])
    best = int(np.nanargmin(badness))
    if not task.is_precise(entrants[best].outputs, judges):
        return best
    needed = _columns(entrants[best].formula)  # A small effect of its own is no mere correction.
    will_do = [
        task.is_precise(each.outputs, judges) and _columns(each.formula) >= needed
        for each in entrants
    ]
    excess = np.maximum([each.formula.size - READABLE for each in entrants], 0)
    rows = len(judges) + _SAY * len(trained)  # Each adds half the logarithm of the squared error.
    badness += parsimony * _LEAST_GAIN * rows / 2 * excess
    return int(np.nanargmin(np.where(will_do, badness, np.inf)))


def _columns(formula: Formula) -> set[int]:
    """Return the codes of the columns that a formula uses."""
    terms = formula._terms.compact()
    return set(terms.codes[terms.vocabulary.actions[terms.codes] >= ARGUMENT].tolist())


def _badness(task: Task, entrant: _Entrant, trained: IntArray, parsimony: float) -> float:
    """A few held-out rows are poor judges, so some training rows keep a say."""
    on_trained = entrant.formula._outputs(task.table.points[trained])
    judges = task.table.judges
    surprise = task.surprise(entrant.outputs, judges) + _SAY * task.surprise(on_trained, trained)
    return surprise + parsimony * (0.3 + 2e-5 * len(judges)) * entrant.formula.size


def _share(task: Task, evolved: _Entrant, linear: _Entrant, parsimony: float) -> float:
    """Return the evolved formula's share in a blend with the linear model.

    It is 0 unless some blend clearly beats the linear model, and then the mean of the shares by
    their likelihood. Either model stands alone where that changes little.
    """

    def mixed(share: float) -> FloatArray:
        return share * evolved.outputs + (1 - share) * linear.outputs

    surprises = np.array([task.surprise(mixed(share), task.table.judges) for share in _SHARES])
    # The linear model's nodes are free, unless shorter formulas than usual are asked for.
    sizes = (_SHARES > 0) * evolved.formula.size + (_SHARES < 1) * linear.formula.size
    surprises += 0.3 * max(parsimony - 1, 0) * sizes
    surprises, share = np.nan_to_num(surprises, nan=1e300, posinf=1e300), 0.0
    if surprises[0] - surprises.min() > task.doubt:
        share = float(np.average(_SHARES, weights=np.exp(surprises.min() - surprises)))
    if share > 0.99:
        return 1.0
    for entrant in sorted((evolved, linear), key=lambda each: each.formula.size):
        change = task.predictions(entrant.outputs) - task.predictions(mixed(share))
        if np.square(change).mean() < task.negligible:
            return float(entrant is evolved)
    return share


def standardized(terms: Forest, points: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the terms' standardized values, a column each, with their means and deviations.

    A constant term's deviation is infinite, and an undefined value counts as the mean.
    """
    values = terms.evaluate(points).T
    is_finite = np.isfinite(values)
    means = np.where(is_finite, values, 0).sum(axis=0) / np.maximum(is_finite.sum(axis=0), 1)
    values = np.where(is_finite, values - means, 0)
    spreads = deviation(values)
    spreads[spreads <= 1e-11 * np.abs(means)] = np.inf
    return values / spreads, means, spreads
