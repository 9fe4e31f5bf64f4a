"""Runs one function on many tasks: here, on a local pool, or on the workers that a user brings."""

from .choice import Map, Where, worker_count
from .failures import Failure, plain_interrupts
from .launcher import stop_scoop_heartbeat, under_scoop
from .scheduling import ATTEMPTS, Workers

__all__ = [
    "ATTEMPTS",
    "Failure",
    "Map",
    "Where",
    "Workers",
    "plain_interrupts",
    "stop_scoop_heartbeat",
    "under_scoop",
    "worker_count",
]
