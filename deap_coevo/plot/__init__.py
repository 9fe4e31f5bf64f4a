"""Figures. Each function draws data on an `Axes`, or on a new one, and returns it."""

from .automata import accuracy_by_density, density_history, spacetime
from .success import success_rates

__all__ = ["accuracy_by_density", "density_history", "spacetime", "success_rates"]
