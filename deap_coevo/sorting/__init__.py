"""Sorting networks of up to 16 wires, verified exactly."""

from .networks import failures, hypercube, pruned, sorts

__all__ = ["failures", "hypercube", "pruned", "sorts"]
