"""Ready-made methods, each a composition of parts.

A `shape` is that of a torus with nine-site neighborhoods, any `Topology`, or a networkx
graph. A `size` is one number for all populations, a list with one for each, or a dict by name.
"""

# A method whose parts no other uses imports them when it is made, so that scripts start quickly.
from .games import double_oracle
from .many import cooperative, multispecies, spatial_multispecies
from .minimax import minimax
from .names import MITCHELL_NAMES, NAMES, SELF_PLAY_NAMES, is_spatial, named
from .ours import recommended
from .papers import (
    ideal_trainer,
    nonspatial_coevolution,
    nonspatial_evolution,
    nonspatial_sharing,
    spatial_coevolution,
    spatial_evolution,
    spatial_sharing,
)
from .standard import (
    boosting,
    epsilon_lexicase,
    lexicase,
    opponent_archive,
    pareto,
    reduced_virulence,
    self_play,
    shared_sampling,
    spatial_lexicase,
    spatial_reduced_virulence,
    spatial_self_play,
    with_archive,
)

__all__ = [
    "MITCHELL_NAMES",
    "NAMES",
    "SELF_PLAY_NAMES",
    "boosting",
    "cooperative",
    "double_oracle",
    "epsilon_lexicase",
    "ideal_trainer",
    "is_spatial",
    "lexicase",
    "minimax",
    "multispecies",
    "named",
    "nonspatial_coevolution",
    "nonspatial_evolution",
    "nonspatial_sharing",
    "opponent_archive",
    "pareto",
    "recommended",
    "reduced_virulence",
    "self_play",
    "shared_sampling",
    "spatial_coevolution",
    "spatial_evolution",
    "spatial_lexicase",
    "spatial_multispecies",
    "spatial_reduced_virulence",
    "spatial_self_play",
    "spatial_sharing",
    "with_archive",
]
