"""Print the seconds that four generations take when a game costs 1 ms of CPU."""

import time

import scoop
from scoop import futures

import deap_coevo as coevo
from tests.support import toys


def slow(host, parasite):
    end = time.thread_time() + 0.001
    while time.thread_time() < end:
        pass
    return host[parasite[0]]


if __name__ == "__main__":
    htoolbox, ptoolbox = toys.toolboxes()
    htoolbox.register("evaluate", slow)
    if scoop.IS_RUNNING:
        htoolbox.register("map", futures.map)
    grids = toys.grids(htoolbox, ptoolbox, (20, 20))
    start = time.perf_counter()
    coevo.eaCoevolution(*grids, htoolbox, ptoolbox, 0.4, 0.2, ngen=3, verbose=False)
    print(time.perf_counter() - start)
