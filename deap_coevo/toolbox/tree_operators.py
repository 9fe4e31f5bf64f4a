"""Mitchell's tree operators for `PrimitiveTree`s. Unlike DEAP's, they can reach the root."""

import random
from typing import Any

from deap import gp


def cxSubtree(ind1: Any, ind2: Any) -> tuple[Any, Any]:
    """Swap two subtrees of one type, whose roots are drawn uniformly among all nodes."""
    types = {node.ret for node in ind2}
    first = [index for index, node in enumerate(ind1) if node.ret in types]
    if first:
        cut1 = random.choice(first)
        cut2 = random.choice(
            [index for index, node in enumerate(ind2) if node.ret == ind1[cut1].ret]
        )
        span1, span2 = ind1.searchSubtree(cut1), ind2.searchSubtree(cut2)
        ind1[span1], ind2[span2] = ind2[span2], ind1[span1]
    return ind1, ind2


def mutNode(individual: Any, pset: gp.PrimitiveSetTyped) -> tuple[Any]:
    """Turn any one function into another with the same arguments, or a terminal into any."""
    index = random.randrange(len(individual))
    old = individual[index]
    if old.arity:
        options = [
            new for new in pset.primitives[old.ret] if new.args == old.args and new.name != old.name
        ]
    else:
        options = pset.terminals[old.ret]
    if options:
        new = random.choice(options)
        individual[index] = new() if isinstance(new, type) else new
    return (individual,)
