import json
import shutil

import pytest

from deap_coevo import ca, cli, methods
from tests.support.processes import ROOT, python, started, wait_until


def output_of(capsys, *arguments):
    cli.main([*map(str, arguments)])
    return capsys.readouterr().out


def test_rule_describes_and_draws(capsys, tmp_path):
    octets = [f"{byte:08b}" for byte in bytes.fromhex(ca.PUBLISHED["gkl"].hex)]
    output = output_of(capsys, "rule", *octets, "--ics", 20_000, "--draw", tmp_path / "gkl.svg")
    fields = dict(line.split(maxsplit=1) for line in output.splitlines())
    assert fields["name"].startswith("gkl, from")
    assert fields["strategy"] == "particle"
    assert "95% interval" in fields["accuracy"]
    assert float(fields["accuracy"].split()[0]) == pytest.approx(0.816, abs=0.01)
    assert "<svg" in (tmp_path / "gkl.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rule", "005f005g"], "stray 'g' at character 8"),
        (["rule", "gkl", "--cells", "150"], "even lattice"),
        (["run", "tsp"], "unknown problem 'tsp'"),
        (["ideal-trainer", "--gap", "80"], "gap must be a probability"),
    ],
)
def test_bad_input_ends_in_one_line(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        cli.main(arguments)


@pytest.mark.parametrize("method", methods.NAMES)
@pytest.mark.parametrize("problem", ["induction", "sorting"])
def test_run_takes_any_problem_with_any_method(problem, method, capsys, tmp_path):
    command = ("run", problem, method, "--shape", 3, 4, "--generations")
    output_of(capsys, *command, 2, "--checkpoint", tmp_path / "run")
    resumed = output_of(capsys, *command, 4, "--checkpoint", tmp_path / "run")
    assert resumed.split()[:2] == ["generations", "4"]
    assert resumed == output_of(capsys, *command, 4)


def test_run_describes_a_rule(capsys):
    assert "strategy " in output_of(capsys, "run", "CA", "recommended", "--generations", 2)


def test_the_ideal_trainer_resumes_inside_a_run(tmp_path, capsys):
    def result(folder):
        return json.loads((folder / "runs/ideal-trainer-1.json").read_text())["result"] | {
            "seconds": 0
        }

    options = ("--size", 30, "--generations", 400)
    command = (ROOT / "examples/ideal_trainer.py", *options, "--out", tmp_path / "killed")
    with started(*command) as process:
        wait_until((tmp_path / "killed/work/ideal-trainer-1.npz").exists, process)
    assert not list(tmp_path.glob("killed/runs/*"))
    assert "Done." in python(*command)
    assert "Median" in output_of(capsys, "ideal-trainer", *options, "--out", tmp_path / "whole")
    assert result(tmp_path / "killed") == result(tmp_path / "whole")
    assert {sum(counts) for counts in result(tmp_path / "whole")["history"]["ics"]} == {30}
    assert (tmp_path / "killed/densities-1.png").exists()


def test_trainer_results_of_format_1_still_open(tmp_path, capsys):
    stored = ROOT / "tests/fixtures/format1/ideal-trainer"
    shutil.copytree(stored / "runs", tmp_path / "runs")
    output_of(capsys, "ideal-trainer", "--size", 10, "--generations", 3, "--out", tmp_path)
    assert (tmp_path / "runs.csv").read_text() == (stored / "runs.csv").read_text()


def test_published_rules_prints_both_tables_and_draws(tmp_path):
    output = python(ROOT / "examples/published_rules.py", "--ics", 1000, "--out", tmp_path)
    cells = [line.split() for line in output.splitlines()[1:16]]
    assert all(
        float(ours) == pytest.approx(float(paper), abs=0.06) for _, _, paper, ours, *_ in cells
    )
    assert "coevolution1  00000001 00010100 00110000 11010111" in output
    assert len(list(tmp_path.glob("*.png"))) == 3
