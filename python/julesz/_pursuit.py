"""Manifold pursuit, and how many dimensions a cluster fills."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import AnyArray, Array, delivered, host_values
from ._points import Normalisation, PatchShape, Points, engine_points, job_for_points, normalisation_fields
from ._sessions import RunOptions

REFERENCE_LABEL: int = _core.REFERENCE_LABEL


@dataclass(frozen=True, eq=False)
class PursuitCluster:
    """A set of patches with a code of their own.

    Attributes:
        kind: "implicit" for patches that share histograms, and "explicit" for those near a function of few parameters.
        family: "texture", "edge", "bar", "corner", "junction", "blob" or "subspace"; or "reference".
        gain: The bits that it saves over the clusters found before it, less those of its own description.
        frequency: `count` as a share of all patches.
        centre: Its most typical member, or the primitive that is fitted to that member.
        members: A few of its patches, the most typical first.
        sketchability: The mean share of a member's variance that the best primitive explains.
        intrackability: For bricks, the mean entropy of a member's velocity, in bits.
        speed: For bricks that hold a primitive, in pixels a frame.
    """

    kind: Literal["implicit", "explicit"]
    family: str
    gain: float
    count: int
    frequency: float
    bits_per_pixel: float
    centre: NDArray[np.float32] = field(repr=False)
    members: list[int]
    sketchability: float
    intrackability: float | None
    speed: float | None


@dataclass(frozen=True, eq=False)
class PursuitResult:
    """The result of `pursue`. It cannot be pickled.

    Attributes:
        labels: For each patch, its place in `clusters`, or `REFERENCE_LABEL`.
        clusters: By falling gain; empty if nothing beats the reference.
        reference: The model that is pooled over all patches, with the patches that are left to it.
        bits_before: Of all patches under the reference model.
        bits_after: `bits_before` less the gains.
    """

    labels: Array
    clusters: list[PursuitCluster]
    reference: PursuitCluster
    bits_before: float
    bits_after: float
    inertia: float
    device: str
    _learned: _core.LearnedCodes = field(repr=False)

    def assign(self, points: Points, **run: Unpack[RunOptions]) -> Array:
        """Labels other patches, of the same side and frames, by these clusters."""
        with job_for_points(points, run) as job:
            source, _ = engine_points(job, points)
            return delivered(job, _core.assign_by_pursuit(job.session, source, self._learned))


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The variances along a cluster's principal axes.

    Attributes:
        members: How many were measured.
        eigenvalues: Largest first: one for each dimension, or for each member if those are fewer.
        dimensions_95: The fewest that hold 95% of the variance.
    """

    label: int
    members: int
    eigenvalues: NDArray[np.float64]
    dimensions_95: int


def pursue(
    points: Points,
    k: int = _core.PURSUIT["k"],
    *,
    candidates: int = _core.PURSUIT["candidates"],
    iterations: int = _core.PURSUIT["iterations"],
    shape: PatchShape | None = None,
    seed: int = _core.PURSUIT["seed"],
    **run: Unpack[RunOptions],
) -> PursuitResult:
    """Lets textures and primitives compete to shorten the code of patches. Colour is coded by its luma.

    Args:
        points: `Patches`, or a matrix with a patch in each row.
        k: The most clusters. Pursuit stops sooner when no candidate gains.
        candidates: Started from random patches for each cluster.
        iterations: How often a candidate is refitted to the patches that it wins.
        shape: What the rows of a matrix are; by default square grey patches.
        run: `device`, `threads` and the other `RunOptions`.
    """
    options = {"k": k, "candidates": candidates, "iterations": iterations, "seed": seed}
    with job_for_points(points, run) as job:
        source, _ = engine_points(job, points)
        fields = _core.pursue(job.session, source, options, None if shape is None else PatchShape(*shape)._asdict())
        fields["labels"] = delivered(job, fields["labels"])
        fields["clusters"] = [PursuitCluster(**cluster) for cluster in fields["clusters"]]
        fields["reference"] = PursuitCluster(**fields["reference"])
        return PursuitResult(**fields, device=job.session.device)


def cluster_spectra(
    points: Points,
    labels: AnyArray,
    wanted: AnyArray | None = None,
    *,
    members: int = _core.SPECTRA["members"],
    normalisation: Normalisation | None = None,
    **run: Unpack[RunOptions],
) -> list[Spectrum]:
    """A spectrum for each of `wanted`, from the points that have that value in `labels`.

    Args:
        wanted: By default, every label that occurs, in rising order.
        members: The most points of a cluster to measure; 0 means a number that suits the dimensions.
        run: `device`, `threads` and the other `RunOptions`.
    """
    given = host_values(labels, np.int32, "labels")
    chosen = np.unique(given) if wanted is None else host_values(wanted, np.int32, "wanted")
    with job_for_points(points, run) as job:
        source, _ = engine_points(job, points)
        fields = normalisation_fields(normalisation)
        spectra = _core.cluster_spectra(job.session, source, fields, given, chosen, {"members": members})
        return [Spectrum(**spectrum) for spectrum in spectra]
