"""Values laid out on the grid."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .canvas import axes_or_new, color_bar


def grid_map(values: ArrayLike, ax: Axes | None = None, *, label: str = "score") -> Axes:
    """Draw a value for each site, such as one of `analysis.score_maps`. A ring is one row."""
    sites = np.atleast_2d(np.asarray(values, float))
    if sites.ndim != 2:
        raise ValueError(f"a map needs a grid of one or two sides, got shape {sites.shape}")
    ax = axes_or_new(ax)
    image = ax.imshow(sites, aspect="equal" if len(sites) > 1 else "auto", interpolation="nearest")
    color_bar(ax, image, label)
    ax.set(xlabel="column", ylabel="row")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True))
    return ax


def animation(
    maps: ArrayLike, generations: Sequence[int], ax: Axes | None = None, *, label: str = "score"
) -> FuncAnimation:
    """Animate `analysis.score_maps` on one color scale. Keep the result, and `save` it as a GIF."""
    frames = np.ma.masked_invalid(np.asarray(maps, float))
    if len(frames) != len(generations):
        raise ValueError(f"{len(frames)} maps need as many generations, got {len(generations)}")
    axes = grid_map(frames[0], ax, label=label)
    image = axes.images[-1]
    image.set_clim(frames.min(), frames.max())

    def show(index: int) -> tuple[Any, ...]:
        image.set_data(np.ma.atleast_2d(frames[index]))
        return image, axes.set_title(f"generation {generations[index]}")

    figure: Any = axes.figure
    return FuncAnimation(figure, show, len(frames), interval=150)
