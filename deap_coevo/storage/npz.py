"""Checkpoints and recordings on disk: a numpy archive with a JSON header."""

import contextlib
import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.population import Cohort, Populations
from ..model.species import Species, UnsupportedError
from . import plain
from .files import atomic_write, check_format

Arrays = dict[str, NDArray[Any]]
Header = dict[str, Any]


def write(
    path: str | os.PathLike[str], header: Header, arrays: Arrays, compress: bool = False
) -> None:
    """Write a file whose header has at least its `kind` and `format`."""
    if objects := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise TypeError(f"a {header['kind']} holds only numbers, but {objects[0]} holds objects")
    entries: dict[str, Any] = arrays | {"header": plain.dumps(header | {"entries": list(arrays)})}
    with atomic_write(path) as file:
        (np.savez_compressed if compress else np.savez)(file, **entries)


def read(path: str | os.PathLike[str], kind: str, supported: int) -> tuple[Header, Arrays]:
    """Undo `write`, for a whole file of this kind whose format is not too new."""
    with open(os.path.expanduser(path), "rb") as file:
        with naming_damage(path, kind):
            archive = zipfile.ZipFile(file)
            header = plain.loads(_entry(archive, "header"))
            if header["kind"] != kind:
                raise ValueError(f"it is a {header['kind']}")
            version = int(header["format"])
        check_format(path, version, supported)
        with naming_damage(path, kind):
            return header, {name: _entry(archive, name) for name in header["entries"]}


def _entry(archive: zipfile.ZipFile, name: str) -> Any:
    # zipfile verifies an entry's checksum only when it is read to its end.
    return np.load(io.BytesIO(archive.read(name + ".npy")), allow_pickle=False)


@contextlib.contextmanager
def naming_damage(path: object, kind: str) -> Iterator[None]:
    """Name the file if anything goes wrong while its contents are taken apart."""
    try:
        yield
    except (UnsupportedError, MemoryError):
        raise
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise ValueError(f"{path} is truncated, damaged or not a {kind} ({error})") from error


def under(prefix: str, arrays: Mapping[Any, Any]) -> Arrays:
    """Put arrays in a folder of the archive."""
    return {f"{prefix}/{name}": np.asarray(array) for name, array in arrays.items()}


def within(prefix: str, arrays: Arrays) -> Arrays:
    """Undo `under`."""
    start = prefix + "/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def pack_populations(populations: Mapping[str, Cohort]) -> Arrays:
    """Return the genomes and fitness of each population, as entries under its number."""
    arrays: Arrays = {}
    for index, cohort in enumerate(populations.values()):
        arrays |= under(f"{index}/genomes", cohort.species.pack(cohort.genomes))
        arrays[f"{index}/fitness"] = cohort.fitness
        if cohort.objectives is not None:
            arrays[f"{index}/objectives"] = cohort.objectives
    return arrays


def unpack_populations(species: Mapping[str, Species[Any]], arrays: Arrays) -> Populations[Cohort]:
    """Undo `pack_populations`."""
    populations = Populations[Cohort]()
    for index, (name, kind) in enumerate(species.items()):
        genomes = kind.unpack(within(f"{index}/genomes", arrays))
        fitness, objectives = arrays[f"{index}/fitness"], arrays.get(f"{index}/objectives")
        populations[name] = Cohort(kind, genomes, fitness, objectives=objectives)
    return populations
