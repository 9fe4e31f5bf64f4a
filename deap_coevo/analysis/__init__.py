"""Measurements of a run, as data. Fitness is relative, so it cannot show progress by itself.

A measurement over time is a dict of columns, which `pandas.DataFrame` takes as it is.
"""

from .automata import block_probability, census, deceptive_blocks, is_deceptive
from .measures import Ciao, ciao, diversity, gradient, progress, score_maps, success_curve
from .recorder import Frame, Recorder, Recording, load

__all__ = [
    "Ciao",
    "Frame",
    "Recorder",
    "Recording",
    "block_probability",
    "census",
    "ciao",
    "deceptive_blocks",
    "diversity",
    "gradient",
    "is_deceptive",
    "load",
    "progress",
    "score_maps",
    "success_curve",
]
