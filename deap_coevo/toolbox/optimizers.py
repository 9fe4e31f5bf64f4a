"""A toolbox's `generate` and `update`, such as those of DEAP's `cma.Strategy`."""

from typing import Any

from numpy.random import Generator

from .._support.arrays import ByteArray
from .._support.seeding import seeded_globals
from .._support.workers.packing import owner
from ..storage import pickling
from .deep_copies import deep_copy
from .individuals import Individuals, as_array, forget_fitness


class ToolboxOptimizer:
    """Steps the user's own strategy object from a stored state, so that a run can resume."""

    def __init__(self, name: str, toolbox: Any) -> None:
        self._toolbox, self._strategy = toolbox, owner(toolbox.update)
        if not hasattr(self._strategy, "__dict__"):
            raise TypeError(
                f"{name}.update must be a method of the object that holds the optimizer's state, "
                f"as in {name}.register('update', strategy.update)"
            )
        self._start = self._state()

    def __call__(
        self, state: ByteArray | None, evaluated: list[Any], rng: Generator
    ) -> tuple[Individuals, ByteArray]:
        vars(self._strategy).update(pickling.loads(self._start if state is None else state))
        with seeded_globals(rng):
            if evaluated:
                self._toolbox.update(evaluated)
            individuals = [deep_copy(each) for each in self._toolbox.generate()]
        return as_array(forget_fitness(individuals)), self._state()

    def sample(self) -> Any:
        """Return one individual, and leave the strategy as it started."""
        with seeded_globals(0):
            individual = self._toolbox.generate()[0]
        vars(self._strategy).update(pickling.loads(self._start))
        return individual

    def _state(self) -> ByteArray:
        return pickling.dumps(vars(self._strategy))
