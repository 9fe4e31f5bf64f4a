import ast
import re

import numpy as np
import pytest

from deap_coevo import methods
from tests.support.processes import ROOT, SCOOP, python

EXAMPLES = ROOT / "examples"
# tests/cli runs these.
COMMANDS = {"table1", "ideal_trainer", "published_rules"}


def number_after(words, text):
    return float(re.findall(rf"{words} ([\d.]+\d|\d)", text)[-1])


def own_problem(run):
    assert number_after("fails on", run()) <= 4


def own_loop(run):
    # By the equioscillation theorem, no line does better than 0.106.
    assert 0.105 < number_after("within", run()) < 0.2


def stock_gp(run):
    assert number_after("Mean error", run()) < 0.6


def parallel_evaluation(run):
    def table(output):
        return [line for line in output.splitlines() if re.match(r"\d+\s+576", line)]

    serial = table(run())
    assert len(serial) == 6
    assert table(run(*SCOOP)) == serial


def small_world(run):
    output = run(*SCOOP, options=("--runs", 1, "--generations", 2))
    assert len(re.findall(r"^(induction|ca) +[\d.]+ +1 +0.00 +0.00 to", output, re.MULTILINE)) == 8
    assert "Done." in output


def readings(run):
    output = run(options=("--runs", 1, "--generations", 2))
    assert len(re.findall(r"^(induction|ca) .* 1 +0.00 +0.00 to", output, re.MULTILINE)) == 14


def league(run):
    output = run(options=("--runs", 1, "--share", 0.01, "--tasks", "sorting", "induction"))
    rows = re.findall(r"^(?:induction|sorting) +(\S+) +1 +0.00 +0.00 to", output, re.MULTILINE)
    assert rows == 2 * [*methods.NAMES, "recommended-untuned"]


def regression(run):
    assert number_after("unseen rows:", run()) > 0.999


def sorting_network(run):
    output = run(options=("--runs", 2, "--comparators", 64))
    network = ast.literal_eval(re.search(r"The smallest: (.*)", output)[1])
    assert len(network) <= 64
    inputs = np.indices((2,) * 16, np.uint8).reshape(16, -1)
    for low, high in network:
        inputs[[low, high]] = np.sort(inputs[[low, high]], axis=0)
    assert (inputs[:-1] <= inputs[1:]).all()


def rule_search(run):
    options = ("--restarts", 2, "--steps", 12)
    first, resumed = run(*SCOOP, options=options), run(options=options)
    assert re.findall("champion .*", first) == re.findall("champion .*", resumed) != []
    assert "runs" not in resumed


def drawing(*names, options=()):
    def check(run):
        folder = run.folder / run(options=options).split()[-1]
        assert {path.name for path in folder.iterdir() if path.suffix != ".npz"} == set(names)

    return check


diagnostics = drawing("diagnostics.png")
induction_run = drawing("run.png", "spread.gif")
mitchell_figures = drawing(
    "figure3.png", "figure4.png", "figure5.png", options=("--generations", 3)
)


def stop_and_resume(run):
    first, second = run(), run()
    assert "Starting at generation 0." in first
    assert "Starting at generation 300." in second
    assert first.splitlines()[-6:] == second.splitlines()[-6:]


@pytest.mark.parametrize("name", sorted({path.stem for path in EXAMPLES.glob("*.py")} - COMMANDS))
def test_example(name, tmp_path):
    def run(*launcher, options=()):
        return python(*launcher, EXAMPLES / f"{name}.py", *options, cwd=tmp_path)

    run.folder = tmp_path
    globals()[name](run)
