"""What all figures share: colors, a place to draw, and a way to a file."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..engine.files import atomic_write

# Okabe and Ito's palette, which color-blind readers can tell apart.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot  # Only here, since it looks for a display.

        _, ax = pyplot.subplots(layout="constrained")
    return ax


def literal(text: object) -> str:
    """Keep matplotlib from reading users' text as mathematics."""
    return str(text).replace("$", r"\$")


@contextlib.contextmanager
def figure_file(path: Path, rows: int, columns: int, inches: tuple[float, float]) -> Iterator[Any]:
    """Give a flat array of axes, and save their figure afterwards in the format of the suffix."""
    figure = Figure(figsize=inches, layout="constrained")
    yield figure.subplots(rows, columns, squeeze=False).ravel()
    with atomic_write(path) as file:
        figure.savefig(file, format=path.suffix.removeprefix(".") or "png", dpi=110)
