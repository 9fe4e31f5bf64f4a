"""What a checkpoint holds. docs/formats.md lists its entries."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..model.contest import Contest
from ..model.journal import Counts, Journal, Pending, Round
from ..model.population import Brood, Cohort, Memory, Populations
from . import migration, npz, pickling, plain
from .files import exists
from .npz import Arrays, Header, under, within
from .settings import Settings
from .variables import Place, Stored

KIND, FORMAT = "checkpoint", 2
_COUNTS = ("evaluations", "calls", "invalid", "failed")


class Evaluated(NamedTuple):
    """The state of a finished generation."""

    number: int
    total: Counts
    spent: Counts
    populations: Populations[Cohort]
    broods: Populations[Brood]
    memory: Memory


class Checkpoint(NamedTuple):
    """All that a run needs to go on."""

    settings: Settings
    fingerprints: list[Any]
    seed: int
    latest: Evaluated | None
    pending: Pending | None
    log: dict[str, Any]
    measurements: dict[str, int]
    wasted: int
    caches: dict[str, Arrays]
    variables: Stored

    @property
    def completed(self) -> int:
        """The number of finished generations."""
        return self.latest.number + 1 if self.latest else 0


def write(path: str | os.PathLike[str], saved: Checkpoint, contest: Contest) -> None:
    """Write a checkpoint."""
    header: Header = {
        "kind": KIND,
        "format": FORMAT,
        "settings": saved.settings,
        "fingerprints": saved.fingerprints,
        "seed": saved.seed,
        "populations": list(contest.species),
        "measurements": saved.measurements,
        "wasted": saved.wasted,
        "caches": list(saved.caches),
        "variables": [list(place) for place in saved.variables.values],
        "unkept": saved.variables.unkept,
        "latest": None,
        "pending": None,
    }
    arrays = {"log": (pickling if contest.problem.pickles else plain).dumps(saved.log)}
    arrays |= under("variables", dict(enumerate(saved.variables.values.values())))
    for index, cache in enumerate(saved.caches.values()):
        arrays |= under(f"caches/{index}", cache)
    if saved.latest is not None:
        header["latest"], entries = _pack_latest(saved.latest, contest)
        arrays |= under("latest", entries)
    if saved.pending is not None:
        header["pending"], entries = _pack_pending(saved.pending, contest)
        arrays |= under("pending", entries)
    npz.write(path, header, arrays)


def read(
    path: str | os.PathLike[str],
    contest: Contest,
    compare: Callable[[int, Settings, list[Any]], None],
) -> Checkpoint:
    """Undo `write`, once `compare` has accepted the stored seed, settings and fingerprints."""
    header, arrays = npz.read(path, KIND, FORMAT)
    with npz.naming_damage(path, KIND):
        if header["format"] == 1:
            header, arrays = migration.checkpoint_to_format_2(header, arrays)
        seed, settings, fingerprints = header["seed"], header["settings"], header["fingerprints"]
    compare(seed, settings, fingerprints)
    if header["populations"] != list(contest.species):
        raise ValueError(
            f"{path} holds the populations {header['populations']}, and this run has "
            f"{list(contest.species)}; use another file"
        )
    with npz.naming_damage(path, KIND):
        latest, pending = header["latest"], header["pending"]
        return Checkpoint(
            settings,
            fingerprints,
            seed,
            latest and _unpack_latest(latest, within("latest", arrays), contest),
            pending and _unpack_pending(pending, within("pending", arrays), contest),
            (pickling if contest.problem.pickles else plain).loads(arrays["log"]),
            header["measurements"],
            header["wasted"],
            {name: within(f"caches/{i}", arrays) for i, name in enumerate(header["caches"])},
            Stored(
                {Place(*at): arrays[f"variables/{i}"] for i, at in enumerate(header["variables"])},
                header["unkept"],
            ),
        )


def charge(path: str | os.PathLike[str], calls: int) -> None:
    """Bring the real calls that a checkpoint accounts for up to this many, as wasted ones."""
    header, arrays = npz.read(path, KIND, FORMAT)
    if header["format"] == FORMAT:
        counted = [header["latest"] and header["latest"]["total"], header["pending"]]
        wasted = calls - sum(each["calls"] for each in counted if each)
        if wasted > header["wasted"]:
            npz.write(path, header | {"wasted": wasted}, arrays)


def completed(path: str | os.PathLike[str]) -> int:
    """Return how many finished generations a checkpoint has, and 0 if there is no file."""
    if not exists(path):
        return 0
    header = npz.read(path, KIND, FORMAT)[0]
    latest = header.get("latest", header)  # Format 1 has the number at the top.
    return int(latest["number"]) + 1 if latest else 0


def _pack_latest(latest: Evaluated, contest: Contest) -> tuple[Header, Arrays]:
    keys, arrays = _pack_memory(latest.memory, contest)
    arrays |= npz.pack_populations(latest.populations)
    for index, brood in enumerate(latest.broods.values()):
        rows = [brood.parents, brood.mates, brood.varies, brood.fresh]
        largest = max(row.max(initial=0) for row in rows[:2])
        arrays[f"{index}/brood"] = np.array(rows, np.min_scalar_type(-1 - largest))
    total, spent = (dict(zip(_COUNTS, each, strict=True)) for each in (latest.total, latest.spent))
    return {"number": latest.number, "total": total, "spent": spent, "memory": keys}, arrays


def _unpack_latest(header: Header, arrays: Arrays, contest: Contest) -> Evaluated:
    broods = {
        name: Brood(*rows[:2].astype(np.int64), *rows[2:].astype(bool))
        for index, name in enumerate(contest.species)
        for rows in [arrays[f"{index}/brood"]]
    }
    return Evaluated(
        header["number"],
        Counts(*map(header["total"].get, _COUNTS)),
        Counts(*map(header["spent"].get, _COUNTS)),
        npz.unpack_populations(contest.species, arrays),
        Populations(broods),
        _unpack_memory(header["memory"], arrays, contest),
    )


def _pack_pending(pending: Pending, contest: Contest) -> tuple[Header, Arrays]:
    (keys, arrays), journal = _pack_memory(pending.memory, contest), pending.journal
    for index, (name, species) in enumerate(contest.species.items()):
        arrays |= under(f"{index}/genomes", species.pack(pending.genomes[name]))
    for index, (results, done) in enumerate(journal.rounds):
        arrays |= under(f"rounds/{index}", {"results": results, "done": done})
    counts = {"rounds": len(journal.rounds), "calls": journal.calls, "failed": journal.failed}
    return {"rng": pending.rng_state, "memory": keys, **counts}, arrays


def _unpack_pending(header: Header, arrays: Arrays, contest: Contest) -> Pending:
    genomes = {
        name: species.unpack(within(f"{index}/genomes", arrays))
        for index, (name, species) in enumerate(contest.species.items())
    }
    rounds = [
        Round(arrays[f"rounds/{index}/results"], arrays[f"rounds/{index}/done"])
        for index in range(header["rounds"])
    ]
    memory = _unpack_memory(header["memory"], arrays, contest)
    journal = Journal(rounds, header["calls"], header["failed"])
    return Pending(Populations(genomes), memory, header["rng"], journal)


def _pack_memory(memory: Memory, contest: Contest) -> tuple[list[list[str]], Arrays]:
    """Return the keys of each population's remembered genomes, and all entries."""
    arrays = under("memory", memory.arrays)
    for index, (name, species) in enumerate(contest.species.items()):
        for place, genomes in enumerate(memory.genomes[name].values()):
            arrays |= under(f"{index}/memory/{place}", species.pack(genomes))
    return [list(memory.genomes[name]) for name in contest.species], arrays


def _unpack_memory(keys: list[list[str]], arrays: Arrays, contest: Contest) -> Memory:
    shelves = {
        name: {
            key: species.unpack(within(f"{index}/memory/{place}", arrays))
            for place, key in enumerate(keys[index])
        }
        for index, (name, species) in enumerate(contest.species.items())
    }
    return Memory(within("memory", arrays), Populations(shelves))
