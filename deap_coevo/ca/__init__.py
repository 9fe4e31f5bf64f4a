"""One-dimensional binary cellular automata, and the density-classification task."""

from .ics import exact_density_ics, unbiased_ics, uniform_density_ics, virulence
from .labels import Strategy, in_particle_band, strategies, strategy
from .performance import accuracy, accuracy_by_density, best_rule
from .published import PUBLISHED
from .rules import from_wolfram, parse_rule, to_hex, to_wolfram
from .simulation import classify, spacetime
from .symmetry import free_bits, symmetric_rules

__all__ = [
    "PUBLISHED",
    "Strategy",
    "accuracy",
    "accuracy_by_density",
    "best_rule",
    "classify",
    "exact_density_ics",
    "free_bits",
    "from_wolfram",
    "in_particle_band",
    "parse_rule",
    "spacetime",
    "strategies",
    "strategy",
    "symmetric_rules",
    "to_hex",
    "to_wolfram",
    "unbiased_ics",
    "uniform_density_ics",
    "virulence",
]
