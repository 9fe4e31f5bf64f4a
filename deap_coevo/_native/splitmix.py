"""The words that fill a generator before a game. They serve numpy's arrays and numba's scalars."""

from typing import Any

import numpy as np

PAIRS = 313
"""Pairs of 32-bit words for each generator: a Mersenne Twister's 624, and one on either side."""
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_STREAM, _SEED = np.uint64(0xD1B54A32D192ED03), np.uint64(PAIRS * int(_STEP) % 2**64)


def pair(seed: Any, stream: Any, index: Any) -> Any:
    """Return 64 bits for three unsigned numbers, by SplitMix64 (Steele, Lea and Flood, 2014).

    Successive seeds get successive stretches of its sequence, so no two games share a word.
    """
    bits = seed * _SEED + stream * _STREAM + index * _STEP
    bits ^= bits >> np.uint64(30)
    bits *= _FIRST
    bits ^= bits >> np.uint64(27)
    bits *= _SECOND
    bits ^= bits >> np.uint64(31)
    return bits
