"""A folder of finished runs, one JSON file each. docs/formats.md lists their fields."""

import csv
import io
import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from ..engine.files import atomic_write, check_format

FORMAT = 1
_LIBRARIES = ("deap_coevo", "deap", "numpy", "numba", "scoop")
_FIELDS = {"format", "experiment", "cell", "seed", "settings", "versions", "result"}

Record = dict[str, Any]


@dataclass(frozen=True)
class Store:
    """The files of one experiment."""

    folder: Path

    def path(self, name: str, suffix: str = ".json") -> Path:
        """Return where a run's record is, or with another suffix, a working file of the run."""
        return self.folder / ("runs" if suffix == ".json" else "work") / (name + suffix)

    def begin(self, experiment: Mapping[str, Any]) -> None:
        """Note whose checkpoints are about to appear."""
        with atomic_write(self.path("experiment", ".settings")) as file:
            file.write(json.dumps(experiment).encode())

    def unfinished_experiment(self) -> Record | None:
        """Return the settings of the experiment that has checkpoints here, if one has."""
        note = self.path("experiment", ".settings")
        return (
            json.loads(note.read_bytes())
            if note.exists() and any(note.parent.glob("*.npz"))
            else None
        )

    def write(self, name: str, **fields: object) -> None:
        """Save a finished run."""
        versions = {library: metadata.version(library) for library in _LIBRARIES}
        record = {
            "format": FORMAT,
            **fields,
            "versions": versions | {"python": platform.python_version()},
        }
        with atomic_write(self.path(name)) as file:
            file.write(json.dumps(record).encode() + b"\n")

    def records(self) -> list[Record]:
        """Return every finished run, by cell and seed."""
        # A copy of a file is still one run.
        runs = {
            (run["cell"], run["seed"]): run for run in map(_read, self.folder.glob("runs/*.json"))
        }
        return [runs[key] for key in sorted(runs)]

    def write_csv(self, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
        """Write `runs.csv`."""
        text = io.StringIO()
        writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        with atomic_write(self.folder / "runs.csv") as file:
            file.write(text.getvalue().encode())


def _read(path: Path) -> Record:
    damaged = ValueError(f"{path} is damaged or is not a run; delete it to run it again")
    try:
        record: Record = json.loads(path.read_bytes())
    except ValueError as error:
        raise damaged from error
    if isinstance(record, dict) and isinstance(record.get("format"), int):
        check_format(path, record["format"], FORMAT)
        if record.keys() >= _FIELDS:
            return record
    raise damaged
