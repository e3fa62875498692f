"""Discrete models on any graph, and their files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._arrays import AnyArray, host_values, require_axes, require_shape
from ._errors import InvalidArgumentError
from ._grids import GridModel, grid_costs
from ._sessions import Job

FilePath: TypeAlias = str | os.PathLike[str]


class Factor(NamedTuple):
    """`costs` has an axis for each of `variables`: the negative logarithms of the potentials. Infinity forbids."""

    variables: Sequence[int]
    costs: AnyArray


@dataclass(frozen=True, eq=False)
class FactorGraph:
    """A labelling's energy is the sum of its factors' costs.

    Attributes:
        labels: How many each variable has.
        factors: Each a `Factor`, or a pair of the same.
        evidence: The label of each variable that is observed.
    """

    labels: Sequence[int]
    factors: Sequence[tuple[Sequence[int], AnyArray]]
    evidence: Mapping[int, int] = field(default_factory=dict)


def graph_parts(graph: FactorGraph) -> tuple[Any, ...]:
    counts = host_values(graph.labels, np.int32, "labels")
    require_axes(counts, "labels", "variables")
    labels = counts.tolist()
    factors = []
    for index, (variables, given) in enumerate(graph.factors):
        name = f"factor {index}"
        costs = host_values(given, np.float64, name)
        # The engine names a variable that does not exist, and a flat table of the wrong length.
        if costs.ndim != 1 and all(0 <= variable < len(labels) for variable in variables):
            require_shape(costs, name, tuple(labels[variable] for variable in variables))
        factors.append((list(variables), costs))
    return counts, factors, list(graph.evidence.items())


def _graph_of(parts: tuple[Any, ...]) -> FactorGraph:
    labels, factors, observations = parts
    evidence = dict(observations)
    if any(evidence[variable] != label for variable, label in observations):
        raise InvalidArgumentError("the evidence gives a variable two labels")
    shaped = [Factor(tuple(scope), costs.reshape([labels[variable] for variable in scope])) for scope, costs in factors]
    return FactorGraph(labels, shaped, evidence)


def _encoded(path: FilePath) -> bytes:
    if b"\0" in (encoded := os.fsencode(path)):
        raise InvalidArgumentError("a path cannot hold a null byte")
    return encoded


def to_factor_graph(model: GridModel) -> FactorGraph:
    """The same energy, with site (y, x) as variable y * width + x."""
    with Job(device="cpu") as job:
        return _graph_of(_core.to_factor_graph(grid_costs(job, model)))


def read_uai(path: FilePath, *, evidence: FilePath | None = None) -> FactorGraph:
    """Reads a Markov or Bayesian network in the format of the UAI competitions, with the evidence of a second file."""
    return _graph_of(_core.read_uai(_encoded(path), None if evidence is None else _encoded(evidence)))


def write_uai(path: FilePath, graph: FactorGraph, *, evidence: FilePath | None = None, bayes: bool = False) -> None:
    """Replaces each file whole or not at all.

    Args:
        evidence: The file for the graph's evidence, which the model's own cannot hold.
        bayes: Writes a Bayesian network. Each variable must be the last of one factor, its conditional distribution.
    """
    _core.write_uai(_encoded(path), graph_parts(graph), bool(bayes), None if evidence is None else _encoded(evidence))
