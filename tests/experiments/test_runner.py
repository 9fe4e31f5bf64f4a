import json

import pytest

from deap_coevo.experiments import runner
from deap_coevo.experiments.runner import Trial, claim, run_trials


def run(folder, work, seeds=range(3), settings=None, experiment=None):
    trials = [Trial("cell", seed, settings or {"rate": 1}, work, generations=1) for seed in seeds]
    with claim(folder) as store:
        return run_trials(store, experiment or {"name": "toy"}, trials, 1)


def square(seed, checkpoint):
    return {"square": seed**2}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("runs/*")}


def test_each_run_is_saved_with_its_provenance(tmp_path):
    run(tmp_path, square)
    record = json.loads((tmp_path / "runs/cell-2.json").read_text())
    assert (record["format"], record["seed"], record["settings"]) == (2, 2, {"rate": 1})
    assert record["result"]["square"] == 4
    assert record["versions"].keys() >= {"deap_coevo", "deap", "numpy", "numba", "python"}


def test_more_runs_add_only_the_new_ones(tmp_path):
    run(tmp_path, square)
    results = run(tmp_path, lambda seed, checkpoint: {"square": "new"}, range(5))
    assert [record["result"]["square"] for record in results.records] == [0, 1, 4, "new", "new"]
    assert len(run(tmp_path, square, range(2)).records) == 2


def test_a_failed_run_is_reported_not_counted_and_retried(tmp_path):
    results = run(tmp_path, lambda seed, checkpoint: {"inverse": 1 / seed})
    assert [record["seed"] for record in results.records] == [1, 2]
    assert list(results.failures) == ["cell-0"]
    assert "in <lambda>" in results.failures["cell-0"]
    assert len(run(tmp_path, square).records) == 3


def test_an_interrupted_run_is_not_recorded(tmp_path):
    def interrupted_in_a_kernel(seed, checkpoint):
        raise SystemError from KeyboardInterrupt()

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, interrupted_in_a_kernel)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"rate": 2}}, "rate was 1 and is now 2"),
        ({"experiment": {"name": "other"}}, "name was toy"),
    ],
)
def test_a_folder_with_other_settings_is_refused_untouched(tmp_path, change, message):
    run(tmp_path, square)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        run(tmp_path, square, range(9), **change)
    assert contents(tmp_path) == before


def test_someone_elses_csv_is_not_overwritten(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"runs\.csv"):
        run(tmp_path, square)
    assert (tmp_path / "runs.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 1, "ce', "damaged"), ("[]", "damaged"), ('{"format": 99}', "format version 99")],
)
def test_an_unreadable_result_is_named(tmp_path, text, message):
    run(tmp_path, square)
    (tmp_path / "runs/cell-1.json").write_text(text)
    with pytest.raises(ValueError, match=rf"cell-1\.json .*{message}"):
        run(tmp_path, square)


def test_two_commands_cannot_share_a_folder(tmp_path):
    with claim(tmp_path), pytest.raises(ValueError, match="another command is using"):
        run(tmp_path, square)


def test_a_folder_with_another_experiments_checkpoint_is_refused(tmp_path):
    run(tmp_path, lambda seed, checkpoint: checkpoint.touch() or 1 / 0)
    with pytest.raises(ValueError, match="name was toy"):
        run(tmp_path, square, experiment={"name": "other"})
    assert len(run(tmp_path, square).records) == 3


def test_a_trial_in_progress_keeps_no_file_that_a_killed_worker_would_leave(tmp_path, monkeypatch):
    def work(seed, checkpoint):
        if not checkpoint.exists():
            assert not list(scratch.iterdir())
            checkpoint.write_bytes(b"half way")
            return None
        assert checkpoint.read_bytes() == b"half way"
        runner.release(checkpoint)
        return {"left": len(list(scratch.iterdir()))}

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    trial = Trial("cell", 1, {}, work, generations=1)
    with runner.claim(tmp_path / "out") as store:
        done = runner.run_trials(store, {}, [trial], lambda call, items: map(call, items))
    assert [record["result"]["left"] for record in done.records] == [0]
