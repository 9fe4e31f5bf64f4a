"""The one place where games are played. It owns the workers, the cache, budgets and failures."""

from .dispatch import OverBudget
from .ledger import Habits, Ledger
from .referee import Limits, Referee, Waiting
from .rounds import Match, OpenRound

__all__ = ["Habits", "Ledger", "Limits", "Match", "OpenRound", "OverBudget", "Referee", "Waiting"]
