"""Many DEAP trees, packed into arrays and evaluated without `gp.compile`."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, overload

import numpy as np
from deap import gp
from numpy.typing import ArrayLike

from .._support import checks
from .._support.arrays import FloatArray, IntArray
from . import _running, _structure
from ._inputs import read_points, read_targets
from ._store import Store
from ._structure import Codes
from .vocabulary import Vocabulary

_BLOCK = 1392  # Trees and points whose errors are held at once.
_ROOM = 3  # A store holds this many times the nodes that it starts with.


class Forest:
    """Many DEAP trees over one primitive set, evaluated together and far faster than one by one.

    The outputs are those of `gp.compile`. `forest[i]` is a new `PrimitiveTree`, and
    `forest[indices]` is a new forest.

    Args:
        individuals: The trees. They are copied, so changing them later has no effect.
        pset: The primitive set that the trees are made of.

    Example:
        >>> from deap_coevo.trees import arithmetic_pset
        >>> pset = arithmetic_pset("x", "y")
        >>> tree = gp.PrimitiveTree.from_string("sub(x, y)", pset)
        >>> Forest([tree], pset).evaluate([[5, 2], [1, 10]]).tolist()
        [[3.0, -9.0]]
    """

    _store: Store | None = None

    def __init__(
        self, individuals: Iterable[gp.PrimitiveTree], pset: gp.PrimitiveSetTyped | Vocabulary
    ) -> None:
        trees = list(individuals)
        for index, tree in enumerate(trees):
            if not isinstance(tree, list):
                raise TypeError(f"individuals[{index}] must be a PrimitiveTree, got {tree!r}")
        vocabulary = pset if isinstance(pset, Vocabulary) else Vocabulary(pset)
        sizes = np.fromiter(map(len, trees), np.intp, len(trees))
        nodes = np.fromiter(itertools.chain.from_iterable(trees), object, sizes.sum())
        self._hold(vocabulary, *vocabulary.encode(nodes), sizes)
        self.check()

    @classmethod
    def packed(
        cls,
        vocabulary: Vocabulary,
        codes: Codes,
        values: FloatArray,
        sizes: IntArray,
        starts: IntArray | None = None,
        store: Store | None = None,
    ) -> Forest:
        """Wrap arrays without checking them. Without `starts`, the trees lie end to end."""
        forest = cls.__new__(cls)
        forest._hold(vocabulary, codes, values, sizes, starts)
        forest._store = store
        return forest

    def _hold(
        self,
        vocabulary: Vocabulary,
        codes: Codes,
        values: FloatArray,
        sizes: IntArray,
        starts: IntArray | None = None,
    ) -> None:
        # Tree i is `sizes[i]` nodes from `starts[i]` in arrays that forests share and never change.
        self.vocabulary, self.codes, self.values, self.sizes = vocabulary, codes, values, sizes
        self.starts = np.cumsum(sizes) - sizes if starts is None else starts

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the other trees of its store. Users keep these pickles, so `packed` must stay.
        trees = self.compact()
        return Forest.packed, (self.vocabulary, trees.codes, trees.values, trees.sizes)

    def check(self) -> None:
        """Refuse a list of nodes that is not exactly one tree."""
        broken = np.flatnonzero(self.subtree_sizes(np.zeros_like(self.sizes)) != self.sizes)
        if len(broken):
            raise ValueError(f"tree {broken[0]} is malformed: its nodes do not make one whole tree")

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[gp.PrimitiveTree]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: IntArray | slice) -> Forest: ...

    @overload
    def __getitem__(self, index: int) -> Any: ...

    def __getitem__(self, index: int | IntArray | slice) -> Any:
        starts, sizes = self.starts[index], self.sizes[index]
        if np.ndim(sizes):
            nodes = self.vocabulary, self.codes, self.values
            return Forest.packed(*nodes, sizes.flatten(), starts.flatten(), self._store)
        span = slice(starts, starts + sizes)
        codes, values = self.codes[span].tolist(), self.values[span].tolist()
        return gp.PrimitiveTree(map(self.vocabulary.decode, codes, values))

    def __setitem__(self, sites: IntArray, trees: Forest) -> None:
        if not isinstance(trees, Forest) or trees.vocabulary.kinds != self.vocabulary.kinds:
            raise TypeError("only a Forest over the same primitive set can replace trees")
        store = self._store
        if store and trees._store is not store and store.has_room(trees.sizes.sum()):
            trees = copied(trees, store)
        if store and trees._store is store:
            starts, sizes = self.starts.copy(), self.sizes.copy()
            starts[sites], sizes[sites] = trees.starts, trees.sizes
            later = max(self, trees, key=lambda each: len(each.codes))
            self._hold(self.vocabulary, later.codes, later.values, sizes, starts)
            return
        spans = np.zeros((2, 2, len(self)), np.intp)
        spans[:, 0] = self.starts, self.sizes
        spans[1, 0, sites], spans[0, 1, sites], spans[1, 1, sites] = 0, trees.starts, trees.sizes
        vars(self).update(vars(join(self, trees, spans, Store(_ROOM * spans[1].sum()))))

    def compact(self) -> Forest:
        """Return the same trees end to end, in arrays of their own."""
        return copied(self, None)

    def subtree_sizes(self, nodes: IntArray) -> IntArray:
        """Return the size of the subtree at one node of each tree."""
        ends = self.starts + self.sizes
        return _structure.subtree_sizes(
            self.codes, self.vocabulary.arities, self.starts + nodes, ends
        )

    def evaluate(self, points: ArrayLike, cases: ArrayLike | None = None) -> FloatArray:
        """Return the output of each tree at each point.

        Args:
            points: A table with a row for each point and a column for each argument, such as
                an array or a data frame. Labeled columns are matched to arguments by name.
            cases: To give each tree its own points, a row of indices into `points` for each.

        Returns:
            An array of shape (trees, points), or of the shape of `cases`.

        Example:
            >>> from deap_coevo.trees import arithmetic_pset
            >>> pset = arithmetic_pset("x")
            >>> forest = Forest([gp.PrimitiveTree.from_string("mul(x, x)", pset)], pset)
            >>> forest.evaluate({"x": [1, 2, 3]}, cases=[[2, 0]]).tolist()
            [[9.0, 1.0]]
        """
        return self._run(read_points(points, self.vocabulary.pset.arguments), cases, np.empty(0))

    def errors(
        self, points: ArrayLike, targets: ArrayLike, cases: ArrayLike | None = None
    ) -> FloatArray:
        """Return the absolute error of each tree at each point.

        Args:
            points: As for `evaluate`.
            targets: The right output for each point.
            cases: As for `evaluate`.

        Returns:
            An array shaped like that of `evaluate`. The error of a NaN output is infinite.

        Example:
            >>> from deap_coevo.trees import arithmetic_pset
            >>> pset = arithmetic_pset("x")
            >>> forest = Forest([gp.PrimitiveTree.from_string("mul(x, x)", pset)], pset)
            >>> forest.errors([1, 2, 3], targets=[2, 4, 6]).tolist()
            [[1.0, 0.0, 3.0]]
        """
        rows = read_points(points, self.vocabulary.pset.arguments)
        return self._run(rows, cases, read_targets(targets, points, len(rows)))

    def mean_errors(
        self, points: ArrayLike, targets: ArrayLike, squared: bool = True
    ) -> FloatArray:
        """Return each tree's mean error. This needs little memory, however many points there are.

        Args:
            points: As for `evaluate`.
            targets: The right output for each point.
            squared: Whether to average the squared errors, or else the absolute ones.

        Returns:
            One error for each tree. It is infinite if any output is not finite.

        Example:
            >>> from deap_coevo.trees import arithmetic_pset
            >>> pset = arithmetic_pset("x")
            >>> forest = Forest([gp.PrimitiveTree.from_string("mul(x, x)", pset)], pset)
            >>> forest.mean_errors([2, 3], targets=[4, 6]).tolist()
            [4.5]
        """
        rows, totals = read_points(points, self.vocabulary.pset.arguments), np.zeros(len(self))
        wanted = read_targets(targets, points, checks.whole("the number of points", len(rows)))
        for trees, some in itertools.product(_blocks(len(self)), _blocks(len(rows))):
            errors = self[trees]._run(rows[some], None, wanted[some])
            with np.errstate(over="ignore"):
                totals[trees] += (np.square(errors, errors) if squared else errors).sum(axis=1)
        return totals / len(rows)

    def _run(self, points: FloatArray, cases: ArrayLike | None, targets: FloatArray) -> FloatArray:
        if cases is None:
            checks.fits("outputs", len(self), len(points), bytes_each=8)
            table, results = np.empty((0, 0), np.intp), np.empty((len(self), len(points)))
        else:
            table = checks.index_table("cases", cases, len(self), len(points))
            results = np.empty(table.shape)
        if results.size:
            _running.fill(results, self, points, table, targets)
        return results


def join(even: Forest, odd: Forest, spans: IntArray, store: Store | None) -> Forest:
    """Build new trees from runs of nodes, in `store` if it has room, and else in new arrays.

    Piece p of tree t is `spans[1, p, t]` nodes from `spans[0, p, t]`. The pieces come from the two
    forests in turn.
    """
    total = int(spans[1].sum())
    if store is None or (first := store.claim(total)) is None:
        store, first = Store(total), 0
        store.claim(total)
    codes, values = store.codes[: first + total], store.values[: first + total]
    placed = np.empty((2, spans.shape[2]), np.intp)
    sources = (even.codes, even.values), (odd.codes, odd.values)
    _structure.copy_spans(*sources, spans, (codes, values), first, placed)
    return Forest.packed(even.vocabulary, codes, values, placed[1], placed[0], store)


def copied(trees: Forest, store: Store | None) -> Forest:
    """Return the same trees, with nodes that no other forest holds."""
    return join(trees, trees, np.array([[trees.starts], [trees.sizes]]), store)


def _blocks(count: int) -> list[slice]:
    return [slice(first, first + _BLOCK) for first in range(0, count, _BLOCK)]
