import io

import numpy as np
import pytest
from deap import gp
from matplotlib.figure import Figure
from PIL import Image

from deap_coevo import analysis, plot, problems
from deap_coevo.experiments.summaries import Summary
from tests.analysis.games import Race, record

ONLY_X = gp.PrimitiveTree.from_string("mul(x, 1.0)", problems.FunctionInduction().pset)


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.savefig(io.BytesIO())
    assert not axes.axison or (axes.get_xlabel() and axes.get_ylabel())


@pytest.mark.parametrize(
    ("name", "column"),
    [("progress", "best_score"), ("diversity", "host_genotypes"), ("gradient", "disengaged")],
)
def test_a_series_is_drawn_against_its_generations(name, column, ax):
    series = getattr(analysis, name)(record(Race(), 5, every=2))
    assert getattr(plot, name)(series, ax) is ax
    assert ax.lines[0].get_xydata().T.tolist() == [[0, 2, 4], series[column].tolist()]


def test_ciao_has_hosts_upward_and_survives_infinite_losses(ax):
    plot.ciao(analysis.Ciao(np.array([0, 5]), np.array([[1, 2], [3, np.inf]])), ax)
    assert ax.collections[0].get_array().tolist() == [[1, 2], [3, None]]
    assert ax.get_ylabel().startswith("hosts")


def test_surfaces_put_x_across(ax):
    mesh = plot.surface(ONLY_X, ax).collections[0]
    corners = mesh.get_coordinates()[..., 0]
    assert np.asarray(mesh.get_array()) == pytest.approx((corners[1:, 1:] + corners[:-1, :-1]) / 2)


def test_parasites_are_counted_at_their_cases(ax):
    disks = plot.parasites_on_surface([[0, 25], [0, 25], [5, 5]], ax).collections[-1]
    assert np.asarray(disks.get_offsets()) == pytest.approx(np.array([[-5, 5], [-3, -3]]))
    assert disks.get_sizes().tolist() == [120, 60]


def test_a_formula_is_written_out(ax):
    assert plot.formula(ONLY_X, ax=ax).texts[0].get_text() == "x * 1"


def test_an_animation_has_a_picture_for_each_map(ax, tmp_path):
    maps = analysis.score_maps(record(Race(), 3))
    plot.animation(maps, range(3), ax, label=r"$\oops$").save(tmp_path / "run.gif", writer="pillow")
    with Image.open(tmp_path / "run.gif") as picture:
        assert picture.n_frames == 3
    assert ax.images[0].get_clim() == (0, 2)


def test_success_curves_step_at_each_success(ax):
    curve = analysis.success_curve(
        [{"success": True, "generations": 7}, {"success": False, "generations": 9}]
    )
    (line,) = plot.success_curves({"ours": curve}, ax).lines
    assert line.get_xydata().tolist() == [[0, 0], [7, 0.5], [9, 0.5]]


def test_a_sweep_has_a_line_for_each_other_setting(ax):
    summaries = [
        Summary({"rate": rate, "task": task}, "score", 9, rate, 0, 1)
        for task in "ab"
        for rate in (0.1, 0.5)
    ]
    plot.sweep(summaries, "rate", ax=ax)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0.1, 0.5]] * 2
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["task a", "task b"]


def test_a_wild_host_does_not_take_a_maps_whole_scale():
    scores = np.append(np.linspace(0, 1, 14), [-1e12, -np.inf]).reshape(4, 4)
    assert plot.grid_map(scores, Figure().subplots()).images[0].get_clim() == (0, 1)
    innovation = np.append(np.linspace(0, 0.02, 15), 1).reshape(4, 4)
    assert plot.grid_map(innovation, Figure().subplots()).images[0].get_clim() == (0, 1)
