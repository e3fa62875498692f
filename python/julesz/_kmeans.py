"""K-means and the nearest-centre search. Results are the same on every device and at any thread count."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import AnyArray, Array, converted, delivered, on_host
from ._errors import InvalidArgumentError
from ._points import Normalisation, Points, centred_points, job_for_points, normalisation_fields
from ._sessions import RunOptions


@dataclass(frozen=True, eq=False)
class Assignment:
    """Points and their nearest centres.

    Attributes:
        labels: For each point, its nearest centre; the first wins a tie.
        counts: For each centre, its points.
        members: For each centre, a few of its points, nearest first.
        inertia: The sum of the squared distances from the points to their centres.
    """

    labels: Array
    counts: NDArray[np.int64]
    members: list[list[int]] = field(repr=False)
    inertia: float
    device: str


@dataclass(frozen=True, eq=False)
class KMeansResult(Assignment):
    """The result of `kmeans`.

    Attributes:
        centres: A row for each cluster, in normalised values. If there are fewer distinct points than clusters, the
            spare centres repeat the first and have no points. They are float32, or float64 if the points lie too far
            from zero for that.
    """

    centres: Array
    iterations: int
    converged: bool


def _centres(given: AnyArray, name: str, dimensions: int, origin: NDArray[np.float64] | None) -> NDArray[np.float32]:
    centres = on_host(given, name)
    if centres.shape[1:] != (dimensions,) or len(centres) == 0:
        raise InvalidArgumentError(f"{name} must have the shape (k, {dimensions}), not {centres.shape}")
    return converted(centres if origin is None else centres - origin, np.float32, name)


def kmeans(
    points: Points,
    k: int,
    *,
    iterations: int = _core.KMEANS["iterations"],
    batch: int = _core.KMEANS["batch"],
    start: AnyArray | None = None,
    normalisation: Normalisation | None = None,
    seed: int = _core.KMEANS["seed"],
    **run: Unpack[RunOptions],
) -> KMeansResult:
    """Clusters the rows of a matrix, or `Patches`.

    Args:
        iterations: The most times that the centres move. Without `batch`, it stops sooner once no label changes.
        batch: If above 0, each iteration looks at only this many random points.
        start: A row for each centre. By default they are chosen by k-means++.
        run: `device`, `threads` and the other `RunOptions`.
    """
    options = {"k": k, "iterations": iterations, "batch": batch, "seed": seed}
    with job_for_points(points, run) as job:
        source, dimensions, origin = centred_points(job, points, may_move=normalisation is None)
        first = None if start is None else _centres(start, "start", dimensions, origin)
        fields = _core.kmeans(job.session, source, normalisation_fields(normalisation), options, first)
        fields["labels"] = delivered(job, fields["labels"])
        centres = fields["centres"].reshape(-1, dimensions)
        fields["centres"] = delivered(job, centres if origin is None else centres + origin)
        return KMeansResult(**fields, device=job.session.device)


def assign(
    points: Points, centres: AnyArray, *, normalisation: Normalisation | None = None, **run: Unpack[RunOptions]
) -> Assignment:
    """Labels each point by the nearest row of `centres`. Give the `normalisation` that they were learned with."""
    with job_for_points(points, run) as job:
        source, dimensions, origin = centred_points(job, points, may_move=normalisation is None)
        rows = _centres(centres, "centres", dimensions, origin)
        fields = _core.assign(job.session, source, normalisation_fields(normalisation), rows)
        fields["labels"] = delivered(job, fields["labels"])
        return Assignment(**fields, device=job.session.device)


def find_nearest(
    points: Points,
    centres: AnyArray,
    neighbours: int,
    *,
    normalisation: Normalisation | None = None,
    **run: Unpack[RunOptions],
) -> Array:
    """For each point, a row with the indices of its `neighbours` nearest centres, in exact order."""
    with job_for_points(points, run) as job:
        source, dimensions, origin = centred_points(job, points, may_move=normalisation is None)
        rows = _centres(centres, "centres", dimensions, origin)
        nearest = _core.find_nearest(job.session, source, normalisation_fields(normalisation), rows, neighbours)
        return delivered(job, nearest.reshape(-1, neighbours))
