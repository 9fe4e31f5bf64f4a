"""Reproduce Table 1 of Mitchell (2006): six methods on two tasks.

python examples/table1.py --help
"""

import sys

from deap_coevo import cli

if __name__ == "__main__":
    cli.main(["table1", *sys.argv[1:]])
