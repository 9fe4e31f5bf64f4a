"""The arrays that hold the nodes of a lineage of forests."""

import threading

import numpy as np


class Store:
    """Nodes that never change, followed by room for more.

    Offspring are written into that room, so a tree that survives is not copied.
    """

    def __init__(self, capacity: int) -> None:
        self.codes, self.values = np.empty(capacity, np.uint16), np.empty(capacity)
        self._used, self._lock = 0, threading.Lock()

    def has_room(self, nodes: int) -> bool:
        """Return whether so many more nodes would fit."""
        return self._used + nodes <= len(self.codes)

    def claim(self, nodes: int) -> int | None:
        """Return where the caller alone may write so many nodes, or None if they do not fit."""
        with self._lock:
            if not self.has_room(nodes):
                return None
            self._used += nodes
            return self._used - nodes
