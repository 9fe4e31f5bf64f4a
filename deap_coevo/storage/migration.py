"""Turns files of format 1 into those of format 2, as they are read."""

import re
from typing import Any

import numpy as np

from .ids import IDS
from .npz import Arrays, Header
from .settings import ANYTHING, AnyOf, Settings

_SIDES = ("hosts", "parasites")
_BROOD = ("parents", "mates", "varies", "fresh")
# Any other Python name of format 1 became an id by being put in lower case, with hyphens.
_NEW_IDS = {
    "ArchivedHosts": "archived",
    "ArchivedParasites": "archived",
    "ArchivedPeers": "archived",
    "NeighborHosts": "neighbors",
    "SampledHosts": "sampled",
    "SampledParasites": "sampled",
    "SharedSampleOfHosts": "shared-sample",
    "SharedSampleOfParasites": "shared-sample",
    "all_parasites": "all-rivals",
    "home_host": "home-rival",
    "mean_loss": "mean-payoff",
    "private_parasites": "private-rivals",
    "shared_defeats": "shared-credit",
}


def migrate_settings(old: Settings) -> Settings:
    """Return settings of format 1 in a form that equals what `describe` gives for the same work."""
    settings = {name: _with_id(value) for name, value in old.items()}
    for name, value in old.items():
        if value in ("SampledHosts", "SampledParasites"):
            # They drew with repeats, which only the papers' methods still do.
            settings[f"{name}.repeats"] = ANYTHING
        elif value == "Vocabulary":
            settings[f"{name}.pset"] = ANYTHING
        elif value is None and name.endswith("toolbox.population"):
            settings[name] = ANYTHING  # Whatever makes the individuals now stands in for it.
        elif value == "Fixed" and old.get("method.parasites.fitness") == "boosted_weights":
            settings[name] = AnyOf("fixed", "draw-once")  # Both keep the given parasites.
        elif value == "NeighborHosts":
            # Reduced virulence on an uneven graph now uses the hosts' games, as on a grid.
            settings[name] = AnyOf("neighbors", "same-games")
            for key in _below(name, old):
                settings[key] = AnyOf(settings[key], None)
        elif str(value).startswith("SharedSampleOf"):
            # Shared sampling now grades its games.
            fitness = name.partition(".pairing")[0] + ".fitness"
            if old.get(fitness) in ("shared_credit", "shared_defeats"):
                settings[fitness] = AnyOf("shared-credit", "graded-credit")
        elif value == "ReducedVirulence" and old.get(f"{name}.score") == "defeat_rate":
            settings[f"{name}.score"] = AnyOf("defeat-rate", "mean-grade")  # And so does this.
        elif value == "Truncation" and old.get(name.replace("breeding", "fitness")) == "dominance":
            settings[name] = AnyOf("truncation", "by-dominance")  # Pareto's own breeding.
            settings[f"{name}.parents"] = AnyOf(old[f"{name}.parents"], None)
        elif value == "Method" and _is_self_play(_below(f"{name}.hosts", old)):
            for key in _below(f"{name}.parasites", old):
                del settings[key]
            settings[f"{name}.parasites"] = None
    return settings


def _with_id(value: object) -> object:
    """A name may have been ours or the user's, so it matches both our id and itself."""
    if not isinstance(value, str):
        return value
    new = _NEW_IDS.get(value) or re.sub(r"_|(?<=[a-z])(?=[A-Z])", "-", value).lower()
    return AnyOf(new, value) if new != value and any(new == id for id, _ in IDS.values()) else value


def _below(name: str, settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if key.startswith(name + ".")}


def _is_self_play(settings: Settings) -> bool:
    return any(name.endswith(".pairing") and value == "Peers" for name, value in settings.items())


def run_to_format_2(record: dict[str, Any]) -> dict[str, Any]:
    """Return a finished run of a results folder."""
    experiment = record["experiment"]
    if experiment.get("name") != "sweep":
        return record | {"settings": migrate_settings(record["settings"])}
    # In place of a fingerprint, a sweep's runs have their trial's name and arguments.
    trial = {name: value for name, value in experiment.items() if name.split(".")[0] == "trial"}
    rest = {name: value for name, value in experiment.items() if name not in trial}
    return record | {"experiment": rest, "trial": migrate_settings(trial)}


def checkpoint_to_format_2(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    """Return a checkpoint whose populations are numbered, with no fingerprint and no journal."""
    names = _populations(header)
    games = header["evaluations"]
    counts = {"evaluations": games, "calls": games, "invalid": 0, "failed": 0}
    latest = {
        "number": header["number"],
        "total": counts,
        "spent": dict.fromkeys(counts, 0),
        "memory": [header["memory"][name] for name in names],
    }
    entries = {}
    for name, array in arrays.items():
        name = name.replace("memory/arrays/defeats", "memory/arrays/wins of parasites")
        name = re.sub(r"^memory/(hosts|parasites)/", r"\1/memory/", name)
        name = _numbered(name.replace("memory/arrays/", "memory/", 1))
        entries[name if name == "log" else f"latest/{name}"] = array
    for index in range(len(names)):
        rows = [entries.pop(f"latest/{index}/brood/{each}") for each in _BROOD]
        entries[f"latest/{index}/brood"] = np.array(rows)
    added: Header = {"wasted": 0, "caches": [], "pending": None, "variables": [], "unkept": {}}
    return _header(header) | added | {"latest": latest}, entries


def recording_to_format_2(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    """Return a recording whose populations are numbered."""
    entries = {}
    for name, array in arrays.items():
        frame, _, entry = name.partition("/")
        entries[f"{frame}/{'0/solved' if entry == 'solved' else _numbered(entry)}"] = array
    names = _populations(header)
    added: Header = {"instruments": [], "instrument_fingerprints": [], "checkpoint": None}
    layout = {"self_play": len(names) == 1, "shapes": [header["shape"]] * len(names)}
    return _header(header) | added | layout, entries


def _header(header: Header) -> Header:
    settings = migrate_settings(header["settings"])
    return header | {"populations": _populations(header), "settings": settings, "fingerprints": []}


def _populations(header: Header) -> list[str]:
    """Self-play had an idle parasite, which is dropped."""
    return list(_SIDES[: 1 if _is_self_play(header["settings"]) else 2])


def _numbered(entry: str) -> str:
    side, _, rest = entry.partition("/")
    return f"{_SIDES.index(side)}/{rest}" if side in _SIDES else entry
