"""Each layout against a plain simulation.

Without AVX-512 VBMI and GFNI, that layout's instructions are spelled out, so its logic
is tested on every CPU and the instructions only where they exist.
"""

import platform

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_coevo import ca
from deap_coevo._native.jit import cpu_features
from deap_coevo.ca import _scheduler, _vbmi
from deap_coevo.ca.rules import widen
from tests.support import reference
from tests.support.processes import python

ANY_SIZE = {"wide": _scheduler.WIDE, "narrow": _scheduler.NARROW, "long": _scheduler.LONG_VBMI}
LAYOUTS = ANY_SIZE | {"vbmi": _scheduler.VBMI}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 CPUs")


def play(layout, rules, ics, opponents, steps):
    majority = 2 * ics.sum(axis=1) > ics.shape[1]
    return _scheduler.reaches(layout, widen(rules), ics, majority, opponents, steps)


def sample(rng, radius, cells):
    """Random rules rarely settle, so most of these are biased or near a good rule."""
    size = 2 ** (2 * radius + 1)
    rules = (rng.random((8, size)) < rng.random((8, 1))).astype(np.uint8)
    rules[:4, [0, -1]] = 0, 1
    if radius == 3:
        rules[:3] = ca.parse_rule("coevolution2") ^ (rng.random((3, size)) < 0.01)
    return rules, (rng.random((23, cells)) < rng.random((23, 1))).astype(np.uint8)


@each_layout
@given(st.integers(0, 2**32), st.integers(1, 3), st.integers(0, 160), st.integers(0, 200))
def test_equals_a_plain_simulation(layout, seed, radius, half, steps):
    rng, cells = np.random.default_rng(seed), 2 * half + 1
    if layout is _scheduler.VBMI:
        cells %= _vbmi.CELLS_IN_ONE_ROW
    rules, ics = sample(rng, radius, cells)
    expected = np.array([reference.classify(rule, ics, steps) for rule in rules])
    assert np.array_equal(play(layout, rules, ics, None, steps), expected)
    opponents = rng.integers(len(ics), size=(len(rules), 9))
    assert np.array_equal(
        play(layout, rules, ics, opponents, steps), np.take_along_axis(expected, opponents, 1)
    )


@each_layout
def test_every_small_lattice_size(layout, rng):
    rule = ca.parse_rule("gkl")
    for cells in range(1, _vbmi.CELLS_IN_ONE_ROW, 2):
        ics = ca.unbiased_ics(20, cells, rng)
        expected = reference.classify(rule, ics, cells // 2)
        assert np.array_equal(play(layout, rule[None], ics, None, cells // 2)[0], expected), cells


@each_layout
def test_the_step_limit_is_exact(layout, rng):
    rule, ics = ca.parse_rule("gkl"), ca.unbiased_ics(200, 49, rng)
    counts = set()
    for steps in range(50):
        expected = reference.classify(rule, ics, steps)
        assert np.array_equal(play(layout, rule[None], ics, None, steps)[0], expected), steps
        counts.add(expected.sum())
    assert len(counts) > 15


@pytest.mark.parametrize("cells", [175, 293, 295, 383, 385, 599, 999, 2001])
@pytest.mark.parametrize("layout", ANY_SIZE.values(), ids=ANY_SIZE)
def test_large_lattices(layout, cells, rng):
    rule, ics = ca.parse_rule("coevolution1"), ca.unbiased_ics(20, cells, rng)
    expected = reference.classify(rule, ics, cells // 2)
    assert 0 < expected.sum() < 20
    assert np.array_equal(play(layout, rule[None], ics, None, cells // 2)[0], expected)


@each_layout
@pytest.mark.parametrize("cells", [1, 5, 47, 49, 149, 151, 173])
def test_a_single_odd_cell_anywhere_is_never_lost(layout, cells):
    """These rules only shift the ring, so nothing but a uniform one can settle."""
    shifts = (np.arange(128) >> np.arange(7)[:, None] & 1).astype(np.uint8)
    lone = np.eye(cells, dtype=np.uint8)
    assert (play(layout, shifts, np.vstack([lone, 1 - lone]), None, 200) == (cells == 1)).all()


@each_layout
@pytest.mark.parametrize("cells", [9, 51, 147, 171])
def test_a_pattern_of_period_three_is_not_taken_for_uniform(layout, cells):
    identity = (np.arange(128) >> 3 & 1).astype(np.uint8)
    patterns = np.tile(
        np.unpackbits(np.arange(8, dtype=np.uint8)[:, None], axis=1)[:, 5:], cells // 3
    )
    assert play(layout, identity[None], patterns, None, 20).nonzero()[1].tolist() == [0, 7]


@each_layout
def test_a_lattice_that_turns_over_wins_only_if_a_step_is_left(layout, rng):
    """These rules turn all zeros into all ones, which they keep. Tiny rings often pass that way."""
    rules = (rng.random((40, 128)) < 0.4).astype(np.uint8)
    rules[:, [0, -1]] = 1
    ics = ca.unbiased_ics(30, 7, rng)
    for steps in (1, 4, 5, 7, 8, 15):
        expected = [reference.classify(rule, ics, steps) for rule in rules]
        assert np.array_equal(play(layout, rules, ics, None, steps), expected), steps


@each_layout
def test_padding_ends_a_row_of_opponents(layout, rng):
    rules, ics = sample(rng, 3, 49)
    opponents, counts = rng.integers(len(ics), size=(8, 5)), rng.integers(6, size=(8, 1))
    whole, real = play(layout, rules, ics, opponents, 98), np.arange(5) < counts
    assert whole[~real].any()
    assert np.array_equal(play(layout, rules, ics, np.where(real, opponents, -1), 98), whole & real)


def test_vbmi_is_chosen_exactly_where_it_can_run():
    can_run = {"avx512vbmi", "gfni"} <= cpu_features()
    assert (_scheduler.best_layout(149, 9) is _scheduler.VBMI) == can_run
    assert (_scheduler.best_layout(175, 9) is _scheduler.LONG_VBMI) == can_run


RUNS = """
from deap_coevo import Run
from deap_coevo import presets
from tests.support.toys import state
for task in ("ca", "induction"):
    for method in ("spatial-coevolution", "spatial-sharing", "ideal-trainer"):
        print(state(list(Run(*presets.named(task, method, (9, 9)), seed=1).generations(8))[-1]))
"""


@x86_only
def test_a_seed_gives_one_result_on_every_kernel_path():
    other_cpus = {"x86-64": ""}
    if "avx512f" in cpu_features():
        other_cpus["haswell"] = "+avx2,+bmi2"
    native = python("-c", RUNS)
    for name, features in other_cpus.items():
        assert python("-c", RUNS, NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=features) == native


FOLDING = """
import re
import numba, numpy as np
from llvmlite import binding, ir
from deap_coevo._native.bytewise import lookup64
from deap_coevo._native.bytewise import lookup128
from deap_coevo._native.simd import Vector
from deap_coevo._native.simd import equal_lanes
from deap_coevo.ca import _scheduler

TABLE = np.random.default_rng(0).integers(2, size=128)
INDICES = np.random.default_rng(1).integers(256, size=64)

def constant(values):
    @numba.extending.intrinsic
    def vector(_):
        lanes = ir.Constant(ir.VectorType(ir.IntType(8), 64), values.tolist())
        return Vector(numba.uint8, 64)(), lambda *_: lanes
    return vector

low, high, indices = constant(TABLE[:64]), constant(TABLE[64:]), constant(INDICES)

def from_64():
    return equal_lanes(lookup64(low(), indices()), 1)

def from_128():
    return equal_lanes(lookup128(low(), high(), indices()), 1)

folds_both = binding.llvm_version_info >= (20,)  # Before, it folds only the first.
for function, size in ((from_64, 64), (from_128, 128))[: 1 + folds_both]:
    expected = np.packbits(TABLE[INDICES % size], bitorder="little").view(np.int64)[0]
    code = numba.njit("int64()")(function).inspect_llvm(())
    assert f"store i64 {expected}," in code, code

byte, index = numba.uint8[:, ::1], numba.intp
play = _scheduler._compiled(_scheduler.best_layout(149, 9))
job = byte, byte, numba.bool_[::1], index[:, ::1], index
play.compile((*job, index, index, index[::1], byte, numba.bool_[:, ::1]))
assert re.search("(?s)vperm[it]2b.*vgf2p8affineqb", play.inspect_asm(play.signatures[0]))
"""


@x86_only
def test_the_vbmi_instructions_compile_and_mean_what_we_take_them_to(tmp_path):
    """LLVM folds the real instructions on constants, which needs no such CPU."""
    features = "+avx2,+avx512f,+avx512bw,+avx512vl,+avx512vbmi,+gfni"
    cpu = {"NUMBA_CPU_NAME": "icelake-server", "NUMBA_CPU_FEATURES": features}
    python("-c", FOLDING, NUMBA_CACHE_DIR=str(tmp_path), **cpu)
