import csv
import os
import shutil
import signal

import pytest
from deap import gp

from deap_coevo import ca, cli, problems, trees
from deap_coevo.experiments import table1
from tests.support.processes import ROOT, SCOOP, python, started, wait_until

SCRIPT = ROOT / "examples/table1.py"
SMALL = (
    "--runs",
    "2",
    "--generations",
    "12",
    "--methods",
    "spatial-coevolution",
    "nonspatial-sharing",
)


def rows(folder):
    with (folder / "runs.csv").open() as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def finished(folder):
    return {path.name: path.read_bytes() for path in folder.glob("runs/*.json")}


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    cli.main(["table1", *SMALL, "--workers", "1", "--out", str(folder)])
    return folder


def test_the_csv_holds_champions_that_earn_their_scores(serial):
    problem, table = problems.FunctionInduction(), rows(serial)
    assert [(row["task"], row["seed"], row["success"]) for row in table] == [
        (task, seed, "False") for task in ("induction", "ca") for seed in "1212"
    ]
    for row in table[:4]:
        forest = trees.Forest(
            [gp.PrimitiveTree.from_string(row["champion"], problem.pset)], problem.pset
        )
        assert problem.score(forest, None)[0] == float(row["score"])
    for row in table[4:]:
        assert len(row["champion"]) == 34
        assert ca.accuracy(row["champion"], 20_000, seed=0).rate == pytest.approx(
            float(row["score"]), abs=0.02
        )
    assert (serial / "table1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("launcher", [(), SCOOP], ids=["pool", "scoop"])
def test_workers_and_a_kill_change_nothing(serial, launcher, tmp_path):
    command = (*launcher, SCRIPT, *SMALL, "--workers", "2", "--out", tmp_path)
    with started(*command) as process:
        wait_until(lambda: finished(tmp_path), process)
    survivors = finished(tmp_path)
    assert len(survivors) < 8
    output = python(*command)
    assert "Done." in output
    assert "Traceback" not in output
    assert finished(tmp_path).items() >= survivors.items()
    assert rows(tmp_path) == rows(serial)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_pool_worker_outlives_the_command(ending, tmp_path):
    with started(
        SCRIPT, "--task", "ca", "--generations", "10000000", "--workers", "2", "--out", tmp_path
    ) as process:
        wait_until(lambda: len(list(tmp_path.glob("work/ca-*.lock"))) == 2, process)
        os.kill(process.pid, ending)
        output, _ = process.communicate(timeout=60)  # Ends only once every worker has let go of it.
    assert ending == signal.SIGKILL or "run the same command again" in output
    assert finished(tmp_path) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "spacial"], "unknown method 'spacial'; choose from spatial-coevolution, "),
        (["--task", "sorting"], "choose from induction, ca"),
        (["--runs", "0"], "runs must be at least 1"),
        (["--workers", "0"], "workers must be at least 1"),
        (["--seed", "2"], "first_seed was 1 and is now 2"),
        (["--generations", "13"], "was 12 and is now 13"),
    ],
)
def test_bad_requests_are_refused_and_lose_nothing(serial, arguments, message):
    before = finished(serial), rows(serial)
    with pytest.raises(SystemExit, match=message):
        cli.main(["table1", *SMALL, "--out", str(serial), *arguments])
    assert (finished(serial), rows(serial)) == before


def test_under_scoop_an_error_is_a_line_and_not_a_traceback(tmp_path):
    output = python(*SCOOP, SCRIPT, "--methods", "spacial", "--out", tmp_path)
    assert "error: unknown method 'spacial'" in output
    assert "Traceback" not in output


def test_a_failed_run_is_shown_and_left_out(tmp_path, monkeypatch, capsys):
    real = table1.verdict
    monkeypatch.setattr(
        table1, "verdict", lambda run, limit: 1 / (run.seed - 1) and real(run, limit)
    )
    with pytest.raises(SystemExit, match="1 of the runs failed"):
        cli.main(
            ["table1", *SMALL[:-1], "--task", "Induction", "--workers", "1", "--out", str(tmp_path)]
        )
    output = capsys.readouterr()
    assert " 0/1 " in output.out
    assert "ZeroDivisionError" in output.err
    assert [row["seed"] for row in rows(tmp_path)] == ["2"]


def test_the_recommended_method_has_a_row_without_a_papers_figure(tmp_path, capsys):
    cli.main(["table1", *SMALL[:5], "Recommended", "--workers", "1", "--out", str(tmp_path)])
    assert capsys.readouterr().out.splitlines()[1].split()[:3] == [
        "induction",
        "recommended",
        "0/2",
    ]
    assert [row["evaluations"] for row in rows(tmp_path)] == 2 * ["216000"] + 2 * ["36000"]


def test_results_of_format_1_still_open(tmp_path, capsys):
    stored = ROOT / "tests/fixtures/format1/table1"
    shutil.copytree(stored / "runs", tmp_path / "runs")
    cli.main(["table1", *SMALL, "--runs", "1", "--out", str(tmp_path)])
    assert finished(tmp_path) == finished(stored)
    assert rows(tmp_path) == rows(stored)
