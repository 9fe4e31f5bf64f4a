"""Keeps a run and its checkpoint in step."""

import os
import pathlib
import sys
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

from ..model.journal import Pending
from ..storage import checkpoints, fingerprint
from ..storage.checkpoints import Checkpoint, Evaluated
from ..storage.files import exclusive, exists
from ..storage.generators import may_have_generators, own_generators
from ..storage.settings import describe, refuse_changes
from ..storage.variables import Values, Variables
from .generation import Generation
from .playing.cache import Cache

if TYPE_CHECKING:
    from .run import Run

Path = str | os.PathLike[str]
_written: set[pathlib.Path] = set()  # By this process, whose variables have moved on since.


class State(NamedTuple):
    """A run between two passes of the user's loop."""

    latest: Generation | None
    pending: Pending | None
    log: dict[str, Any]
    values: Values | None = None


class Resumption(NamedTuple):
    """How many generations a run took from a checkpoint, and whether changes were allowed."""

    completed: int
    allow_changes: bool


class Saver:
    """Writes a run to checkpoints, and goes on only from one that holds the same work.

    Attributes:
        settings: The problem and the method, as plain data.
        fingerprints: The user's code and data, before any game and at the last save.
        generators: The random generators of the user's own that the work reaches.
        variables: The variables of the user's own that the work reaches.
        is_torn: Whether those were left half changed, so that only the checkpoint is whole.
        before: The generation before the latest, and the games that turned it into the latest.
        file: The checkpoint that the run was last given.
        resumption: The run's latest resume, for files that are kept in step with it.
    """

    def __init__(self, run: "Run", seed_was_given: bool) -> None:
        self._run, self._seed_was_given = weakref.proxy(run), seed_was_given
        self._watched: dict[str, Any] = {}
        self._script: dict[str, str] = {}
        self._described: dict[str, str] = {}
        self._note_work()
        self.before: tuple[Generation | None, Pending | None] = None, None
        self.is_torn = False
        self.file: pathlib.Path | None = None
        self.resumption: Resumption | None = None
        self._files: dict[pathlib.Path, tuple[tuple[int, int], int]] = {}

    def _work(self) -> dict[str, Any]:
        method, names = self._run.method, list(self._run.contest.species)
        method = method.for_names(names) if method.for_names else method
        return {"problem": self._run.problem, "method": method}

    def _note_work(self) -> None:
        """Describe the work before any is done, and so before its caches and counters change."""
        reach = self._survey()
        entries = reach.digests
        if entries != self._described:
            self.settings, self._described = describe(**self._work()), entries
        self.variables = Variables(reach, self._run.problem.pickles)
        self._script |= fingerprint.of_starts(entries)
        self._script |= {} if self._seed_was_given else fingerprint.of_seeding()
        self._fingerprint = entries | self._script
        self.fingerprints: list[Any] = [self._fingerprint]
        self.generators = (
            own_generators(*self._work().values()) if may_have_generators(reach) else []
        )

    def _note_late_edits(self) -> None:
        """Take in what the user has set since making the run."""
        if self._run.latest is None and self._run.pending is None:
            self._note_work()
        else:  # A notebook may have been edited since.
            self._fingerprint = self._survey().digests | self._script

    def _survey(self) -> fingerprint.Reach:
        reach = fingerprint.survey(**self._work(), **self._watched)
        for name, species in self._run.contest.species.items():
            if hasattr(species, "toolbox"):
                reach.hold(f"the toolbox of {name}", species.toolbox)
        return reach

    def note_changes(self) -> None:
        """Find out which of the user's variables the work has changed so far."""
        reach = self._survey()
        self.fingerprints = fingerprint.updated(self.fingerprints, reach.digests | self._script)
        self.variables.update(reach, self.fingerprints)

    def of_method(self) -> set[str]:
        """Return the names of all that the method's parts reach."""
        return set(fingerprint.fingerprint(method=self._work()["method"]))

    def watch(self, **things: object) -> None:
        """Count what writes the run's log as part of its work. Call it before any is done."""
        self._watched |= {name: each for name, each in things.items() if each}

    def saved_generations(self, path: Path) -> int:
        """Return how many generations the file had when this run last read or wrote it."""
        return self._files.get(_resolved(path), (None, 0))[1]

    def save(self, path: Path) -> None:
        """Write the run as it is."""
        run = self._run
        if run.latest is None and run.pending is None:
            raise ValueError("there is nothing to save before the first generation")
        self.note_changes()
        self.write(path, State(run.latest, run.pending, run.log))

    def write(self, path: Path, state: State) -> None:
        """Write the run as it is or was, straight after `note_changes`."""
        run, (latest, pending, log, values), file = self._run, state, _resolved(path)
        with exclusive(path):
            known = self._files.get(file)
            if known and exists(file) and known[0] != _stamp(file):
                raise ValueError(
                    f"another run has written {path} since this one did; "
                    "save to another file, so that neither is lost"
                )
            self.file = file
            for companion in run.before_saving:
                companion()
            evaluated = (
                Evaluated(*(getattr(latest, name) for name in Evaluated._fields))
                if latest
                else None
            )
            checkpoint = Checkpoint(
                settings=self.settings,
                fingerprints=self.fingerprints,
                seed=run.seed,
                latest=evaluated,
                pending=pending,
                log=log,
                measurements=dict(run.measurements),
                wasted=run.ledger.wasted,
                caches={name: cache.pack() for name, cache in run.ledger.caches.items() if cache},
                variables=self.variables.stored(values),
            )
            checkpoints.write(path, checkpoint, run.contest)
            self._files[file] = _stamp(file), checkpoint.completed
            _written.add(file)

    def charge(self, path: Path) -> None:
        """Count the calls whose games this run's checkpoint lacks, since a budget must."""
        run, file = self._run, _resolved(path)
        counts = [run.latest and run.latest.total, run.pending and run.pending.journal]
        with exclusive(file):
            if file in self._files and exists(file) and self._files[file][0] == _stamp(file):
                checkpoints.charge(file, run.ledger.wasted + sum(c.calls for c in counts if c))
                self._files[file] = _stamp(file), self._files[file][1]

    def load(self, path: Path, allow_changes: bool) -> None:
        """Replace the run's state by a checkpoint's."""
        self._note_late_edits()
        self._adopt(path, *self._read(path, allow_changes), allow_changes)

    def resume(self, path: Path, total: int, allow_changes: bool) -> None:
        """Go on from a checkpoint, if there is one and it is further along than the run."""
        self._note_late_edits()
        self.file = _resolved(path)
        with exclusive(path):
            if not exists(path):
                self._files.pop(_resolved(path), None)
                return
            saved, changed = self._read(path, allow_changes)
        if saved.completed > total:
            raise ValueError(
                f"{path} is already at generation {saved.completed - 1}, past the last one "
                f"asked for, {total - 1}; ask for more, or use another file"
            )
        run = self._run
        is_further = (saved.completed, bool(saved.pending)) > (run.completed, bool(run.pending))
        if is_further or self.is_torn:
            self._adopt(path, saved, changed, allow_changes)
        elif changed:
            self._note_work()
            run.ledger.caches = {}

    def compare(
        self,
        what: str,
        seed: int,
        settings: dict[str, Any],
        fingerprints: list[Any],
        allow_changes: bool,
    ) -> bool:
        """Refuse stored work of another run, or return whether it has changes that are allowed."""
        run = self._run
        own_seed = run.seed if self._seed_was_given or run.latest or run.pending else seed
        saved, current = _method(settings), _method(self.settings)
        remedy = "Restore them, or use another file."
        refuse_changes(what, saved | {"seed": seed}, current | {"seed": own_seed}, remedy)
        try:
            remedy = "Restore them, use another file, or pass allow_changes=True to go on."
            # Settings explain a change best, but only a fingerprint tells it from a counter.
            if not fingerprints or fingerprint.changes(fingerprints, self._fingerprint):
                refuse_changes(what, settings, self.settings, remedy)
            fingerprint.refuse_changes(what, fingerprints, self._fingerprint)
        except ValueError:
            if not allow_changes:
                raise
            return True
        return False

    def _read(self, path: Path, allow_changes: bool) -> tuple[Checkpoint, bool]:
        """Return a checkpoint, and whether the user's code or data have changed since."""
        run, what, changed = self._run, f"the checkpoint {path}", False
        file = _resolved(path)
        stamp = _stamp(file)

        def compare(seed: int, settings: dict[str, Any], fingerprints: list[Any]) -> None:
            nonlocal changed
            changed = self.compare(what, seed, settings, fingerprints, allow_changes)

        saved = checkpoints.read(path, run.contest, compare)
        self._files[file] = stamp, 0 if changed else saved.completed
        return saved, changed

    def _adopt(self, path: Path, saved: Checkpoint, changed: bool, allow_changes: bool) -> None:
        run, ledger = self._run, self._run.ledger
        restored, changed = self._put_back(path, saved, changed, allow_changes)
        self.is_torn = False
        self.file, self.resumption = _resolved(path), Resumption(saved.completed, allow_changes)
        run.seed, run.pending, ledger.wasted = saved.seed, saved.pending, saved.wasted
        run.latest = saved.latest and Generation(
            **saved.latest._asdict(),
            evaluations=saved.latest.total.evaluations,
            contest=run.contest,
            seed=saved.seed,
            ledger=ledger,
        )
        # Results from before a change would answer for the new code in every later generation.
        ledger.caches = {} if changed else {n: Cache.unpack(c) for n, c in saved.caches.items()}
        self.fingerprints = saved.fingerprints * (not changed) or [self._fingerprint]
        for held, values in (run.measurements, saved.measurements), (run.log, saved.log):
            held.clear()  # In place, for whoever holds them.
            held.update(values)
        note = ", with changed code or data." if changed else "."
        note += f" Put back: {', '.join(restored)}." if restored else ""
        print(f"Resuming {path} at generation {saved.completed}{note}", file=sys.stderr)

    def _put_back(
        self, path: Path, saved: Checkpoint, changed: bool, allow_changes: bool
    ) -> tuple[list[str], bool]:
        """Restore the user's variables. Return their names, and whether the work has changed."""
        what, variables, now = f"the checkpoint {path}", self.variables, self._fingerprint
        edited = fingerprint.changes(saved.fingerprints, now) if changed else []
        if _resolved(path) not in _written:
            edited += variables.started_otherwise(saved.variables, saved.fingerprints)
        if edited and not allow_changes:
            raise fingerprint.refusal(what, edited)
        if not (changed or edited):
            try:
                return variables.put_back(what, saved.variables, self._survey), False
            except ValueError:
                if not allow_changes:
                    raise
        return variables.put_back_numbers(saved.variables, edited), True


def _method(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name.startswith("method")}


def _resolved(path: Path) -> pathlib.Path:
    return pathlib.Path(path).expanduser().resolve()


def _stamp(file: pathlib.Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_mtime_ns, status.st_size
