"""Slow, obvious twins of the kernels."""

import numpy as np
from deap import gp


def step(rule, lattices):
    radius = {8: 1, 32: 2, 128: 3}[len(rule)]
    index = np.zeros(lattices.shape, int)
    for offset in range(-radius, radius + 1):
        index = 2 * index + np.roll(lattices, -offset, axis=-1)
    return np.asarray(rule)[index]


def classify(rule, ics, steps):
    majority = (2 * ics.sum(axis=1, keepdims=True) > ics.shape[1]).astype(int)
    lattices = ics
    for _ in range(steps):
        lattices = step(rule, lattices)
    return ((lattices == majority) & (step(rule, lattices) == majority)).all(axis=1)


def evaluate(trees, pset, points):
    functions = [gp.compile(tree, pset) for tree in trees]
    return np.array([[f(*point) for point in points.tolist()] for f in functions], float)


def same_bits(left, right):
    """Equal down to the sign of zero. NaNs count as equal."""
    left, right = (np.where(np.isnan(side), np.nan, side) for side in (left, right))
    return left.shape == right.shape and left.tobytes() == right.tobytes()
