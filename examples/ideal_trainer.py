"""Evolve density-classifying rules with Juillé and Pollack's (1998) ideal trainer.

python examples/ideal_trainer.py --help
"""

import sys

from deap_coevo import cli

if __name__ == "__main__":
    cli.main(["ideal-trainer", *sys.argv[1:]])
