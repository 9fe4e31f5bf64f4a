"""The earlier states of a run, to which a checkpoint falls back when user code is cut short."""

import time
from typing import TYPE_CHECKING

from .._support.arrays import ByteArray
from ..model.journal import Pending
from ..storage import pickling
from ..storage.variables import Place, Values, assigned_in_loop, differing
from .generation import Generation
from .resuming import State

if TYPE_CHECKING:
    from .run import Run

MOST_OVERHEAD = 0.05  # The share of a run's time that saving may take.
_UNNOTICED_SECONDS = 0.002


class Copies:
    """Copies of a run's log and variables, from before the user's code last changed them.

    Where copying is slow, some generations go without, and an older state must do.
    """

    def __init__(self, run: "Run") -> None:
        self._run = run
        self._due, self._spent = 0.0, 0.0
        self._start: Values | None = None  # Before this generation was bred.
        self._is_bred = self._was_bred = False
        self._pass: tuple[Generation | None, Pending | None, ByteArray] | None = None
        self._around_generation: tuple[Values, Values] = {}, {}
        self._assigned: set[str] | None = None
        self._changed_by_loop: set[Place] = set()

    def before_generation(self) -> None:
        """Copy the variables, if that is due."""
        if self._assigned is None:
            self._assigned = assigned_in_loop()
        follows_copy, self._start = self._start is not None, None
        if (start := time.monotonic()) >= self._due or follows_copy:
            values, earlier = self._run.saver.variables.copy(), self._around_generation[1]
            if follows_copy:
                self._changed_by_loop |= differing(earlier, values)
            self._start = values if start >= self._due else None
            self._is_bred, self._spent = self._run.pending is not None, time.monotonic() - start

    def before_pass(self) -> None:
        """Copy the log and the variables as they are before the user's loop writes to them."""
        if self._start is not None:
            run, start = self._run, time.monotonic()
            self._around_generation = self._start, run.saver.variables.copy()
            self._pass = *run.saver.before, pickling.dumps(run.log)
            self._was_bred = self._is_bred
            if (seconds := self._spent + time.monotonic() - start) > _UNNOTICED_SECONDS:
                self._due = start + seconds / MOST_OVERHEAD

    def changed_in_generation(self) -> set[str]:
        """Return the names of the variables that this generation may have changed."""
        return self._run.saver.variables.changed(self._start or {})

    def loop_changes_variables(self) -> bool:
        """Return whether the user's loop has changed a variable of the work, or is written to."""
        variables = self._run.saver.variables
        if self._changed_by_loop or variables.has_any(self._assigned or set()):
            return True
        # Without a copy from this generation, the earlier passes must speak for this one.
        return self._start is not None and bool(variables.changed(self._around_generation[1]))

    def start_of_generation(self) -> State | None:
        """Return the run before this generation was bred, or else before the last one copied."""
        run = self._run
        if self._start is None or self._is_bred or not run.saver.variables.are_in(self._start):
            return self.start_of_pass()
        return State(run.latest, None, run.log, self._start)

    def start_of_pass(self) -> State | None:
        """Return the run before its latest generation, with its games if they changed nothing."""
        variables, (start, end) = self._run.saver.variables, self._around_generation
        if self._pass is None or not variables.are_in(start):
            return None
        latest, pending, log = self._pass
        if variables.changed(start, end):
            if self._was_bred:
                return None
            pending = None
        return State(latest, pending, pickling.loads(log), start)
