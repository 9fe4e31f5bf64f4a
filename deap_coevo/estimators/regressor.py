"""Symbolic regression as a scikit-learn estimator."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import validate_data

from .._support.arrays import FloatArray, IntArray
from ..trees import Forest
from ..trees.fitting.fitter import Effort, Fitter, terms_of
from ..trees.fitting.formulas import EXACT
from ..trees.fitting.samples import MANY_PROBES, Table, deviation
from . import _outliers
from ._base import SymbolicEstimator
from ._choice import Task, standardized
from ._search import PRECISE
from .formula import Formula

_RIDGES = np.logspace(-12, 2, 57)  # As shares of a standardized column's square.


class SymbolicRegressor(RegressorMixin, SymbolicEstimator):  # type: ignore[misc]
    """Finds a formula that predicts a number from the columns of a table.

    The data may be in any units. docs/regression.md describes the search.

    Args:
        primitives: Names out of add, sub, mul, div, sin, cos, exp, log, sqrt and tanh, which are
            the default, and any functions of your own. add and mul are always included.
        generations: The most generations of a search, which ends sooner once it stops gaining.
            A precise but long formula calls for a second search.
        max_time: The most seconds to search for, or None for no limit.
        population_size: The number of formulas that evolve.
        most_nodes: The greatest `size` of the formula. By default, there is room for about 130
            nodes beside a term for each column.
        parsimony: Scales the price that a node must earn back. More gives shorter formulas.
        n_jobs: The number of threads, or -1 for all cores. It does not change the result.
        verbose: Whether to show a progress bar.
        random_state: A whole number makes the result repeatable.

    Attributes:
        formula_: The chosen `Formula`, which `predict` uses.
        front_: Formulas from the smallest up, each more accurate than the one before.
        outliers_: The indices of the rows whose targets were set aside as plainly wrong.
        n_generations_: The number of generations that were run.

    Example:
        >>> X = np.random.default_rng(0).uniform(1, 5, size=(200, 3))
        >>> model = SymbolicRegressor(random_state=0).fit(X, 2.5 * X[:, 0] / X[:, 2] + 1)
        >>> print(model.formula_)
        2.5*x0/x2 + 1
        >>> model.predict([[8, 0, 2]]).round(6).tolist()
        [11.0]
    """

    _PRIMITIVES, _PARSIMONY = "add sub mul div sin cos exp log sqrt tanh", 1.0

    def fit(self, X: Any, y: Any) -> Self:
        """Search for a formula that predicts `y` from the rows of `X`, and return the estimator."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        search = self._search()
        rows = self._rows_to_use(X, search.rng)
        X, y = X[rows], y[rows].astype(np.float64)
        outliers, shift = _outliers.find(X, y, functools.partial(search.pilot, X))
        X, y = X[~outliers], y[~outliers] + shift
        self._fit(search, _Regression(Table.split(X, y), search.rng), {"Generations": y})
        self.outliers_ = rows[outliers]
        return self

    def predict(self, X: Any) -> FloatArray:
        """Return the value of `formula_` on each row of `X`."""
        return self._outputs(X)[:, 0]


class _Regression(Task):
    doubt, negligible = 1.5, 0.003

    def formula(self, trees: list[Forest], rows: IntArray) -> Formula:
        terms, weights, intercept = terms_of(trees[0])
        _, typical, _ = standardized(terms, self.table.points[rows[:2000]])
        return Formula(terms, weights[:, None], np.array([intercept]), typical)

    def refitted(self, trees: list[Forest], rows: IntArray) -> Formula:
        (tree,) = trees
        sample = replace(self.table, rows=rows).sample(len(rows), self.rng, MANY_PROBES)
        fitter = Fitter(tree.vocabulary, int(tree.sizes[0]), parsimony=0.0)
        return self.formula([fitter.improve(tree, None, sample, Effort(1, 0, 12), self.rng)], rows)

    def linear(self, terms: Forest, rows: IntArray) -> Formula:
        """Fit a ridge regression, with the strength under which the targets are likeliest."""
        values, means, spreads = standardized(terms, self.table.points[rows])
        targets = self.table.targets[rows]
        centered = (targets - targets.mean()) / self.table.spread
        left, singular, right = np.linalg.svd(values, full_matrices=False)
        parts, squares = left.T @ centered, singular**2
        shrunk = 1 / (1 + squares / (len(rows) * _RIDGES[:, None]))
        errors = np.square(centered - left @ parts).sum() + (shrunk * parts**2).sum(axis=1)
        surprises = (len(rows) - 1) * np.log(errors + 1e-20) - np.log(shrunk).sum(axis=1)
        # With few rows for each column, many strengths are about as likely. Take the weakest.
        slack = 4 * min(1, len(terms) / len(rows))
        ridge = len(rows) * _RIDGES[np.argmax(surprises <= surprises.min() + slack)]
        weights = right.T @ (parts * singular / (squares + ridge)) * self.table.spread / spreads
        used = np.flatnonzero(np.isfinite(spreads))
        intercept = targets.mean() - (weights * means).sum()
        return Formula(terms[used], weights[used, None], np.array([intercept]), means[used])

    def predictions(self, outputs: FloatArray) -> FloatArray:
        return outputs / self.table.spread

    def surprise(self, outputs: FloatArray, rows: IntArray) -> float:
        error = self.table.unexplained(outputs[:, 0] - self.table.targets[rows])
        return float(len(rows) / 2 * np.log(error + EXACT))

    def is_precise(self, outputs: FloatArray, rows: IntArray) -> bool:
        return bool(self.table.unexplained(outputs[:, 0] - self.table.targets[rows]) < PRECISE)

    def score(self, outputs: FloatArray, rows: IntArray) -> float:
        targets = self.table.targets[rows]
        spread = deviation(targets) or self.table.spread
        return float(
            1 - self.table.unexplained(outputs[:, 0] - targets) * (self.table.spread / spread) ** 2
        )
