"""The ids by which stored files name our problems, species and parts, and their fields.

An id never changes. When a class or function is renamed, only its key below changes. When a
field is renamed, its entry becomes "new_name=id". A field that is added later ends in "?",
and is stored only if it differs from its default, so that earlier files still match. A field
that starts with "-" is not stored.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

_PACKAGE = __name__.partition(".")[0]
_DENSITY = (
    "cells radius steps cxpb rule_flip rule_start ic_genome ic_flip ic_start ic_fresh "
    "bin_width score_ics"
)
_REGRESSION = "X y pset cxpb mutpb parasite_mutpb tolerance height most_nodes"
# Any trees can go on with or without fitting, and on any number of threads.
_REGRESSION += " -fit_constants parsimony? effort? -threads"
_SORTING = "wires comparators prefix mirrored cases cxpb mutpb flip"

# The Python name, the id, and the fields.
IDS: dict[str, tuple[str, str]] = {
    # Problems.
    "Game": ("game", ""),
    "ToolboxProblem": ("toolbox-problem", ""),
    "CountingOnes": ("counting-ones", "bits rate host_bias parasite_bias"),
    "DensityClassification": ("density-classification", _DENSITY),
    "SymmetricDensityClassification": ("symmetric-density-classification", _DENSITY),
    "FunctionInduction": ("function-induction", _REGRESSION),
    "SymbolicRegression": ("symbolic-regression", _REGRESSION),
    "NumbersGame": ("numbers-game", "game dimensions step bias"),
    "SortingNetworks": ("sorting-networks", _SORTING),
    "SmallSortingNetworks": ("small-sorting-networks", _SORTING),
    # Species.
    "ToolboxSpecies": ("toolbox-species", ""),
    "Bits": ("bits", "n cxpb mutpb indpb"),
    "Integers": ("integers", "n cxpb mutpb indpb low up"),
    "Permutations": ("permutations", "n cxpb mutpb"),
    "Reals": ("reals", "n cxpb mutpb indpb low up"),
    "BiasedBits": ("biased-bits", "length rate bias mutpb"),
    "BitStrings": ("bit-strings", "length flip cxpb start fresh mutpb"),
    "Comparators": ("comparators", "wires length cxpb mutpb"),
    "Densities": ("densities", "cells"),
    "Formulas": (
        "formulas",
        "vocabulary cxpb mutpb height most_nodes table parsimony effort -threads",
    ),
    "LatticePoints": ("lattice-points", "side dimensions mutpb"),
    "Points": ("points", "dimensions step bias mutpb"),
    "Rows": ("rows", "choices mutpb"),
    "SymmetricRules": ("symmetric-rules", "free cxpb mutpb"),
    "Trees": ("trees", "vocabulary cxpb mutpb height most_nodes"),
    "Vocabulary": ("vocabulary", ""),
    # Methods and spaces.
    "Method": ("method", "hosts parasites others -for_names"),
    "Side": ("side", "pairing fitness breeding"),
    "Topology": ("topology", "table shape"),
    "WellMixed": ("well-mixed", "size others"),
    # Pairings.
    "Archived": ("archived", "pairing count capacity"),
    "BestOfRound": ("best-of-round", "generations"),
    "DoubleOracle": ("double-oracle", "count capacity patience"),
    "Neighbors": ("neighbors", "topology"),
    "Peers": ("peers", "neighborhoods"),
    "Sampled": ("sampled", "count repeats"),
    "SharedGames": ("shared-games", "count"),
    "SharedLocalGames": ("shared-local-games", "topology"),
    "SharedSample": ("shared-sample", "count"),
    "WeightedSample": ("weighted-sample", "count"),
    "WorstCases": ("worst-cases", "archive"),
    "all_parasites": ("all-rivals", ""),
    "best_partners": ("best-partners", ""),
    "home_host": ("home-rival", ""),
    "no_games": ("no-games", ""),
    "own_attack": ("own-attack", ""),
    "private_parasites": ("private-rivals", ""),
    "same_games": ("same-games", ""),
    # Fitness functions.
    "ReducedVirulence": ("reduced-virulence", "virulence score"),
    "boosted_weights": ("boosted-weights", ""),
    "defeat_rate": ("defeat-rate", ""),
    "disagreement": ("disagreement", ""),
    "distinctions": ("distinctions", ""),
    "dominance": ("dominance", ""),
    "graded_credit": ("graded-credit", ""),
    "indifferent": ("indifferent", ""),
    "informative_defeats": ("informative-defeats", ""),
    "mean_grade": ("mean-grade", ""),
    "mean_payoff": ("mean-payoff", ""),
    "mixture_payoff": ("mixture-payoff", ""),
    "shared_credit": ("shared-credit", ""),
    "worst_case": ("worst-case", ""),
    # Breeding and selection.
    "AllCases": ("all-cases", ""),
    "Asynchronous": ("asynchronous", "breeding count"),
    "ByDominance": ("by-dominance", "size gap"),
    "Attackers": ("attackers", "size"),
    "ByRank": ("by-rank", "pressure"),
    "DrawOnce": ("draw-once", "size"),
    "Elitist": ("elitist", "breeding count"),
    "Fixed": ("fixed", "size"),
    "GenerateAndUpdate": ("generate-and-update", ""),
    "Lexicase": ("lexicase", "size epsilon"),
    "Lineages": ("lineages", "size"),
    "Local": ("local", "neighborhoods selector"),
    "LocalLexicase": ("local-lexicase", "epsilon"),
    "LocalWithImmigrants": ("local-with-immigrants", "neighborhoods selector rate"),
    "Probation": ("probation", "size"),
    "Redraw": ("redraw", "size"),
    "Responses": ("responses", "size recalled"),
    "SteadyState": ("steady-state", "breeding count"),
    "Truncation": ("truncation", "size gap parents"),
}


def id_of(named: Any) -> str | None:
    """Return the id of a class or function of ours, and None for anything else."""
    is_ours = str(getattr(named, "__module__", "")).partition(".")[0] == _PACKAGE
    return IDS[named.__name__][0] if is_ours and named.__name__ in IDS else None


def settings_of(thing: Any) -> dict[str, Any]:
    """Return what a dataclass, or an object with `describe_settings`, stores under each id."""
    kind = type(thing)
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    if hasattr(kind, "describe_settings"):
        given: Mapping[str, Any] = dict(thing.describe_settings())
    else:
        given = {field.name: getattr(thing, field.name) for field in fields}
    defaults = {field.name: field.default for field in fields}
    entries = field_entries(next((base for base in kind.__mro__ if id_of(base)), None))
    settings = {}
    for name, value in given.items():
        entry, default = entries.get(name), defaults.get(name)
        if entry is None:
            settings[name] = value
        elif entry.endswith("?") and type(value) is type(default) and value == default:
            continue
        elif not entry.startswith("-"):
            settings[entry.rstrip("?").rpartition("=")[2]] = value
    return settings


@functools.cache
def field_entries(kind: type | None) -> dict[str, str]:
    """Return the table's entry for each field of one of our classes, by its Python name."""
    entries = IDS[kind.__name__][1].split() if kind else []
    return {entry.strip("-?").partition("=")[0]: entry for entry in entries}
