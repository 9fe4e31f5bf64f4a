"""Runs seeded trials on workers. Each is saved as it ends, and never run twice.

Only this process touches the results folder. Results and checkpoints travel to and from the
workers, which therefore need no shared file system.
"""

import contextlib
import sys
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from .._support import checks
from .._support.workers import Failure, Where, Workers, under_scoop
from ..storage import checkpoints
from ..storage.files import atomic_write, exclusive
from ..storage.results import Record, Store
from ..storage.settings import Settings, refuse_changes
from .progress import progress_bar

MOST_RUNS = 100_000

Work = Callable[[int, Path], dict[str, Any] | None]
_COPY = "deap-coevo-copy-"
_claimed: set[Path] = set()


@dataclass(frozen=True)
class Trial:
    """One seeded run of one cell of an experiment.

    Attributes:
        cell: Names the runs that differ only in their seed.
        settings: All that the result depends on, apart from the seed.
        work: Gets the seed and a path for a checkpoint, and returns data for JSON. A long
            run may instead save the checkpoint and return None, to be called again with it.
            The trials of a cell share it.
        generations: The most that it runs.
        cost: Its rough time relative to other trials, to order them and to forecast.
    """

    cell: str
    seed: int
    settings: Settings
    work: Work
    generations: int
    cost: float = 1.0

    @property
    def name(self) -> str:
        """The stem of this trial's files."""
        return f"{self.cell}-{self.seed}"


@dataclass(frozen=True)
class Results:
    """The finished runs among those asked for, and each failed one's traceback by name."""

    records: list[Record]
    failures: dict[str, str]


def seeds(first: int, runs: int) -> range:
    """Return the seeds of a cell's runs, so that asking for more only adds to them."""
    first = checks.whole("seed", first, 0)
    return range(first, first + checks.whole("runs", runs, 1, MOST_RUNS))


@contextlib.contextmanager
def claim(folder: str | Path) -> Iterator[Store]:
    """Hold a folder for one command, so that two cannot mix their runs in it."""
    store = Store(Path(folder).expanduser().resolve())
    if (store.folder / "runs.csv").exists() and not (store.folder / "runs").is_dir():
        raise ValueError(
            f"{folder} has a runs.csv without its runs, which would be lost; use another folder"
        )
    (store.folder / "runs").mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as held:
        try:
            if store.folder in _claimed:
                raise ValueError
            held.enter_context(exclusive(store.path("folder", "")))
        except ValueError:
            raise ValueError(
                f"another command is using {folder}; wait for it, or use another folder"
            ) from None
        _claimed.add(store.folder)
        held.callback(_claimed.remove, store.folder)
        try:
            yield store
        except KeyboardInterrupt as interruption:
            interruption.add_note(f"Finished runs are saved in {folder}; start again to resume.")
            raise


def run_trials(
    store: Store, experiment: Settings, trials: Sequence[Trial], workers: Where
) -> Results:
    """Run the trials that the store lacks. `experiment` must match every run already there."""
    if under_scoop() and isinstance(workers, Integral):
        workers = "all"
    work = partial(_advance, {trial.cell: trial.work for trial in trials})
    pool = Workers(work, workers, name="the trial", seeded=True)
    stored = store.records()
    _refuse_mixing(store, stored.values(), experiment, trials)
    pending = sorted(
        (trial for trial in trials if trial.name not in stored), key=lambda trial: -trial.cost
    )
    if done := len(trials) - len(pending):
        print(f"Resuming {store.folder}: {done} of {len(trials)} runs are done.", file=sys.stderr)
    failures = {}
    if pending:
        store.begin(experiment)
        with contextlib.closing(pool):
            failures = _run(store, experiment, pending, pool)
        stored = store.records()
    return Results(
        [stored[trial.name] for trial in trials if trial.name in stored],
        {trial.name: failures[trial.name] for trial in pending if trial.name in failures},
    )


class _Stint(NamedTuple):
    """One call of a trial's work. A worker elsewhere gets the checkpoint's bytes, if it has any."""

    cell: str
    seed: int
    checkpoint: Path | bytes


class _Stints(Iterator[_Stint]):
    """The trials that wait for a worker. One that pauses joins them again, at the front."""

    def __init__(self, store: Store, trials: Sequence[Trial], in_process: bool) -> None:
        self.waiting = deque(trials)
        self.begun: list[Trial] = []
        self._store, self._in_process = store, in_process

    def __next__(self) -> _Stint:
        if not self.waiting:
            raise StopIteration
        self.begun.append(trial := self.waiting.popleft())
        path = self._store.path(trial.name, ".npz")
        if self._in_process:
            return _Stint(trial.cell, trial.seed, path)
        return _Stint(trial.cell, trial.seed, path.read_bytes() if path.exists() else b"")


def _run(
    store: Store, experiment: Settings, trials: Sequence[Trial], pool: Workers[_Stint, Any]
) -> dict[str, str]:
    """Save results and checkpoints as they arrive, and return the failed trials' tracebacks."""
    stints, failures = _Stints(store, trials, pool.in_process), {}
    costs = {trial.name: trial.cost for trial in trials}
    shares = {trial.name: _share_done(store, trial) for trial in trials}
    for trial in trials:
        if generation := round(shares[trial.name] * trial.generations):
            print(f"Resuming run {trial.name} at generation {generation}.", file=sys.stderr)
    with progress_bar(costs, shares) as report:
        for index, reply in pool.run(stints):
            trial = stints.begun[index]
            checkpoint = store.path(trial.name, ".npz")
            if isinstance(reply, Failure):
                # Now as well, since the end may be hours off.
                print(f"\nRun {trial.name} failed: {reply.summary:.300}", file=sys.stderr)
                failures[trial.name] = reply.traceback
                if checkpoint.exists():
                    failures[trial.name] += f"Its checkpoint is {checkpoint}\n"
            elif isinstance(reply, bytes):
                with atomic_write(checkpoint) as file:
                    file.write(reply)
                stints.waiting.appendleft(trial)
                report(trial.name, _share_done(store, trial))
            else:
                fields = {"cell": trial.cell, "seed": trial.seed, "settings": trial.settings}
                store.write(trial.name, experiment=experiment, **fields, result=reply)
                checkpoint.unlink(missing_ok=True)
                report(trial.name, 1)
    return failures


def release(checkpoint: Path) -> None:
    """Delete a checkpoint that a trial has read, if it is only a worker's copy."""
    if checkpoint.name.startswith(_COPY):
        checkpoint.unlink(missing_ok=True)


def _advance(works: Mapping[str, Work], stint: _Stint) -> Record | bytes:
    """Return a trial's result, or its checkpoint if it paused."""
    with contextlib.ExitStack() as cleanup:
        if isinstance(stint.checkpoint, Path):
            path = stint.checkpoint
        else:
            # Workers are stopped by force, so nothing may be on disk for longer than it must.
            path = Path(tempfile.gettempdir(), f"{_COPY}{uuid.uuid4().hex}.npz")
            cleanup.callback(release, path)
            if stint.checkpoint:
                path.write_bytes(stint.checkpoint)
        start = time.process_time()
        result = works[stint.cell](stint.seed, path)
        if result is None:
            return path.read_bytes()
        result.setdefault("seconds", round(time.process_time() - start, 3))
        return result


def _share_done(store: Store, trial: Trial) -> float:
    try:
        return checkpoints.completed(store.path(trial.name, ".npz")) / trial.generations
    except (OSError, ValueError):  # Its run will report the fault.
        return 0


def _refuse_mixing(
    store: Store, stored: Iterable[Record], experiment: Settings, trials: Sequence[Trial]
) -> None:
    what = f"the folder {store.folder} holds a run that"
    remedy = "Restore them, or use another folder."
    settings = {trial.cell: trial.settings for trial in trials}
    for record in stored:
        refuse_changes(what, record["experiment"], experiment, remedy)
        if record["cell"] in settings:
            refuse_changes(what, record["settings"], settings[record["cell"]], remedy)
    refuse_changes(what, store.unfinished_experiment() or experiment, experiment, remedy)
