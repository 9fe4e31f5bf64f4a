"""The one generation loop: breed, play, judge and plan. It never looks inside a genome."""

from collections.abc import Mapping

from numpy.random import Generator

from ..core.arena import Arena
from ..core.breeding import Nursery
from ..core.fitness import mean_payoff
from ..core.method import Side
from ..core.objectives import ranked
from ..model.contest import Contest
from ..model.journal import Pending
from ..model.population import Cohort, Memory, Populations, nan_last
from . import champions
from .generation import Generation
from .playing import Referee
from .stalls import warn_if_flat

Sides = Mapping[str, Side]


def breed(contest: Contest, sides: Sides, last: Generation | None, rng: Generator) -> Pending:
    """Return the genomes that follow a generation, or the first ones."""
    memory = last.memory.copy() if last else Memory.empty(list(contest.species))
    genomes = Populations.fromkeys(contest.species)
    for name, side in sides.items():
        parents, brood = (last.populations[name], last.broods[name]) if last else (None, None)
        nursery = Nursery(name, contest.species[name], parents, brood, memory, rng)
        genomes[name] = side.breeding.offspring(nursery)
    return Pending(Populations(genomes), memory, dict(rng.bit_generator.state))


def evaluate(
    contest: Contest,
    sides: Sides,
    last: Generation | None,
    pending: Pending,
    referee: Referee,
    seed: int,
) -> Generation:
    """Play the bred genomes' games, give them a fitness, and plan their offspring."""
    players = Populations(pending.genomes)
    for name in sides:
        players[name] = contest.species[name].express(players[name], referee.rng)
    number, memory = last.number + 1 if last else 0, pending.memory.copy()
    previous = last.populations if last else None
    arena = Arena(contest, referee, players.name(), players, memory, number, previous)
    arenas = {name: arena.of(name) for name in sides}

    for name, side in sides.items():
        arena.outcomes[name] = side.pairing(arenas[name])
    referee.review(f"generation {number}")
    cohorts = {name: _judged(arenas[name], side, pending) for name, side in sides.items()}
    broods = {name: side.breeding.plan(arenas[name], cohorts[name]) for name, side in sides.items()}
    champions.keep(memory, cohorts, number)

    spent = referee.counts
    total = last.total.plus(spent) if last else spent
    generation = Generation(
        number=number,
        evaluations=total.evaluations,
        populations=Populations({name: cohorts[name] for name in players}),
        contest=contest,
        seed=seed,
        ledger=referee.ledger,
        total=total,
        spent=spent,
        broods=Populations({name: broods[name] for name in players}),
        memory=memory,
    )
    warn_if_flat(generation, sides)
    return generation


def _judged(arena: Arena, side: Side, pending: Pending) -> Cohort:
    """Return a population with its fitness. Several objectives are ranked, and kept as well."""
    species, games = arena.contest.species[arena.name], arena.outcomes[arena.name]
    fitness, objectives = nan_last(side.fitness(arena, games)), None
    if fitness.shape[:1] != games.values.shape[:1]:
        count = len(fitness) if fitness.ndim else 1
        raise ValueError(f"{side} gave {count} fitness values for {len(games.values)} players")
    if games.values.ndim > 2:
        objectives = fitness if fitness.ndim > 1 else nan_last(mean_payoff(arena, games))
    return Cohort(species, pending.genomes[arena.name], ranked(fitness), games, objectives)
