"""Reproduce Tables 1 and 2, and Figures 1, 2 and 5, of Juillé and Pollack (1998).

python examples/published_rules.py --help
"""

import sys

from deap_coevo import cli

if __name__ == "__main__":
    cli.main(["published-rules", *sys.argv[1:]])
