"""Each method against the papers' descriptions."""

import numpy as np
import pytest
from scipy.stats import chisquare

from deap_coevo import Run, ca, methods, moore, presets, problems, small_world


def first(task, method, count=1):
    return list(Run(*presets.named(task, method), seed=1).generations(count))


@pytest.mark.parametrize(
    ("task", "method", "games"),
    [
        ("induction", "spatial-coevolution", 11_250_000 // 500),
        ("induction", "nonspatial-coevolution", 2500 * 10),
        ("induction", "spatial-evolution", 2500 * 9),
        ("induction", "nonspatial-evolution", 2500 * 9),
        ("induction", "spatial-sharing", 2500 * 676),
        ("induction", "nonspatial-sharing", 2500 * 676),
        ("ca", "spatial-coevolution", 18_000_000 // 5000),
        ("ca", "nonspatial-coevolution", 400 * 10),
        ("ca", "spatial-evolution", 400 * 9),
        ("ca", "nonspatial-evolution", 400 * 100),
        ("ca", "spatial-sharing", 400 * 100),
        ("ca", "nonspatial-sharing", 400 * 100),
        ("ca", "ideal-trainer", 400 * 400),
        ("ca", "lexicase", 400 * 9),
        ("ca", "recommended", 18_000_000 // presets.generation_limit("ca", "recommended")),
        (
            "induction",
            "recommended",
            11_250_000 // presets.generation_limit("induction", "recommended"),
        ),
    ],
)
def test_presets_play_the_papers_number_of_games(task, method, games):
    assert [generation.evaluations for generation in first(task, method, 2)] == [games, 2 * games]


def test_spatial_coevolution_scores_as_the_chapter_says():
    problem = problems.DensityClassification(
        ic_start="uniform-density", rule_start="uniform-density"
    )
    generation = next(Run(problem, methods.spatial_coevolution((6, 7)), seed=1))
    ics = generation.parasites.genomes
    right = ca.classify(generation.hosts.genomes, ics)
    near = np.take_along_axis(right, moore((6, 7)).table, axis=1)
    assert 0 < near.mean() < 1
    assert generation.hosts.fitness == pytest.approx(near.mean(axis=1) - 1)
    assert generation.parasites.fitness == pytest.approx(
        ~right.diagonal() * abs(ics.mean(axis=1) - 0.5)
    )


def test_parents_and_mates_are_local():
    (generation,) = first("induction", "spatial-coevolution")
    table, brood = moore((50, 50)).table, generation.broods[0]
    assert (table == brood.parents[:, None]).any(axis=1).all()
    assert (brood.parents[table[:, 1:]] == brood.mates[:, None]).any(axis=1).all()


@pytest.mark.parametrize("method", ["nonspatial-coevolution", "nonspatial-evolution"])
def test_nonspatial_outcomes_are_those_of_the_named_opponents(method):
    (generation,) = first("induction", method)
    problem, parasites = generation.problem, generation.parasites
    hosts, cases = generation.hosts.genomes, problem.difficulty(parasites.genomes, None)
    errors = hosts.errors(problem.points, problem.targets)
    met = generation.hosts.outcomes.opponents
    assert np.array_equal(
        generation.hosts.outcomes.losses, np.take_along_axis(errors, cases[met], 1)
    )
    assert np.array_equal(parasites.fitness, errors[parasites.outcomes.opponents[:, 0], cases])


def test_only_coevolving_ics_start_as_zeros():
    assert not first("ca", "spatial-coevolution")[0].parasites.genomes.any()
    samples = [generation.parasites.genomes for generation in first("ca", "spatial-evolution", 2)]
    assert (samples[0] != samples[1]).any(axis=1).mean() > 0.99
    assert chisquare(np.bincount(np.vstack(samples).sum(axis=1, dtype=int) // 15)).pvalue > 0.001


@pytest.mark.parametrize(("gap", "kept"), [(0.8, 20), (0.1, 90)])
def test_the_ideal_trainer_keeps_its_best(gap, kept):
    old, new = Run(*presets.juille_pollack(100, gap), seed=1).generations(2)
    (rules, ics), fitness = old.broods, old.hosts.fitness
    assert (~rules.varies).sum() == kept
    assert fitness[~rules.varies].min() >= fitness[rules.varies].max()
    assert np.array_equal(new.hosts.genomes[~rules.varies], old.hosts.genomes[~rules.varies])
    for parents in (rules.parents, rules.mates):
        assert fitness[parents[rules.varies]].min() >= np.sort(fitness)[-20]
    assert ics.fresh.sum() == 5
    assert old.parasites.fitness[ics.fresh].max() <= old.parasites.fitness[~ics.fresh].min()
    assert np.array_equal(new.parasites.genomes[~ics.fresh], old.parasites.genomes[~ics.fresh])


def test_a_density_plays_as_a_new_ic_each_generation():
    old, new = Run(*presets.juille_pollack(50), seed=1).generations(2)
    for generation in (old, new):
        assert np.array_equal(
            generation.hosts.outcomes.pool.sum(axis=1), generation.parasites.genomes
        )
    assert (old.hosts.outcomes.pool != new.hosts.outcomes.pool).any(axis=1).mean() > 0.9


def test_names_are_forgiving_and_an_unknown_one_lists_the_rest():
    assert methods.named(" Non-spatial_Sharing") == methods.nonspatial_sharing()
    with pytest.raises(
        ValueError, match="'spacial'; choose from spatial-coevolution, nonspatial-co"
    ):
        methods.named("spacial")


def test_the_recommended_method_meets_five_and_takes_in_three_parasites_in_a_hundred():
    one, two = first("ca", "recommended", 2)
    assert sorted(one.hosts.outcomes.opponents[0]) == [0, 1, 99, 100, 500]
    fresh = one.broods[1].fresh
    assert not one.broods[0].fresh.any()
    assert fresh.sum() == pytest.approx(18, abs=12)
    ones = two.parasites.genomes.sum(axis=1)
    assert ones[~fresh].max() < 8 < np.median(ones[fresh])


def test_the_recommended_method_keeps_to_any_other_topology():
    world = small_world((5, 5), 0.5, seed=1)
    assert methods.recommended(world).hosts.pairing.topology is world
