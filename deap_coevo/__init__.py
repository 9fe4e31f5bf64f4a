"""Coevolution for DEAP."""
