"""Information projection where it can be computed exactly. Gains and divergences are in nats."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import AnyArray, host_values, require_axes, require_shape


@dataclass(frozen=True, eq=False)
class ProjectionStep:
    """The model after one more histogram was matched.

    Attributes:
        degrees: The histogram's direction, from the x axis towards the y axis.
        gain: KL(this model, the one before).
        divergence: KL(the data, this model).
        density: Each cell's probability, in rows of rising y.
    """

    degrees: float
    gain: float
    divergence: float
    density: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True, eq=False)
class PlaneProjection:
    """The result of `project_plane`.

    Attributes:
        data: Each cell's share of the points.
        divergence: KL(the data, the uniform model that the steps start from).
    """

    data: NDArray[np.float64] = field(repr=False)
    divergence: float
    steps: list[ProjectionStep]


@dataclass(frozen=True, eq=False)
class GaussianStep:
    """Matching the data's `variance` along a unit `axis` gains (variance - 1 - ln variance) / 2."""

    axis: NDArray[np.float64]
    variance: float
    gain: float


def project_plane(
    points: AnyArray,
    *,
    grid: int = _core.PROJECTION["grid"],
    bins: int = _core.PROJECTION["bins"],
    angles: int = _core.PROJECTION["angles"],
    steps: int = _core.PROJECTION["steps"],
) -> PlaneProjection:
    """Learns a density on the plane. Each step matches the histogram of the projection that gains most.

    Args:
        points: x and y in each row.
        grid: Cells along each side of the square that holds the points.
        bins: Of a histogram; at most `grid`.
        angles: The directions to choose from, evenly spread over half a turn.
        steps: The most. It stops sooner when every histogram matches.
    """
    places = host_values(points, np.float64, "the points")
    require_axes(places, "the points", "points", "2")
    require_shape(places, "the points", (len(places), 2))
    options = {"grid": grid, "bins": bins, "angles": angles, "steps": steps}
    data, divergence, taken = _core.project_plane(places, options)
    shaped = [ProjectionStep(degrees, gain, left, cells.reshape(grid, grid)) for degrees, gain, left, cells in taken]
    return PlaneProjection(data.reshape(grid, grid), divergence, shaped)


def project_gaussian(covariance: AnyArray) -> list[GaussianStep]:
    """The steps from N(0, I) to N(0, covariance) by squared projections, by falling gain."""
    matrix = host_values(covariance, np.float64, "the covariance")
    require_axes(matrix, "the covariance", "dimensions", "dimensions")
    require_shape(matrix, "the covariance", 2 * matrix.shape[:1])
    return [GaussianStep(**step) for step in _core.project_gaussian(matrix)]
