"""Sends each tree of a forest to the kernel or to Python, whichever gives `gp.compile`'s values."""

from typing import Any

import numpy as np

from .._support.arrays import BoolArray, FloatArray, IntArray
from . import _evaluation, _folding, _programs, _python, _structure
from ._compilation import NUMPY, Compiled

_NODE_EVALUATIONS_A_CALL = 10**9  # Ctrl-C waits for a kernel call.
_POINTS_TO_SHARE_SUBTREES = 100  # On fewer, finding a repeat costs more than computing it.
_POINTS_TO_FOLD_ARITHMETIC, _POINTS_TO_FOLD_CALLS = 2000, 600  # Likewise for constant subtrees.
_UNCOMPILED = Compiled(None, makes=-1, minds=-1)

# glibc returns freed memory at once, beyond twice the largest block that it has seen freed. A run's
# tables would pass that in every generation, and fetching them anew took a tenth of the time.
np.empty(31 * 2**20, np.uint8)


def fill(
    results: FloatArray, forest: Any, points: FloatArray, cases: IntArray, targets: FloatArray
) -> None:
    """Write each tree's outputs, or its errors if there are `targets`. No `cases` means all."""
    primitives = [each or _UNCOMPILED for each in forest.vocabulary.compile()]
    loops = np.array([each.loop.address if each.loop else 0 for each in primitives], np.intp)
    slow = _need_python(forest, primitives)
    if slow is None:
        _by_kernel(results, forest, loops, points, cases, targets)
        return
    if len(fast := np.flatnonzero(~slow)):
        some = np.empty((len(fast), results.shape[1]))
        _by_kernel(some, forest[fast], loops, points, cases[fast] if len(cases) else cases, targets)
        results[fast] = some
    pset = forest.vocabulary.pset
    with _python.quietly():
        for tree in np.flatnonzero(slow).tolist():
            rows = cases[tree] if len(cases) else slice(None)
            results[tree] = _python.outputs(
                forest[tree], pset.context, pset.arguments, points[rows]
            )
            if len(targets):
                results[tree] = np.fmin(abs(results[tree] - targets[rows]), np.inf)


def _need_python(forest: Any, primitives: list[Compiled]) -> BoolArray | None:
    """Mark the trees in which one primitive may get a type from another that it minds."""
    if not any(each.minds for each in primitives):
        return None
    kinds = forest.vocabulary
    by_code = np.outer(kinds.from_numpy, [NUMPY, 0]).astype(np.int8)
    by_code[kinds.actions < 0] = [(each.makes, each.minds) for each in primitives]
    makes, minds = np.bitwise_or.reduce(by_code)
    if not makes & minds:
        return None
    trees = forest.compact()
    makes, minds = np.bitwise_or.reduceat(by_code[trees.codes], trees.starts).T
    return np.asarray(makes & minds != 0)


def _by_kernel(
    results: FloatArray,
    forest: Any,
    loops: IntArray,
    points: FloatArray,
    cases: IntArray,
    targets: FloatArray,
) -> None:
    shares = not len(cases) and len(points) >= _POINTS_TO_SHARE_SUBTREES
    translate = _programs.sharing_subtrees if shares else _programs.tree_by_tree
    batch = max(1, _NODE_EVALUATIONS_A_CALL // (results.shape[1] * int(forest.sizes.max())))
    kinds = forest.vocabulary
    # Row 0 stands in for missing operands, so it must never hold a result.
    meanings = kinds.actions, kinds.arities, max(1, points.shape[1])
    primitives = loops, int(kinds.arities.max())
    for first in range(0, len(forest), batch):
        some = slice(first, first + batch)
        starts, sizes = forest.starts[some], forest.sizes[some]
        _, firsts, others = _structure.equal_trees(forest.codes, forest.values, starts, sizes)
        # Trees of one size are often relatives, and in a row the CPU predicts their branches.
        firsts = firsts[sizes[firsts].astype(np.uint16).argsort(kind="stable")]
        trees, equals = (
            (forest.codes, forest.values, starts[firsts], sizes[firsts]),
            (firsts, others),
        )
        if results.shape[1] >= (
            _POINTS_TO_FOLD_CALLS if len(loops) else _POINTS_TO_FOLD_ARITHMETIC
        ):
            trees = _folding.folded(*trees, kinds.actions, kinds.arities, loops)
        program, (_, values, starts, _) = translate(*trees, *meanings), trees
        job = program, *primitives, values, starts, equals, points, targets, results[some]
        if len(cases):
            _evaluation.on_own_cases(*job, cases[some])
        else:
            _evaluation.on_all_points(*job)
