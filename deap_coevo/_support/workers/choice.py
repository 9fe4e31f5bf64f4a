"""Turns what a user gives as `workers` into a backend."""

import os
import sys
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import checks
from .launcher import in_scoop_script
from .packing import is_pool, owner, unwrapped

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .backend import Backend

Map = Callable[..., Iterable[Any]]
Where: TypeAlias = "int | str | Executor | Map | None"


def worker_count(workers: int | str | None) -> int:
    """Check a number of workers. None, -1 and "all" mean every core that this process may use."""
    if not _means_all(workers):
        if isinstance(workers, str):
            raise ValueError(f'workers must be a number or "all", got {workers!r}')
        return checks.whole("workers", workers, 1, 4096)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def choose(workers: Any, timed: bool) -> "Backend | None":
    """Return the backend for `workers`, or None if tasks are to run in this process."""
    if not timed and (unwrapped(workers) is map or (type(workers) is int and workers == 1)):
        return None
    # These load `multiprocessing`, which a serial run can do without.
    from .backend import Backend
    from .borrowed import OnExecutor, OnMap, borrow
    from .local import LocalPool
    from .on_scoop import OnScoop

    if isinstance(workers, Backend):
        return workers
    here = LocalPool(1) if timed else None
    pool = workers if is_pool(workers) else owner(workers)
    if is_pool(pool):  # Behind a map, it takes tasks one by one, whatever the map's chunk size.
        return borrow(pool, worker_count(None))
    if unwrapped(workers) is map:
        return here
    if str(getattr(unwrapped(workers), "__module__", "")).startswith("scoop."):
        return OnScoop() if in_scoop_script() else here
    if callable(workers):
        return OnMap(workers, worker_count(None))
    if hasattr(workers, "submit"):
        return OnExecutor(workers, worker_count(None))
    if _means_all(workers) and in_scoop_script():
        return OnScoop()
    count = worker_count(workers)
    return here if count == 1 else LocalPool(count)


def _means_all(workers: object) -> bool:
    if isinstance(workers, str):
        return workers.strip().lower() == "all"
    return workers is None or (isinstance(workers, Integral) and int(workers) == -1)
