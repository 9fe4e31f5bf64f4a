"""Success rates beside a paper's."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..experiments.table1 import Cell
from .canvas import COLORS, axes_or_new, literal


def success_rates(cells: Sequence[Cell], ax: Axes | None = None) -> Axes:
    """Draw each cell's rate and 95% interval, ours and the paper's. A star marks a difference."""
    ax = axes_or_new(ax)
    rows = np.arange(len(cells))
    for label, estimates, color, marker, offset in (
        ("paper", [cell.paper for cell in cells], COLORS[1], "s", -0.15),
        ("ours", [cell.ours for cell in cells], COLORS[0], "o", 0.15),
    ):
        rates = np.array([estimate.rate for estimate in estimates])
        errors = np.abs(np.array([estimate.interval() for estimate in estimates]).T - rates)
        ax.errorbar(rates, rows + offset, xerr=errors, fmt=marker, color=color, label=label)
    ax.set_yticks(rows, [literal(cell.method) + " *" * cell.differs for cell in cells])
    ax.set(xlim=(-0.03, 1.03), ylim=(len(cells) - 0.5, -0.5))
    ax.set_xlabel("successful runs, with 95% interval (* differs)")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="x", alpha=0.3)
    ax.legend()
    return ax
