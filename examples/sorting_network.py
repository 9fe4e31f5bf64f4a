"""Find a small network that sorts 16 inputs. Hillis found 61 comparators, and 60 is the record.

    python [-m scoop] examples/sorting_network.py [--runs 20] [--comparators 62]

Each network starts with the 32 comparators of a hypercube, and evolves the rest in mirrored pairs.
"""

import argparse
import ast
from collections import Counter
from pathlib import Path
from typing import Any

from deap_coevo import Run, methods, problems, sorting, sweep
from deap_coevo.experiments.verdicts import verdict


def search(seed: int, comparators: int) -> dict[str, Any]:
    problem = problems.SortingNetworks(comparators=comparators, mirrored=True)
    return verdict(Run(problem, methods.recommended(), seed), generations=1000)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--comparators", type=int, default=62, help="at most")
    parser.add_argument("--workers", type=int, help="default: all cores")
    parser.add_argument("--out", type=Path, default=Path("results/sorting-network"))
    options = parser.parse_args()

    grid, seeds = {"comparators": [options.comparators]}, range(1, 1 + options.runs)
    rows = sweep(search, grid, seeds, options.out, workers=options.workers).rows
    networks = [ast.literal_eval(row["champion"]) for row in rows]
    verified = sorted((each for each in networks if sorting.sorts(each, 16)), key=len)
    for size, count in Counter(map(len, verified)).items():
        print(f"{count} of {len(rows)} runs sort all 65,536 inputs with {size} comparators.")
    print(f"The smallest: {verified[0]}" if verified else "No run found a network that sorts.")
    print(f"Done. The runs are in {options.out}")
