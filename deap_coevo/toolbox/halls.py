"""Fills DEAP's hall of fame: by an objective score if there is one, or else by a playoff."""

import contextlib
import math
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any

from .._support import checks
from ..engine.generation import Generation
from ..engine.playing import OverBudget
from ..engine.run import Run
from ..model.species import UnsupportedError
from .individuals import as_array, genotype

_PLAYOFF_SHARE = 0.1


class Hall:
    """Keeps the first population's hall of fame, or nothing if there is none.

    Args:
        budget: The most calls of the run and its playoff together.
        checkpoint: The run's, which must know of the playoff's calls and of its result.
    """

    def __init__(
        self,
        run: Run,
        halloffame: Any,
        budget: int | None,
        checkpoint: str | os.PathLike[str] | None,
    ) -> None:
        self._run, self.members = run, halloffame
        self._budget = None if budget is None else checks.whole("budget", budget)
        self._checkpoint, self._by_playoff = checkpoint, False
        if halloffame is not None:
            try:
                run.contest.check("score", "hosts")
            except UnsupportedError:
                self._by_playoff = True

    @property
    def budget_of_run(self) -> int | None:
        """The budget, less what is set aside for a playoff."""
        if self._budget is None or not self._by_playoff:
            return self._budget
        from ..engine.solutions import usual_games

        share = math.ceil(_PLAYOFF_SHARE * self._budget)
        return max(self._budget - min(share, usual_games(self._budget)), 1)

    def restore(self) -> None:
        """Take the members from the checkpoint, if the run went on from one."""
        log = self._run.log
        if self._by_playoff:  # They earned their fitness against others, so they must play again.
            log.setdefault("entrants", list(self.members))
        if "halloffame" in log:
            self.members.clear()
            _admit(reversed(log["halloffame"]), lambda each: list(map(self.members.insert, each)))

    def observe(self, generation: Generation) -> None:
        """Offer a generation's members, with their scores."""
        if self.members is not None and not self._by_playoff:
            self._offer(generation.scored())

    def close(self) -> None:
        """Hold the playoff, unless the checkpoint has its result or the budget is spent."""
        run, last = self._run, self._run.latest
        if not self._by_playoff or last is None or run.log.get("playoff") == last.number:
            return
        # Most runs hold no playoff, and need not load these.
        from ..core.worst_case import worst_case
        from ..engine.solutions import Playoff, usual_games
        from ..engine.solutions.candidates import candidates_of, trusted_of
        from ..engine.solutions.maximin import maximin
        from ..engine.solutions.rating import rating

        spent = last.calls + run.ledger.wasted + (run.pending.journal.calls if run.pending else 0)
        left = math.inf if self._budget is None else self._budget - spent
        entrants = {"hosts": as_array(run.log["entrants"])} if run.log["entrants"] else {}
        everyone = {name: candidates_of(last, name, entrants.get(name)) for name in run.sides}
        with Playoff.after(last, calls=left) as playoff, contextlib.suppress(OverBudget):
            try:
                games = int(min(usual_games(last.evaluations), left))
                if run.sides["hosts"].fitness is worst_case and last.hosts.objectives is None:
                    standing = trusted_of(last, "hosts", entrants.get("hosts"))
                    count = self.members.maxsize or 1
                    ranking = maximin(playoff, "hosts", everyone, games, standing, count)
                else:
                    ranking = rating(playoff, "hosts", everyone, games)
                self.members.clear()
                self._offer(ranking.individuals)
                run.log["playoff"] = last.number
            finally:
                run.ledger.wasted += playoff.referee.counts.calls
                if self._checkpoint is not None:
                    run.save(self._checkpoint)

    def _offer(self, individuals: Iterable[Any]) -> None:
        if self.members.similar is operator.eq:  # It raises on arrays, and knows no plain class.
            self.members.similar = _same_genes
        valid = [each for each in individuals if min(each.fitness.wvalues) > -math.inf]
        _admit(valid, self.members.update)
        self._run.log["halloffame"] = list(self.members)


def _same_genes(first: Any, second: Any) -> bool:
    return genotype(first) == genotype(second)


def _admit(individuals: Iterable[Any], enter: Callable[[list[Any]], object]) -> None:
    """Let a hall of fame keep these very objects, since its copy of a Counter has no fitness."""
    members = list(individuals)
    for member in members:
        vars(member)["__deepcopy__"] = lambda memo, member=member: member
    try:
        enter(members)
    finally:
        for member in members:
            del vars(member)["__deepcopy__"]
