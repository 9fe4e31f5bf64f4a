"""The generations that a run still has to go, saved as they pass."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ..storage.files import exclusive
from .copies import MOST_OVERHEAD, Copies
from .generation import Generation
from .resuming import Path, State

if TYPE_CHECKING:
    from .run import Run


def watched(run: "Run", generations: Iterator[Generation]) -> Iterator[Generation]:
    """Pass generations on, and call the run's `after_loop` functions however the loop ends."""
    try:
        yield from generations
    finally:
        for function in run.after_loop:
            function()


class Remaining(Iterator[Generation]):
    """The generations up to a total. Its length lets a progress bar show the time left.

    `advance` returns the next generation, or None if the budget is spent. It is given a function
    to call whenever games have finished, and while it waits for them.
    """

    def __init__(
        self,
        run: "Run",
        advance: Callable[[Callable[[], None]], Generation | None],
        total: int,
        checkpoint: Path | None,
        interval: float,
    ) -> None:
        self._run, self._advance, self._total = run, advance, total
        self._checkpoint, self._interval = checkpoint, interval
        self._save_due = time.monotonic() + interval
        self._saved: object = None
        self._copies = Copies(run)

    def __len__(self) -> int:
        return max(self._total - self._run.completed, 0)

    def __iter__(self) -> Iterator[Generation]:
        """Iterate in a generator, which Python closes as soon as the loop is left."""
        with contextlib.nullcontext() if self._checkpoint is None else exclusive(self._checkpoint):
            for generation in watched(self._run, iter(lambda: next(self, None), None)):
                try:
                    yield generation
                except GeneratorExit:
                    if self._run.latest is generation:
                        self._save(self._after_leaving, is_last=True)
                    raise

    def __next__(self) -> Generation:
        if self._checkpoint is None:
            generation = self._advance(lambda: None) if len(self) else None
        else:
            generation = self._advance_and_save(self._checkpoint)
        if generation is None:
            self._run.ledger.close()
            raise StopIteration
        return generation

    def _advance_and_save(self, checkpoint: Path) -> Generation | None:
        run, completed = self._run, self._run.completed
        # The first save comes early, so that a file that cannot be written costs nothing.
        if not len(self) or not run.saver.saved_generations(checkpoint) or self._is_due():
            self._save(self._present)
        if not len(self):
            return None
        self._copies.before_generation()
        try:
            generation = self._advance(self._save_between_games)
        finally:
            if run.completed == completed:  # Only then is the log sure to match.
                self._save(self._after_error, is_last=True)
        if generation is not None:
            self._copies.before_pass()
        return generation

    def _is_due(self) -> bool:
        return time.monotonic() >= self._save_due

    def _save_between_games(self) -> None:
        if self._is_due() and self._progress() != self._saved:
            self._save(self._between_games)

    def _progress(self) -> object:
        pending = self._run.pending
        return pending and (id(pending), pending.journal.calls, self._run.ledger.wasted)

    def _save(self, choose: Callable[[], State | None], is_last: bool = False) -> None:
        """Save the state that `choose` returns, if the file lacks any of its work."""
        run, start = self._run, time.monotonic()
        if self._checkpoint is None or not (is_last or self._is_news(self._present())):
            return
        run.saver.note_changes()
        if (state := choose()) and self._is_news(state):
            run.saver.write(self._checkpoint, state)
        if is_last and run.saver.variables.moved:
            run.saver.charge(self._checkpoint)
        self._saved = self._progress()
        pause = (time.monotonic() - start) / MOST_OVERHEAD if self._interval else 0
        self._save_due = time.monotonic() + max(self._interval, pause)

    def _is_news(self, state: State) -> bool:
        assert self._checkpoint is not None
        run, latest, pending = self._run, state.latest, state.pending
        ahead = (latest.number + 1 if latest else 0) - run.saver.saved_generations(self._checkpoint)
        has_games = pending and (pending.journal.calls or (latest and run.ledger.wasted))
        return ahead > 0 or (ahead == 0 and bool(has_games))

    def _present(self) -> State:
        return State(self._run.latest, self._run.pending, self._run.log)

    def _between_games(self) -> State | None:
        """A resume skips the breeding and the finished games, but calls the method's parts anew."""
        changed = self._copies.changed_in_generation()
        is_whole = not changed or changed.isdisjoint(self._run.saver.of_method())
        return self._present() if is_whole else self._copies.start_of_generation()

    def _after_error(self) -> State | None:
        """A call that was cut short may have changed its variables, and a resume repeats it."""
        self._run.saver.is_torn = bool(self._copies.changed_in_generation())
        return self._copies.start_of_generation() if self._run.saver.is_torn else self._present()

    def _after_leaving(self) -> State | None:
        """Return what to save after a `break` or an exception in the user's loop.

        The pass that was left may be half done. If passes keep records or change variables, the
        run is saved as it was just before that one, so that a resume repeats it.
        """
        run = self._run
        if run.log or run.before_saving or self._copies.loop_changes_variables():
            return self._copies.start_of_pass()
        return self._present()
