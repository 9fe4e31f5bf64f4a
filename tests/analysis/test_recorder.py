import json

import numpy as np
import pytest

from deap_coevo import Run, analysis, methods, problems
from tests.analysis.games import Race, record
from tests.engine.test_run import PROBLEMS
from tests.support.processes import ROOT
from tests.support.toys import state

MEASURES = (
    analysis.progress,
    analysis.diversity,
    analysis.gradient,
    analysis.ciao,
    analysis.score_maps,
)


def numbers(recorder):
    return [frame.number for frame in recorder]


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_recording_changes_nothing_and_a_file_gives_the_same_measurements(problem, tmp_path):
    def new():
        return Run(problem(), methods.spatial_coevolution((3, 4)), seed=1)

    expected, run = [state(generation) for generation in new().generations(6)], new()
    recorder = analysis.Recorder(run, every=2)
    for generation in run.generations(6):
        recorder.observe(generation)
        measured = [measure(recorder) for measure in MEASURES]
        assert state(generation) == expected[generation.number]
    assert [state(frame) for frame in recorder] == [expected[number] for number in (0, 2, 4, 5)]
    assert run.measurements.keys() == {"scores", "games"}
    recorder.save(tmp_path / "recording")
    loaded = analysis.Recorder.load(tmp_path / "recording", problem())
    np.testing.assert_equal([measure(loaded) for measure in MEASURES], measured)


def test_memory_is_bounded_by_thinning_evenly():
    frame_bytes = 12 * 8 * 5
    recorder = record(Race(), 100, megabytes=10 * frame_bytes / 1e6)
    assert numbers(recorder) == [*range(0, 100, 16), 99]
    assert numbers(record(Race(), 9, megabytes=1e-9)) == [0, 8]


def test_a_loaded_recorder_goes_on_with_a_resumed_run(tmp_path):
    record(Race(), 6, every=2).save(tmp_path / "recording")
    recorder = analysis.Recorder.load(tmp_path / "recording", Race())
    for generation in Run(Race(), methods.spatial_coevolution((3, 4)), seed=1).generations(10):
        recorder.observe(generation)
    assert numbers(recorder) == [0, 2, 4, 6, 8, 9]
    with pytest.raises(ValueError, match="seed 1, not 2"):
        recorder.observe(next(Run(Race(), methods.spatial_coevolution((3, 4)), seed=2)))


def test_the_wrong_file_or_problem_is_named(tmp_path):
    record(Race(), 1).save(tmp_path / "recording")
    with pytest.raises(ValueError, match="track was None and is now 3"):
        analysis.Recorder.load(tmp_path / "recording", Race(track=3))
    with pytest.raises(ValueError, match=r"not a checkpoint \(it is a recording\)"):
        Run(Race(), methods.spatial_coevolution()).load(tmp_path / "recording")


def test_format_1_still_opens():
    folder = ROOT / "tests/fixtures/format1"
    recorder = analysis.Recorder.load(folder / "recording.npz", problems.FunctionInduction())
    stored = json.loads((folder / "checkpoints.json").read_text())["induction"]
    assert [(frame.number, frame.shape) for frame in recorder] == [(0, (4, 4)), (2, (4, 4))]
    assert [[str(host), *host.fitness.values] for host in recorder[-1].hosts] == stored
