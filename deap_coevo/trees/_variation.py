"""Kernels that draw, cross and mutate packed trees. `source` is that of `_native.draws`."""

import numpy as np

from .._native.draws import below, uniform
from .._native.jit import inlined, kernel
from .._support.arrays import IntArray
from ._structure import Codes, subtree_size

Packed = tuple[Codes, IntArray, IntArray]
"""The codes of a forest, and the start and the size of each tree."""


@kernel
def grow(
    count: int, height: int, largest: int, functions: int, arities: IntArray, source: int
) -> tuple[Codes, IntArray]:
    """Return the codes and sizes of random trees. Codes below `functions` are functions."""
    codes = np.empty(count * largest, np.uint16)
    sizes = np.empty(count, np.intp)
    depths = np.empty(largest + 1, np.intp)
    node = 0
    for tree in range(count):
        start, pending, depths[0] = node, 1, 0
        while pending:
            pending -= 1
            depth = depths[pending]
            low = functions if depth == height else 0
            high = functions if depth == 0 else len(arities)
            codes[node] = low + int(uniform(source) * (high - low))
            for _ in range(arities[codes[node]]):
                depths[pending] = depth + 1
                pending += 1
            node += 1
        sizes[tree] = node - start
    return codes[:node], sizes


@inlined
def _random_nodes(sizes: IntArray, source: int) -> IntArray:
    nodes = np.empty_like(sizes)
    for tree in range(len(sizes)):
        nodes[tree] = below(source, sizes[tree])
    return nodes


@kernel
def swap_subtrees(
    trees: Packed, mates: Packed, arities: IntArray, most_nodes: int, source: int, spans: IntArray
) -> None:
    """Fill in the `spans` of one child of each tree and its mate, as `join` takes them.

    A child is the trunk of either parent, with a subtree of the other in place of its own.
    """
    (codes, starts, sizes), (mate_codes, mate_starts, mate_sizes) = trees, mates
    cuts, mate_cuts = _random_nodes(sizes, source), _random_nodes(mate_sizes, source)
    for tree in range(len(sizes)):
        start, end = starts[tree], starts[tree] + sizes[tree]
        mate_start, mate_end = mate_starts[tree], mate_starts[tree] + mate_sizes[tree]
        cut, mate_cut = start + cuts[tree], mate_start + mate_cuts[tree]
        rest = cut + subtree_size(codes, arities, cut, end)
        mate_rest = mate_cut + subtree_size(mate_codes, arities, mate_cut, mate_end)
        if uniform(source) < 0.5:
            child = (start, cut), (mate_cut, mate_rest), (rest, end), (0, 0)
        else:
            child = (0, 0), (mate_start, mate_cut), (cut, rest), (mate_rest, mate_end)
        size = 0
        for first, last in child:
            size += last - first
        if size > most_nodes:
            child = (start, end), (0, 0), (0, 0), (0, 0)
        for piece, (first, last) in enumerate(child):
            spans[0, piece, tree], spans[1, piece, tree] = first, last - first


@kernel
def change_nodes(trees: Packed, functions: int, arities: IntArray, source: int) -> IntArray:
    """Give one node of each tree another code of its arity, and return where those nodes are."""
    codes, starts, sizes = trees
    nodes, others = starts + _random_nodes(sizes, source), np.empty_like(sizes)
    for tree, node in enumerate(nodes):
        function = min(int(np.intp(codes[node])), functions - 1)
        first = alike = 0  # The functions are in order of arity, so those alike are a run of codes.
        for arity in arities[:functions]:
            first, alike = first + (arity < arities[function]), alike + (arity == arities[function])
        others[tree] = first + (function - first + 1 + below(source, max(alike - 1, 1))) % alike
    for tree, node in enumerate(nodes):
        terminal = functions + below(source, len(arities) - functions)
        codes[node] = others[tree] if codes[node] < functions else terminal
    return nodes
