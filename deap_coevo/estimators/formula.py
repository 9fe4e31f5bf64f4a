"""What an estimator learns: a weighted sum of terms for each of its outputs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support import checks
from .._support.arrays import FloatArray, joined, representatives
from .._support.data import table
from ..trees import Forest
from ..trees.fitting.fitter import nodes_of_sum
from ..trees.species import labels
from ._folding import folded
from ._primitives import log_abs, sqrt_abs

_CELLS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """A formula that an estimator has found. `str(formula)` is its text.

    A regressor's formula gives the prediction. A classifier's gives the log-odds of the second
    class, or a score for each class if there are more than two.

    Attributes:
        score: R squared, or a classifier's accuracy, on rows that did not train it.
        digits: How many digits the text needs to be true to the formula.

    Example:
        >>> from deap_coevo.estimators import SymbolicRegressor
        >>> X = [[number] for number in range(30)]
        >>> formula = SymbolicRegressor(random_state=0).fit(X, [3 * x + 2 for (x,) in X]).formula_
        >>> print(formula)
        3*x0 + 2
        >>> formula.size, formula.variables, formula([[100]]).round(6).tolist()
        (5, ['x0'], [302.0])
    """

    _terms: Forest
    _weights: FloatArray  # A row for each term, and a column for each output.
    _intercepts: FloatArray
    _typical: FloatArray  # Each term's mean, which stands in where it is undefined.
    score: float = np.nan
    digits: int = 17

    @property
    def size(self) -> int:
        """The number of columns, constants and operations, with each term counted once."""
        return nodes_of_sum(self._terms.sizes)

    @property
    def variables(self) -> list[str]:
        """The name of each column of `X`, in order."""
        return list(self._terms.vocabulary.pset.arguments)

    def __call__(self, X: ArrayLike) -> FloatArray:
        """Return the formula's value on each row, or a column for each of several outputs."""
        outputs = self._outputs(table("X", X, self.variables))
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def sympy(self) -> Any:
        """Return a sympy expression in the `variables`, or a list with one for each output."""
        import sympy

        from ..trees.symbolic import weighted_sum

        meanings: dict[Any, Any] = {
            sqrt_abs: lambda x: sympy.sqrt(sympy.Abs(x)),
            log_abs: lambda x: sympy.log(sympy.Abs(x)),
        }
        sums = [
            weighted_sum(self._terms, weights, intercept, meanings)
            for weights, intercept in zip(self._weights.T, self._intercepts, strict=True)
        ]
        return sums if len(sums) > 1 else sums[0]

    def text(self, digits: int | None = None) -> str:
        """Return the formula as Python text, with a line for each output.

        Args:
            digits: Significant digits of the constants. By default, as few as are true to it.
        """
        from ..trees.symbolic import text

        digits = self.digits if digits is None else checks.whole("digits", digits, 1, 17)
        sums = self.sympy()
        return "\n".join(
            text(each, digits) for each in (sums if isinstance(sums, list) else [sums])
        )

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"Formula({self.text()!r}, size={self.size}, score={self.score:.4f})"

    def _outputs(self, points: FloatArray) -> FloatArray:
        outputs = np.tile(self._intercepts, (len(points), 1))
        step = max(1, _CELLS_AT_ONCE // (1 + len(self._terms)))
        for first in range(0, len(points), step):
            values = self._terms.evaluate(points[first : first + step])
            values = np.where(np.isfinite(values), values, self._typical[:, None])
            for line, weights in zip(values, self._weights, strict=True):  # BLAS would round
                outputs[first : first + step] += line[:, None] * weights  # by the batch's size.
        return outputs


def blend(first: Formula, second: Formula, share: float) -> Formula:
    """Return the weighted mean of two formulas, in which the first has this `share`."""
    if share in (0, 1):
        return first if share else second
    terms: Any = joined(first._terms, second._terms) if len(first._terms) else second._terms
    kept, kind_of = representatives(labels(terms))
    weights = np.zeros((len(kept), len(first._intercepts)))
    np.add.at(weights, kind_of, np.vstack([share * first._weights, (1 - share) * second._weights]))
    intercepts = share * first._intercepts + (1 - share) * second._intercepts
    return Formula(
        terms[kept], weights, intercepts, np.append(first._typical, second._typical)[kept]
    )


def tidied(formula: Formula) -> Formula:
    """Return the same function, with the constant factors of its exponentials in the weights."""
    terms, factors = folded(formula._terms, formula._weights)
    weights, typical = formula._weights * factors[:, None], formula._typical / factors
    return replace(formula, _terms=terms, _weights=weights, _typical=typical)


def presented(formula: Formula, score: float, points: FloatArray) -> Formula:
    """Give a formula its score, and the fewest digits that keep its values on `points`."""
    terms, exact = formula._terms.compact(), formula._outputs(points)
    is_rounding = np.abs(formula._intercepts) < 1e-11 * np.ptp(exact)
    formula = replace(formula, _intercepts=np.where(is_rounding, 0.0, formula._intercepts))
    for digits in range(4, 18):

        def rounded(values: FloatArray, digits: int = digits) -> FloatArray:
            return np.reshape([float(f"{each:.{digits}g}") for each in values.flat], values.shape)

        short = Forest.packed(terms.vocabulary, terms.codes, rounded(terms.values), terms.sizes)
        rough = Formula(
            short, rounded(formula._weights), rounded(formula._intercepts), formula._typical
        )
        if np.abs(rough._outputs(points) - exact).max() <= 1e-3 * np.ptp(exact):
            break
    return replace(formula, _terms=terms, score=score, digits=digits)
