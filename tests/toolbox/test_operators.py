import random
from collections import Counter

import numpy as np
import pytest
from deap import base, creator, tools
from scipy.stats import chisquare

import deap_coevo as coevo
from tests.support import toys


def numbered(values, shape, kind=creator.ToyList):
    grid = coevo.Grid([kind([site]) for site in range(len(values))], shape)
    for individual, value in zip(grid, values, strict=True):
        individual.fitness.values = (value,)
    return grid


def all_distinct(*populations):
    individuals = [each for population in populations for each in population]
    return (
        len({id(each) for each in individuals})
        == len({id(each.fitness) for each in individuals})
        == len(individuals)
    )


@pytest.mark.parametrize("kind", toys.KINDS)
def test_a_hand_written_loop_improves_hosts_and_follows_random(kind):
    def evolve():
        random.seed(1)
        htoolbox, ptoolbox = toys.toolboxes(kind)
        hosts, parasites = toys.grids(htoolbox, ptoolbox, (8, 8))
        coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        for _ in range(25):
            hosts = coevo.varLocal(coevo.selLocalRank(hosts), htoolbox, cxpb=0.4, mutpb=0.2)
            parasites = coevo.varLocal(coevo.selLocalRank(parasites), ptoolbox, cxpb=0.0, mutpb=0.3)
            coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        return hosts, parasites

    hosts, parasites = evolve()
    assert np.mean(hosts) > 0.8
    assert all_distinct(hosts, parasites)
    assert {type(host) for host in hosts} == {toys.KINDS[kind]}
    assert toys.digest(hosts, parasites) == toys.digest(*evolve())


def test_local_evaluation_replaces_stale_and_shared_fitness():
    htoolbox, ptoolbox = toys.toolboxes()
    _, parasites = toys.grids(htoolbox, ptoolbox)
    host = htoolbox.individual()
    host.fitness.values = (99,)
    hosts = coevo.Grid([host] * 25, (5, 5))
    assert coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox) == 225
    for site in range(25):
        met = [host[parasite[0]] for parasite in parasites.neighbors(site)]
        assert hosts[site].fitness.values == pytest.approx((np.mean(met),))
        assert parasites[site].fitness.values == (met[0],)


def test_a_parasite_may_have_a_value_of_its_own():
    htoolbox, ptoolbox = toys.toolboxes()
    ptoolbox.register("evaluate", lambda host, parasite: 100 * len(host) + parasite[0])
    hosts, parasites = toys.grids(htoolbox, ptoolbox)
    coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
    assert [each.fitness.values for each in parasites] == [(1200 + each[0],) for each in parasites]


@pytest.mark.parametrize(
    "select",
    [
        lambda grid: coevo.selLocalRank(grid, pressure=1),
        lambda grid: coevo.selLocal(grid, tools.selBest),
    ],
)
@pytest.mark.parametrize(
    ("kind", "best"), [(creator.ToyList, np.nanargmax), (creator.ToyParasite, np.nanargmin)]
)
def test_local_selection_follows_the_weight_and_ranks_nan_last(select, kind, best, rng):
    values = np.where(rng.random(36) < 0.3, np.nan, rng.random(36))
    grid = numbered(values, (6, 6), kind)
    chosen = select(grid)
    assert [each[0] for each in chosen] == [row[best(values[row])] for row in grid.topology.table]
    assert all_distinct(chosen)


@pytest.mark.parametrize(
    "select", [coevo.selLocalRank, lambda grid: coevo.selLocal(grid, tools.selBest)]
)
def test_ties_cause_no_drift(select):
    grid = numbered(np.zeros(3600), (60, 60))
    winners = np.array([each[0] for each in select(grid)])
    assert chisquare((grid.topology.table == winners[:, None]).sum(axis=0)).pvalue > 0.001


def test_rank_selection_as_an_ordinary_selector():
    counts = Counter(each[0] for each in coevo.selRank(numbered([1, 3, 2], 3), 4000))
    assert chisquare([counts[1], counts[2], counts[0]], [2000, 1000, 1000]).pvalue > 0.001


def test_variation_mates_neighbors_at_its_rates_and_spares_the_parents():
    toolbox = base.Toolbox()
    toolbox.register("mate", lambda a, b: (type(a)(a + b),) * 2)
    toolbox.register("mutate", lambda a: (a.append(-1) or a,))
    grid = numbered(np.zeros(2500), (50, 50))
    offspring = coevo.varLocal(grid, toolbox, cxpb=0.4, mutpb=0.2)
    assert grid == [[site] for site in range(2500)]
    assert all(each.fitness.valid for each in grid)
    assert not any(each.fitness.valid for each in offspring)
    assert all_distinct(grid, offspring)
    crossed = [child for child in offspring if len(child) > 1 and child[1] >= 0]
    assert all([child[1]] in grid.neighbors(child[0])[1:] for child in crossed)
    assert len(crossed) == pytest.approx(1000, abs=80)
    assert sum(child[-1] == -1 for child in offspring) == pytest.approx(500, abs=70)


@pytest.mark.parametrize("kind", toys.KINDS.values())
def test_the_lattice_step_keeps_its_bounds(kind):
    mutants = {tuple(coevo.mutLatticeStep(kind([0, 9]), low=0, up=[5, 9])[0]) for _ in range(100)}
    assert mutants == {(0, 9), (1, 9), (0, 8)}


def test_density_operators():
    assert sum(coevo.initExactDensity(creator.ToyList, n=149, ones=74)) == 74
    assert {sum(coevo.initUniformDensity(list, n=5)) for _ in range(200)} == set(range(6))
    assert coevo.evalVirulence(None, [1, 0, 0, 0, 0], lambda host, ic: False) == (0.3,)
    assert coevo.evalVirulence(None, [1, 0, 0, 0, 0], lambda host, ic: True) == (0.0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda h, p, ht, pt: coevo.selLocalRank(h), "individual 0 has no valid fitness"),
        (lambda h, p, ht, pt: coevo.selLocalRank(list(h)), "must be a Grid"),
        (lambda h, p, ht, pt: coevo.varLocal(h, ht, 1.5, 0), "cxpb must be a probability"),
        (lambda h, p, ht, pt: coevo.varLocal(p, pt, 0.1, 0), "toolbox has no 'mate'"),
        (lambda h, p, ht, pt: coevo.evalLocal(h, coevo.Grid(p, 25), ht, pt), "one shape"),
        (lambda h, p, ht, pt: coevo.mutLatticeStep([0.4], 0, 5), "whole numbers from 0 to 5"),
    ],
)
def test_bad_input_is_named(call, message):
    toolboxes = toys.toolboxes()
    with pytest.raises((ValueError, TypeError), match=message):
        call(*toys.grids(*toolboxes), *toolboxes)


def test_what_earlier_rounds_were_like_changes_no_fitness():
    """A function that was quiet in one call of evalLocal may draw and scribble in the next."""

    def fitness_after(quiet_rounds):
        def evaluate(host, parasite):
            if is_wild:
                host[0] += 1
            return (host[0] + (random.random() if is_wild else 0),)

        htoolbox, ptoolbox = toys.toolboxes()
        htoolbox.register("evaluate", evaluate)
        random.seed(1)
        hosts, parasites = toys.grids(htoolbox, ptoolbox, (8, 8))
        genes = [list(host) for host in hosts]
        for is_wild in [False] * quiet_rounds + [True]:  # noqa: B007
            random.seed(2)
            coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        assert list(hosts) == genes
        return [host.fitness.values for host in hosts]

    assert fitness_after(0) == fitness_after(3)
