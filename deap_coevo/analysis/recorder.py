"""Snapshots of a run, in bounded memory and on disk."""

import contextlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core import checks
from ..core.arrays import FloatArray
from ..core.contracts import Problem, UnsupportedError
from ..engine import archive
from ..engine.archive import Arrays
from ..engine.generation import Generation, Snapshot
from ..engine.run import Run
from ..engine.settings import Settings, describe, refuse_changes

KIND, FORMAT = "recording", 1


@dataclass(frozen=True, eq=False)
class Frame(Snapshot):
    """A recorded generation.

    `solved` is the share of its games that each host solved, and NaN if the problem has
    no notion of that. `shape` is that of the hosts' grid, or just their number.
    """

    solved: FloatArray = field(repr=False)
    shape: tuple[int, ...]


class _Packed(NamedTuple):
    number: int
    evaluations: int
    arrays: Arrays

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


class _Source(NamedTuple):
    """The run that was recorded."""

    problem: Problem
    settings: Settings
    seed: int
    shape: tuple[int, ...] | None


class Recorder(Sequence[Frame]):
    """The frames of one run: every `every`-th generation that it observes, and the last.

    When they outgrow `megabytes`, `every` doubles and the frames in between are dropped.
    """

    def __init__(self, run: Run, every: int = 10, megabytes: float = 256) -> None:
        space = getattr(run.method.hosts.breeding, "neighborhoods", None)
        source = _Source(
            run.problem, describe(problem=run.problem), run.seed, getattr(space, "shape", None)
        )
        self._start(source, every, megabytes)
        self._measurements = run.measurements

    def _start(self, source: _Source, every: int, megabytes: float) -> None:
        if not megabytes > 0:
            raise ValueError(f"megabytes must be above 0, got {megabytes}")
        self.every, self.megabytes, self._source = checks.whole("every", every), megabytes, source
        self._frames: list[_Packed] = []
        self._bytes = 0
        self._last: Generation | _Packed | None = None
        self._measurements = Counter[str]()

    def observe(self, generation: Generation) -> None:
        """Record a generation if it is due. One that was seen before a resume is passed over."""
        if self._frames and generation.seed != self._source.seed:
            raise ValueError(
                f"this recorder follows the run of seed {self._source.seed}, not {generation.seed}"
            )
        if self._last is not None and generation.number <= self._last.number:
            return
        self._source = self._source._replace(seed=generation.seed)  # A checkpoint may have set it.
        self._last = generation
        if generation.number % self.every == 0 or not self._frames:
            self._keep(_pack(generation))

    def _keep(self, frame: _Packed) -> None:
        self._frames.append(frame)
        self._bytes += frame.size
        while self._bytes > self.megabytes * 1e6 and len(self._frames) > 1:
            self.every *= 2
            self._frames[1:] = [each for each in self._frames[1:] if each.number % self.every == 0]
            self._bytes = sum(each.size for each in self._frames)

    def _all(self) -> list[_Packed]:
        if self._last is None or self._last.number == self._frames[-1].number:
            return self._frames
        if isinstance(self._last, Generation):
            self._last = _pack(self._last)
        return [*self._frames, self._last]

    def __len__(self) -> int:
        return len(self._all())

    def __getitem__(self, index: Any) -> Any:
        packed = self._all()[index]
        return list(map(self._unpack, packed)) if isinstance(index, slice) else self._unpack(packed)

    def _unpack(self, packed: _Packed) -> Frame:
        problem, _, seed, shape = self._source
        return Frame(
            number=packed.number,
            evaluations=packed.evaluations,
            hosts=archive.unpack_cohort("hosts", problem.hosts, packed.arrays),
            parasites=archive.unpack_cohort("parasites", problem.parasites, packed.arrays),
            problem=problem,
            seed=seed,
            measurements=self._measurements,
            solved=packed.arrays["solved"],
            shape=shape or packed.arrays["solved"].shape,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the frames, from which every measurement and plot can be made again."""
        header = {
            "kind": KIND,
            "format": FORMAT,
            "settings": self._source.settings,
            "seed": self._source.seed,
            "shape": self._source.shape,
            "every": self.every,
            "megabytes": self.megabytes,
            "frames": [[frame.number, frame.evaluations] for frame in self._all()],
        }
        arrays: Arrays = {}
        for frame in self._all():
            arrays |= archive.under(str(frame.number), frame.arrays)
        archive.write(path, header, arrays, compress=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str], problem: Problem) -> "Recorder":
        """Read a recording of this problem. It can go on observing the same run."""
        header, arrays = archive.read(path, KIND, FORMAT)
        settings = describe(problem=problem)
        refuse_changes(
            f"the recording {path}", header["settings"], settings, "Give its own problem."
        )
        recorder = cls.__new__(cls)
        with archive.blaming(path, KIND):
            source = _Source(problem, settings, header["seed"], header["shape"])
            recorder._start(source, header["every"], header["megabytes"])
            for number, evaluations in header["frames"]:
                recorder._last = _Packed(number, evaluations, archive.within(str(number), arrays))
                if number % recorder.every == 0 or not recorder._frames:
                    recorder._keep(recorder._last)
        return recorder


def _pack(generation: Generation) -> _Packed:
    solved, games = np.full(len(generation.hosts), np.nan), generation.hosts.outcomes
    if games is not None:
        with contextlib.suppress(UnsupportedError):
            solved = generation.problem.solved(games.losses).mean(axis=1)
    arrays = archive.pack_cohort("hosts", generation.hosts) | {"solved": solved}
    arrays |= archive.pack_cohort("parasites", generation.parasites)
    return _Packed(generation.number, generation.evaluations, arrays)
