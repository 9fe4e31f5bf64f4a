"""Plays all games of a function under `numba.njit` in one compiled loop."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from ..._native import twisters
from ..._native.jit import borrowing
from ..._native.memory import copy
from ..._support.arrays import FloatArray, IntArray
from ...model.evaluator import Evaluator

# numba cannot loop over seats of different types, so each `{...}` is spelled out for every seat.
# Seeding costs more than a quick game. So it starts when a game draws, and that block is replayed.
_SOURCE = """
def loop({pools}, {sites}, seeds, offset, results, finished, draws, of_python, of_numpy):
    block = {block}
    {buffers}
    while finished[0] < len(results):
        start = finished[0]
        count, seeds_python, seeds_numpy = min(block, len(results) - start), draws[0], draws[1]
        for game in range(count):
            {copies}
        before = position(of_python), position(of_numpy)
        for game in range(count):
            if seeds_python:
                fill(of_python, offset + seeds[start + game], 0)
            if seeds_numpy:
                fill(of_numpy, offset + seeds[start + game], 1)
            paid = play({players})
            {stores}
        draws[0] |= position(of_python) != before[0]
        draws[1] |= position(of_numpy) != before[1]
        if draws[0] == seeds_python and draws[1] == seeds_numpy:
            finished[0] += count
"""


class CompiledGames:
    """The loop of one function on one kind of arrays. Each game gets copies of its players."""

    def __init__(self, loop: Callable[..., None]) -> None:
        self._loop, self._draws = loop, np.zeros(2, bool)

    @property
    def draws(self) -> frozenset[int]:
        """The streams of `noise.sources` from which any game has drawn."""
        return frozenset(self._draws.nonzero()[0].tolist())

    def play(
        self,
        pools: Sequence[NDArray[Any]],
        sites: Sequence[IntArray],
        seeds: IntArray,
        offset: int,
        results: FloatArray,
    ) -> tuple[int, Exception | None]:
        """Fill in `results`. Return how many games were finished, and the error that ended them."""
        finished, error = self._blocks(pools, sites, seeds, offset, results)
        while error and len(results) > 1 and finished < len(results):  # One by one, to find it.
            one = slice(finished, finished + 1)
            _, raised = self._blocks(
                pools, [each[one] for each in sites], seeds[one], offset, results[one]
            )
            if raised:
                return finished, raised
            finished += 1
        return finished, error if finished < len(results) else None

    def _blocks(
        self,
        pools: Sequence[NDArray[Any]],
        sites: Sequence[IntArray],
        seeds: IntArray,
        offset: int,
        results: FloatArray,
    ) -> tuple[int, Exception | None]:
        finished, states, draws = np.zeros(1, np.intp), twisters.states(), self._draws.copy()
        before = [state.tobytes() for state in states]
        arrays = map(np.ascontiguousarray, (*pools, *sites))
        try:
            self._loop(*arrays, seeds, offset, results, finished, self._draws, *states)
        except SystemError:  # How numba wraps Ctrl-C.
            raise
        except Exception as error:
            self._draws |= [
                state.tobytes() != was for state, was in zip(states, before, strict=True)
            ]
            if (draws != self._draws).any():  # It may be the error of an unseeded draw.
                return self._blocks(pools, sites, seeds, offset, results)
            return int(finished[0]), error
        return len(results), None


def compiled_games(evaluator: Evaluator, pools: Sequence[Any]) -> CompiledGames | None:
    """Return the loop for these players, or None if the games must be called one by one."""
    if not all(type(pool) is np.ndarray and pool.dtype.kind in "biuf" for pool in pools):
        return None
    kinds = tuple((pool.dtype, pool.shape[1:]) for pool in pools)
    return _compile(evaluator.name, evaluator.function, evaluator.payees, kinds)


@functools.lru_cache(maxsize=32)
def _compile(
    name: str, play: Any, payees: tuple[str, ...], kinds: tuple[tuple[Any, Any], ...]
) -> CompiledGames | None:
    seats, shapes = range(len(kinds)), [shape for _, shape in kinds]
    genes = [(numba.from_dtype(kind), len(shape)) for kind, shape in kinds]
    players = tuple(types.Array(gene, ndim, "C") if ndim else gene for gene, ndim in genes)
    try:
        paid = play.typingctx.resolve_function_type(numba.typeof(play), players, {}).return_type
    except (NumbaError, TypeError, AttributeError) as error:
        raise TypeError(
            f"{name} does not compile for {len(players)} players of the types "
            f"{', '.join(map(str, players))}; fix it, or take numba.njit off to run it in Python. "
            f"numba says: {str(error).strip():.1500}"
        ) from None
    if not (stores := _stores(paid, payees)):
        return None  # A plain call then explains what is wrong with it, if anything is.

    def each(template: str, separator: str = ", ") -> str:
        return separator.join(
            template.format(seat=seat, shape=shape, size=math.prod(shape))
            for seat, shape in zip(seats, shapes, strict=True)
        )

    source = _SOURCE.format(
        pools=each("pool{seat}"),
        sites=each("sites{seat}"),
        block=max(1, min(64, 2048 // max(1, *map(math.prod, shapes)))),
        buffers=each("players{seat} = np.empty((block,) + {shape}, pool{seat}.dtype)", "; "),
        copies=each(
            "lend(pool{seat}, sites{seat}[start + game], players{seat}, game, {size})", "; "
        ),
        players=each("players{seat}[game]"),
        stores="; ".join(stores),
    )
    names = {"np": np, "play": play, "lend": _lend, "check_length": _check_length, **vars(twisters)}
    exec(source, names)
    return CompiledGames(numba.njit(nogil=True)(names["loop"]))


def _stores(paid: Any, payees: tuple[str, ...]) -> list[str]:
    """Return the statements that store a result of the type `paid`, or none if it cannot fit."""
    seats, numbers = len(payees), types.Integer | types.Float | types.Boolean
    if isinstance(paid, numbers):
        return ["results[start + game, 0] = paid"] if seats == 1 else []
    fields = getattr(paid, "fields", ())  # Those of a named tuple.
    places = map(fields.index, payees) if sorted(fields) == sorted(payees) else range(seats)
    stores = [f"results[start + game, {seat}] = paid[{place}]" for seat, place in enumerate(places)]
    if isinstance(paid, types.BaseTuple):
        fits = len(paid) == seats and all(isinstance(each, numbers) for each in paid)
        return stores if fits else []
    is_row = isinstance(paid, types.Array | types.List) and getattr(paid, "ndim", 1) == 1
    fits = is_row and isinstance(paid.dtype, numbers)
    return [f"check_length(len(paid), {seats})", *stores] if fits else []


class WrongShape(TypeError):
    """A compiled function returned an array or a list of the wrong length."""

    def __str__(self) -> str:  # Compiled code can pass numbers to an error, but not format them.
        length, seats = self.args
        return f"play must give a value for each of its {seats} seats, but gave {length} values"


@numba.njit(nogil=True)
def _check_length(length: int, seats: int) -> None:
    if length != seats:
        raise WrongShape(length, seats)


@borrowing
def _lend(pool: Any, site: int, players: Any, game: int, size: int) -> None:
    """Copy one player. Its size is a constant, so this takes a few instructions."""
    if not 0 <= site < len(pool):
        raise IndexError("an opponent's index is outside its pool")
    copy(pool, site * size, players, game * size, size)
