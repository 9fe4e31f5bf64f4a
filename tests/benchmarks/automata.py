"""ICs a second, as multiples of the plain kernel's, through the public functions."""

import cellpylib
import numpy as np

from deap_coevo import ca

from .measure import VBMI, Row, plain_classify, seconds, yardstick_rate


def rows():
    rng, gkl = np.random.default_rng(1), ca.parse_rule("gkl")
    ics, rules = ca.unbiased_ics(50_000, seed=rng), np.tile(gkl, (400, 1))
    nine = rng.integers(400, size=(400, 9))

    def ratio(games, function, cells=149, repeats=5):
        return games / seconds(function, repeats) / yardstick_rate(cells)

    many = (50, 80) if VBMI else (15, 37)
    yield Row("One rule, 50,000 ICs", ratio(50_000, lambda: ca.classify([gkl], ics)), "x", *many)
    yield Row(
        "400 rules, 400 common ICs",
        ratio(160_000, lambda: ca.classify(rules, ics[:400])),
        "x",
        *many,
    )
    few = (40, 60) if VBMI else (9, 20)
    yield Row(
        "400 rules, 9 ICs each", ratio(3600, lambda: ca.classify(rules, ics[:400], nine)), "x", *few
    )
    for cells in (599, 999):
        large = ca.unbiased_ics(5000, cells, rng)
        speed = ratio(5000, lambda large=large: ca.classify([gkl], large), cells)
        yield Row(f"One rule, N = {cells}", speed, "x", 30 if VBMI else None)
    yield Row(
        "`ca.accuracy`, making its ICs", ratio(100_000, lambda: ca.accuracy(gkl, seed=1)), "x"
    )

    chaotic, some = ca.parse_rule("0x" + "6a5c93b1" * 4), ics[:2000]
    plain = seconds(lambda: plain_classify(chaotic, some, 298), 1)
    yield Row("A rule that never settles", plain / seconds(lambda: ca.classify(chaotic, some)), "x")

    def with_cellpylib():
        def next_state(neighborhood, cell, time):
            return gkl[cellpylib.bits_to_int(neighborhood)]

        def unsettled(history, time):
            return time <= 298 and 0 < history[-1].sum() < 149

        for ic in ics[:20].astype(int):
            cellpylib.evolve(ic[None], unsettled, next_state, r=3, memoize=True)

    yield Row("cellpylib 2.4, memoized", ratio(20, with_cellpylib, repeats=1), "x")
