"""Kernels draw what numpy's own methods would, and leave the generator where those would."""

import numba
import numpy as np
import pytest

from deap_coevo._native import splitmix
from deap_coevo._native.draws import below, source_of, uniform, word


@numba.njit
def in_turn(source, counts):
    return [(below(source, count), uniform(source), word(source)) for count in counts]


@pytest.mark.parametrize("kind", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_draws_are_those_of_numpy(kind):
    # Of the draws below the large counts, up to a quarter are rejected and drawn again.
    counts = np.tile([1, 2, 3, 9, 127, 2**16 + 1, 3 * 2**29, 2**31 - 1, 2**31], 200)
    ours, theirs = (np.random.Generator(kind(1)) for _ in range(2))
    expected = [
        (theirs.integers(count), theirs.random(), theirs.integers(2**32, dtype=np.uint32))
        for count in counts
    ]
    assert in_turn(source_of(ours), counts) == expected
    assert ours.random() == theirs.random()


def test_the_words_are_those_of_splitmix64():
    """Its reference implementation gives these first outputs from the state 0."""
    zero, steps = np.zeros(1, np.uint64), np.arange(1, 4, dtype=np.uint64)
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert splitmix.pair(zero, zero, steps).tolist() == expected
