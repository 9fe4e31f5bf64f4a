"""Splits a job into kernel calls that are short and take little memory."""

import numpy as np

from .._support.arrays import BoolArray, ByteArray, IntArray
from . import _scheduler

# Ctrl-C waits for a kernel call, and each call holds a copy of its ICs.
_CELL_UPDATES_A_CALL = 2 * 10**10
_CELLS_A_CALL = 2**20
_FEWEST_PAIRS_A_CALL = 16


def reaches(
    rules: ByteArray, ics: ByteArray, targets: BoolArray, opponents: IntArray | None, steps: int
) -> BoolArray:
    """Return whether radius-3 rules take ICs to their target fixed points, for checked arrays."""
    width = len(ics) if opponents is None else opponents.shape[1]
    pairs, cells = len(rules) * width, ics.shape[1]
    if opponents is not None and len(ics) > pairs:
        met = opponents.ravel()
        ics, targets = ics[met], targets[met]
        opponents = np.where(opponents < 0, -1, np.arange(pairs).reshape(opponents.shape))
    too_long = pairs * cells * steps > _CELL_UPDATES_A_CALL
    if pairs <= _FEWEST_PAIRS_A_CALL or not (too_long or ics.size > _CELLS_A_CALL):
        return _scheduler.reaches(
            _scheduler.best_layout(cells, width), rules, ics, targets, opponents, steps
        )

    if len(rules) > 1 and (opponents is not None or len(rules) > width):
        return np.vstack(
            [
                reaches(
                    rules[half], ics, targets, None if opponents is None else opponents[half], steps
                )
                for half in _halves(len(rules))
            ]
        )
    return np.hstack(
        [
            reaches(rules, ics[half], targets[half], None, steps)
            if opponents is None
            else reaches(rules, ics, targets, opponents[:, half].copy(), steps)
            for half in _halves(width)
        ]
    )


def _halves(count: int) -> tuple[slice, slice]:
    return slice(count // 2), slice(count // 2, count)
