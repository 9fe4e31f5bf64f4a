"""Every method by the name that commands and `eaCoevolution` take."""

from collections.abc import Callable

from ...core import checks
from ...core.method import Method
from ...core.topology import Shape, Topology, as_topology
from . import ours, papers, standard

Maker = Callable[[Topology, int], Method]

_MITCHELL: dict[str, Maker] = {
    "spatial-coevolution": lambda space, _: papers.spatial_coevolution(space),
    "nonspatial-coevolution": lambda space, _: papers.nonspatial_coevolution(space.size),
    "spatial-evolution": lambda space, _: papers.spatial_evolution(space),
    "nonspatial-evolution": lambda space, _: papers.nonspatial_evolution(space.size),
    "spatial-sharing": papers.spatial_sharing,
    "nonspatial-sharing": lambda space, cases: papers.nonspatial_sharing(space.size, cases),
}
_TWO_SIDED: dict[str, Maker] = _MITCHELL | {
    "ideal-trainer": lambda space, _: papers.ideal_trainer(space.size),
    "shared-sampling": lambda space, _: standard.shared_sampling(space.size),
    "opponent-archive": lambda space, _: standard.opponent_archive(space.size),
    "reduced-virulence": lambda space, _: standard.reduced_virulence(space.size),
    "spatial-reduced-virulence": lambda space, _: standard.spatial_reduced_virulence(space),
    "pareto": lambda space, _: standard.pareto(space.size),
    "lexicase": lambda space, cases: standard.lexicase(space.size, cases),
    "epsilon-lexicase": lambda space, cases: standard.epsilon_lexicase(space.size, cases),
    "spatial-lexicase": standard.spatial_lexicase,
    "boosting": lambda space, _: standard.boosting(space.size),
    "recommended": lambda space, _: ours.recommended(space),
}
_SELF_PLAY: dict[str, Maker] = {
    "self-play": lambda space, _: standard.self_play(space.size),
    "spatial-self-play": lambda space, _: standard.spatial_self_play(space),
}
_BY_NAME = _TWO_SIDED | _SELF_PLAY
MITCHELL_NAMES, NAMES, SELF_PLAY_NAMES = tuple(_MITCHELL), tuple(_TWO_SIDED), tuple(_SELF_PLAY)


def named(name: str, shape: Shape | Topology = (20, 20), shared_cases: int = 100) -> Method:
    """Return one of `NAMES` or `SELF_PLAY_NAMES`, with as many hosts as `shape` has sites.

    Sharing and lexicase get `shared_cases` cases. All else is the method's default.
    """
    return _BY_NAME[checks.choice("method", name, _BY_NAME)](as_topology(shape), shared_cases)


def is_spatial(name: str) -> bool:
    """Return whether a method's hosts live on a grid."""
    return checks.choice("method", name, _BY_NAME).startswith(("spatial", "recommended"))
