import copy
import pickle

import numpy as np
import pytest

from deap_coevo import Grid, von_neumann


@pytest.fixture
def grid():
    return Grid(range(12), shape=(3, 4))


def test_it_is_a_list_whose_coordinates_wrap(grid):
    assert grid == list(range(12))
    assert (grid[-1, 4], grid[np.int64(4), -1], grid[-1], grid[1:3]) == (8, 7, 11, [1, 2])
    grid[3, 5] = "here"
    assert grid[1] == "here"
    with pytest.raises(IndexError):
        grid[12]


def test_neighbors_start_with_the_sites_own(grid):
    assert grid.neighbors(5) == grid.neighbors((1, 1)) == [5, 0, 1, 2, 4, 6, 8, 9, 10]
    assert Grid(grid, von_neumann((3, 4))).neighbors(0) == [0, 8, 3, 1, 4]


@pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, Grid.copy, lambda grid: pickle.loads(pickle.dumps(grid))],
)
def test_copies_keep_the_topology(duplicate):
    twin = duplicate(Grid(range(12), von_neumann((3, 4))))
    assert (twin, twin.shape, len(twin.neighbors(0))) == (list(range(12)), (3, 4), 5)


@pytest.mark.parametrize(
    "statement",
    [
        "g.append(1)",
        "g.extend([1])",
        "g.pop()",
        "g.clear()",
        "del g[0]",
        "g += [1]",
        "g *= 2",
        "g[:] = [1]",
    ],
)
def test_its_length_is_fixed(grid, statement):
    with pytest.raises(TypeError, match="always holds 12"):
        exec(statement, {"g": grid})
    assert grid == list(range(12))


def test_the_population_must_fill_the_shape():
    with pytest.raises(ValueError, match=r"^shape \(20, 20\) needs 400 individuals, got 399$"):
        Grid(range(399), shape=(20, 20))
