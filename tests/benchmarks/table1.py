"""Time Table 1 against another checkout: python -m tests.benchmarks.table1 PATH

Each checkout has a process of its own, and the two take turns at the same seeded runs, from the
first generation to the verdict. A cell's seconds are those of its mean run, times the number of
runs in the paper. Compilation is left out.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from deap_coevo import methods

PAPER_RUNS = {"induction": [50] * 6, "ca": [30, 20, 30, 20, 20, 30]}
SERVER = """
import importlib, json, sys, time
from deap_coevo import presets

# In every version, Table 1 lies beside its presets.
run = importlib.import_module(presets.__package__ + ".table1")._trial

for line in sys.stdin:
    task, method, seed, generations = json.loads(line)
    run(task, method, 2, seed, None)
    start = time.process_time()
    row = run(task, method, generations or presets.GENERATIONS[task], seed, None)
    print(json.dumps([time.process_time() - start, row]), flush=True)
"""


def server(checkout):
    """Start a process that imports the package from a checkout, and from nowhere else."""
    if not (checkout / "deap_coevo").is_dir():
        sys.exit(f"{checkout} has no folder deap_coevo; give the top folder of a checkout")
    return subprocess.Popen(
        [sys.executable, "-c", SERVER],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve()), "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def timed(process, *job):
    """Return the core-seconds of one run, and its row of the table."""
    print(json.dumps(job), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit(f"the run {job} failed"))


def show(name, theirs, ours, same):
    figures = f"{theirs:,.0f} s | {ours:,.0f} s | {theirs / ours:.2f}x"
    print(f"| {name} | {figures} | {'yes' if same else 'NO'} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the top folder of the other checkout")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="one run for each")
    parser.add_argument("--tasks", nargs="+", choices=PAPER_RUNS, default=list(PAPER_RUNS))
    parser.add_argument("--generations", type=int, help="by default, as many as in the paper")
    options, cells = parser.parse_args(), []
    with ExitStack() as stack:
        both = [
            stack.enter_context(server(each)) for each in (options.other, Path(__file__).parents[2])
        ]
        print("| Cell | Other | This | Speed-up | Same rows |\n| --- | --- | --- | --- | --- |")
        for task in options.tasks:
            for method, runs in zip(methods.MITCHELL_NAMES, PAPER_RUNS[task], strict=True):
                theirs, ours, same, weight = 0, 0, True, runs / len(options.seeds)
                for seed in options.seeds:
                    old, new = (
                        timed(each, task, method, seed, options.generations) for each in both
                    )
                    theirs, ours = theirs + weight * old[0], ours + weight * new[0]
                    same &= old[1] == new[1]
                cells.append((theirs, ours, same))
                show(f"{task}, {method}", theirs, ours, same)
    theirs, ours, same = zip(*cells, strict=True)
    show("All", sum(theirs), sum(ours), all(same))


if __name__ == "__main__":
    main()
