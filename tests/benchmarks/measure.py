"""Timing, the plain kernel that is the unit of speed, and the rows of the table."""

import functools
import gc
import time
from dataclasses import dataclass

import numpy as np
from numba import njit

from deap_coevo import ca


@dataclass
class Row:
    """One measured figure."""

    job: str
    value: float
    unit: str

    HEADER = "| Job | Measured |\n| --- | --- |"

    def __str__(self):
        digits = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"| {self.job} | {digits}{'x' if self.unit == 'x' else ' ' + self.unit} |"


def seconds(function, repeats=5, clock=time.process_time):
    """Return the best time of several, after one call that may compile."""
    function()
    times = []
    for _ in range(repeats):
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)


def in_turns(calls, repeats):
    """Return the best time of each call. They take turns, so that all meet the same load."""
    times = np.empty((repeats + 1, len(calls)))  # The first round may compile.
    for turn, index in np.ndindex(times.shape):
        gc.collect()  # Or one call would pay for the garbage of another.
        start = time.process_time()
        calls[index]()
        times[turn, index] = time.process_time() - start
    return times[1:].min(axis=0)


@njit
def plain_classify(rule, ics, steps):
    """Update one cell at a time, and stop at a uniform fixed point."""
    cells = ics.shape[1]
    right = np.zeros(len(ics), np.bool_)
    now, padded = np.empty(cells, np.uint8), np.empty(cells + 6, np.uint8)
    for index in range(len(ics)):
        now[:] = ics[index]
        total = int(now.sum())
        wanted = int(2 * total > cells)
        for _ in range(steps):
            if (total == 0 and not rule[0]) or (total == cells and rule[127]):
                break
            for cell in range(cells):
                padded[3 + cell] = now[cell]
            for edge in range(3):
                padded[edge], padded[3 + cells + edge] = now[cells - 3 + edge], now[edge]
            neighborhood = total = 0
            for cell in range(6):
                neighborhood = 2 * neighborhood + padded[cell]
            for cell in range(cells):
                neighborhood = (neighborhood << 1 | padded[6 + cell]) & 127
                output = rule[neighborhood]
                now[cell] = output
                total += output
        right[index] = total == wanted * cells and rule[127 * wanted] == wanted
    return right


@functools.cache
def yardstick_rate(cells=149):
    """Return the plain kernel's ICs a second, with GKL on unbiased ICs."""
    rule, ics = ca.parse_rule("gkl"), ca.unbiased_ics(400_000_000 // cells**2, cells, seed=0)
    assert np.array_equal(plain_classify(rule, ics, 2 * cells), ca.classify(rule, ics))
    return len(ics) / seconds(lambda: plain_classify(rule, ics, 2 * cells), 3)
