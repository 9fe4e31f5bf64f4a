"""Table 1 leaves out the fitness of fresh cases, and its rows cannot tell."""

import pytest

from deap_coevo import Run, methods, presets
from deap_coevo.papers import table1


@pytest.mark.parametrize("task", presets.TASKS)
@pytest.mark.parametrize("method", methods.MITCHELL_NAMES)
def test_a_row_is_that_of_the_whole_method(task, method, monkeypatch):
    def fitness_of_hosts(run, generations):
        *_, last = run.generations(generations)
        return {"fitness": last.hosts.fitness.tolist(), "evaluations": last.evaluations}

    monkeypatch.setattr(table1, "verdict", fitness_of_hosts)
    whole = fitness_of_hosts(Run(*presets.mitchell(task, method), 3), 6)
    assert table1._trial(task, method, 6, 3, None) == {"task": task, "method": method, **whole}
