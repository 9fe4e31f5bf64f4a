"""Checkpoints: a numpy archive with a JSON header. docs/formats.md lists its entries."""

import contextlib
import dataclasses
import io
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arena import Cohort, Memory
from ..core.breeding import Brood
from ..core.contracts import Problem, UnsupportedError
from . import pickling, plain
from .files import atomic_write, check_format
from .generation import Generation
from .settings import Settings, refuse_changes

FORMAT = 1
_SIDES = ("hosts", "parasites")
Arrays = Mapping[str, NDArray[Any]]


def save(
    path: str | os.PathLike[str], generation: Generation, settings: Settings, log: dict[str, Any]
) -> None:
    """Write all that is needed to go on from `generation`."""
    problem, memory = generation.problem, generation.memory
    header = {
        "format": FORMAT,
        "settings": settings,
        "seed": generation.seed,
        "number": generation.number,
        "evaluations": generation.evaluations,
        "measurements": dict(generation.measurements),
        "memory": {side: list(getattr(memory, side)) for side in _SIDES},
    }
    arrays = {"log": (pickling if problem.pickles else plain).dumps(log)}
    arrays |= _under("memory/arrays", memory.arrays)
    for side, brood in zip(_SIDES, generation.broods, strict=True):
        cohort = getattr(generation, side)
        arrays[f"{side}/fitness"] = cohort.fitness
        arrays |= _under(f"{side}/genomes", cohort.species.pack(cohort.genomes))
        arrays |= _under(f"{side}/brood", dataclasses.asdict(brood))
        for index, genomes in enumerate(getattr(memory, side).values()):
            arrays |= _under(f"memory/{side}/{index}", cohort.species.pack(genomes))
    if objects := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise TypeError(
            f"a checkpoint holds only arrays of numbers, but {objects[0]} holds objects"
        )
    arrays["header"] = plain.dumps(header | {"entries": list(arrays)})
    with atomic_write(path) as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def load(
    path: str | os.PathLike[str], problem: Problem, settings: Settings, seed: int | None
) -> tuple[Generation, dict[str, Any]]:
    """Return the saved generation and log, if the settings and any given seed are the same."""
    header, arrays = _read(path)
    refuse_changes(
        f"the checkpoint {path}",
        header["settings"] | {"seed": header["seed"]},
        settings | {"seed": header["seed"] if seed is None else seed},
        "Restore them, or use another file.",
    )
    with _blaming(path):
        arrays = {name: arrays[name] for name in header["entries"]}
        log = (pickling if problem.pickles else plain).loads(arrays["log"])
        return _generation(header, arrays, problem), log


def _generation(header: dict[str, Any], arrays: Arrays, problem: Problem) -> Generation:
    memory = Memory(_within("memory/arrays", arrays))
    cohorts, broods = [], []
    for side in _SIDES:
        species = getattr(problem, side)
        genomes = species.unpack(_within(f"{side}/genomes", arrays))
        cohorts.append(Cohort(species, genomes, arrays[f"{side}/fitness"]))
        broods.append(Brood(**_within(f"{side}/brood", arrays)))
        for index, name in enumerate(header["memory"][side]):
            getattr(memory, side)[name] = species.unpack(_within(f"memory/{side}/{index}", arrays))
    return Generation(
        number=header["number"],
        evaluations=header["evaluations"],
        hosts=cohorts[0],
        parasites=cohorts[1],
        broods=(broods[0], broods[1]),
        memory=memory,
        problem=problem,
        seed=header["seed"],
        measurements=Counter(header["measurements"]),
    )


def completed(path: str | os.PathLike[str]) -> int:
    """Return how many generations a checkpoint has behind it, and 0 if there is no file."""
    return int(_read(path)[0]["number"]) + 1 if os.path.exists(path) else 0


def _read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], Arrays]:
    with open(path, "rb") as file, _blaming(path), zipfile.ZipFile(file) as archive:
        # Each entry is read to its end, which is when zipfile verifies its checksum.
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
        }
        header = plain.loads(arrays["header"])
        version = int(header["format"])
    check_format(path, version, FORMAT)
    return header, arrays


@contextlib.contextmanager
def _blaming(path: object) -> Iterator[None]:
    try:
        yield
    except (UnsupportedError, MemoryError):
        raise
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise ValueError(f"{path} is truncated, damaged or not a checkpoint ({error})") from error


def _under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": np.asarray(array) for name, array in arrays.items()}


def _within(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    start = prefix + "/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
