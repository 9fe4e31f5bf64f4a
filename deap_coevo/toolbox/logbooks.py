"""Keeps DEAP's logbook and hall of fame while a run goes on."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from deap import tools

from ..engine.generation import Generation
from ..engine.run import Run
from ..model.population import Cohort, Populations
from ..storage.settings import describe, refuse_changes
from .halls import Hall

if TYPE_CHECKING:
    from ..engine.solutions import Solution


class Logbook(tools.Logbook):
    """DEAP's logbook, which also knows its `run`. A copy or a pickle of it is a plain logbook."""

    run: Run

    def solution(self, concept: str, games: int | None = None) -> "Populations[Solution]":
        """Return the run's answer, as `Run.solution` does."""
        try:
            return self.run.solution(concept, games)
        finally:
            self.run.ledger.close()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name != "run"}
        return tools.Logbook, (), state, iter(self)


def finish(
    run: Run,
    generations: Iterable[Generation],
    stats: Mapping[str, Any],
    hall: Hall,
    verbose: bool,
    hand_back: Callable[[Generation], object],
    past_games: int = 0,
) -> Logbook:
    """Go through a run's generations. The logbook has a chapter for each of several `stats`.

    `hand_back` gets the last whole generation, also after an error or Ctrl-C.
    """
    _refuse_gaps(run, hall, stats)
    hall.restore()
    logbook, records = Logbook(), run.log.setdefault("records", [])
    logbook.run = run
    for record in records:
        _record(logbook, record)
    try:
        for generation in generations:
            row = _row(generation, stats)
            if past_games:
                from .past import against_past  # It loads the playoffs.

                row["vs_past"], calls = against_past(generation, past_games, hall.budget_of_run)
                row["calls"] += calls
            records.append(row)
            _record(logbook, records[-1])
            hall.observe(generation)
            if verbose:
                print(logbook.stream)
        hall.close()
    finally:
        run.ledger.close()
        if run.latest is not None:
            hand_back(run.latest)
    return logbook


def _refuse_gaps(run: Run, hall: Hall, stats: Mapping[str, Any]) -> None:
    """Go on only with the records that were kept before, which would otherwise have gaps."""
    kept = describe(
        halloffame=hall.members is not None,
        stats={side: _fields(each) for side, each in stats.items()},
    )
    saved = run.log.setdefault("kept", kept)
    refuse_changes("the checkpoint", saved, kept, "Restore them, or use another file.")


def _fields(stats: Any) -> str:
    if isinstance(stats, tools.MultiStatistics):
        return str({name: _fields(each) for name, each in stats.items()})
    return ", ".join(getattr(stats, "fields", ["default"]))


def _row(generation: Generation, stats: Mapping[str, Any]) -> dict[str, Any]:
    spent = generation.spent
    summaries = {name: _summary(generation, name, each) for name, each in stats.items()}
    counts = {"gen": generation.number, "nevals": spent.evaluations, "calls": spent.calls}
    counts |= {"invalid": spent.invalid, "failed": spent.failed}
    return counts | (summaries if len(summaries) > 1 else next(iter(summaries.values())))


def _summary(generation: Generation, name: str, stats: Any) -> dict[str, Any]:
    """Return a population's statistics, without the individuals that had no valid game."""
    cohort: Cohort = generation.populations[name]
    values = cohort.fitness if cohort.objectives is None else cohort.objectives
    counted = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    if not generation.spent.invalid:  # An infinite payoff then counts, but having no game does not.
        valid = None if cohort.outcomes is None else cohort.outcomes.valid
        counted |= True if valid is None else valid.any(axis=1)
    sites = np.flatnonzero(counted | (not counted.any()))
    if stats:
        try:
            return dict(stats.compile(list(map(cohort[:].__getitem__, sites.tolist()))))
        except Exception as error:
            if name == "parasites":
                error.add_note("stats serves parasites too, unless you pass parasite_stats=False.")
            raise
    values = values[sites] * np.sign(cohort[0].fitness.weights) + 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        summary = {"min": values.min(axis=0), "avg": values.mean(axis=0), "max": values.max(axis=0)}
        if len(generation.populations) == 1:  # In self-play, the average may never move.
            summary["std"] = values.std(axis=0)
    return {key: each if each.ndim else float(each) for key, each in summary.items()}


def _record(logbook: tools.Logbook, record: dict[str, Any]) -> None:
    logbook.record(**record)
    _name_columns(logbook, record)
    # The row also gets its chapters' values, for pandas. The header keeps them from printing.
    chapters = {name: each for name, each in record.items() if isinstance(each, dict)}
    logbook[-1].update(_flat(chapters))


def flat_rows(logbook: tools.Logbook) -> list[dict[str, Any]]:
    """Return each record of any logbook, with its chapters and vectors under dotted names."""
    return list(map(_flat, _records(logbook)))


def _records(logbook: tools.Logbook) -> list[dict[str, Any]]:
    """Undo `Logbook.record`, which moves dicts to chapters and copies all else into them."""
    records = list(map(dict, logbook))
    for name, chapter in logbook.chapters.items():
        entries, is_complete = _records(chapter)[::-1], len(chapter) == len(logbook)
        for row, record in zip(logbook, records, strict=True):
            if entries and (is_complete or all(_holds(entries[-1], *each) for each in row.items())):
                record[name] = {key: each for key, each in entries.pop().items() if key not in row}
    return records


def _holds(entry: dict[str, Any], key: str, value: Any) -> bool:
    return key in entry and (entry[key] is value or repr(entry[key]) == repr(value))


def _flat(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    row = {}
    for key, value in record.items():
        is_vector = type(value) in (tuple, np.ndarray) and getattr(value, "ndim", 1) == 1
        if is_vector and len(value) == 1:  # The usual statistic of one objective.
            row[f"{prefix}{key}"] = value[0]
        elif is_vector or isinstance(value, dict):
            row |= _flat(dict(enumerate(value)) if is_vector else value, f"{prefix}{key}.")
        else:
            row[f"{prefix}{key}"] = value
    return row


def _name_columns(logbook: tools.Logbook, record: dict[str, Any]) -> None:
    """Keep each chapter from printing the generation's own columns again."""
    logbook.header = [name for name in record if name != "failed"]
    for name, chapter in record.items():
        if isinstance(chapter, dict):
            _name_columns(logbook.chapters[name], chapter)
