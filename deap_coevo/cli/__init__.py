"""The `deap-coevo` command."""

from .main import main

__all__ = ["main"]
