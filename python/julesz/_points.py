"""What is clustered: the rows of a matrix, or the patches of images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    AnyArray,
    Array,
    as_image,
    delivered,
    dense,
    host_values,
    in_place,
    on_host,
    pixels_of,
    require_axes,
    some_rows,
)
from ._cuda import gpu_of
from ._sessions import Job, RunOptions


class PatchShape(NamedTuple):
    """A patch's values run by frame, row, column and channel, the last fastest."""

    side: int = _core.PATCH["side"]
    channels: int = _core.PATCH["channels"]
    frames: int = _core.PATCH["frames"]


class Patches:
    """The patches of images, numbered by image, row and column. They are cut as they are needed, never all at once.

    Their values run from 0 to 255, whatever the images' type. Alpha is ignored.

    Args:
        images: One image, a list of them, or a stack of the shape (images, height, width, channels).
        patch: A patch's side.
        stride: Between patches, in pixels; by default half the side.
        frames: Above 1, patches are space-time bricks, and the images are the frames of one clip.
        grey: Takes the luma. Otherwise patches are in colour if any image is.

    Attributes:
        grids: The rows and columns of patches in each image.
    """

    def __init__(
        self,
        images: AnyArray | Sequence[AnyArray],
        patch: int = _core.PATCH["side"],
        *,
        stride: int | None = None,
        frames: int = _core.PATCH["frames"],
        grey: bool = False,
    ) -> None:
        given: Sequence[Any] = images if isinstance(images, list | tuple) else [images]
        if len(given) > 0 and isinstance(given[0], list | tuple):
            given = [images]
        self._gpu = gpu_of(*given)
        arrays = [pixels_of(image, "an image") for image in given]
        if len(arrays) == 1 and arrays[0].ndim == 4:
            arrays = list(arrays[0])
        pixels = [as_image(image, f"image {index}") for index, image in enumerate(arrays)]
        has_colour = any(image.ndim == 3 and image.shape[2] >= 3 for image in pixels)
        self.shape = PatchShape(patch, 3 if has_colour and not grey else 1, frames)
        self.stride = _core.usual_stride(patch) if stride is None else stride
        self._parts = (pixels, self.shape._asdict(), self.stride)
        self._count, self.dimensions, self.grids = _core.measure_points(self._parts)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<{self._count} patches of {self.shape}, at stride {self.stride}>"


Points: TypeAlias = AnyArray | Patches


@dataclass(frozen=True, eq=False)
class Normalisation:
    """What is done to each point before it is compared with others, in this order.

    Attributes:
        remove_mean: Subtracts the mean of the point's values.
        contrast: Divides by the root of the variance of its values plus `contrast_floor`.
        whitening: A point to subtract, and then the rows of a square matrix to multiply by. See `fit_whitening`.
    """

    remove_mean: bool = _core.NORMALISATION["remove_mean"]
    contrast: bool = _core.NORMALISATION["contrast"]
    contrast_floor: float = _core.NORMALISATION["contrast_floor"]
    whitening: AnyArray | None = None


def normalisation_fields(normalisation: Normalisation | None) -> dict[str, Any]:
    if normalisation is None:
        return {**_core.NORMALISATION, "whitening": None}
    if not isinstance(normalisation, Normalisation):
        raise TypeError(f"normalisation must be a Normalisation, not {normalisation!r}")
    whitening = normalisation.whitening
    return vars(normalisation) | {
        "remove_mean": bool(normalisation.remove_mean),
        "contrast": bool(normalisation.contrast),
        "whitening": None if whitening is None else host_values(whitening, np.float32, "whitening"),
    }


def job_for_points(points: Points, run: RunOptions) -> Job:
    return Job(points._gpu if isinstance(points, Patches) else gpu_of(points), **run)


def centred_points(job: Job, points: Points, may_move: bool) -> tuple[Any, int, NDArray[np.float64] | None]:
    """The points as the engine reads them, the number of values in each, and the origin that was subtracted.

    Far from zero, float32 can lose what tells points apart. Such points are moved if they may be, or else refused.
    """
    if isinstance(points, Patches):
        return points._parts, points.dimensions, None
    matrix = in_place(job, points, "the points")
    require_axes(matrix, "the points", "points", "dimensions")
    dtype, origin = matrix.dtype, None
    if not np.can_cast(dtype, np.float32) and 0 not in matrix.shape:
        are_integers = dtype.kind != "f"
        found = _core.choose_origin(some_rows(job, matrix), are_integers, may_move and isinstance(matrix, np.ndarray))
        if found.size > 0 and isinstance(matrix, np.ndarray):
            # A double does not hold every integer of 64 bits.
            matrix, origin = np.subtract(matrix, found, dtype=np.longdouble if are_integers else None), found
    rows = dense(job, matrix, np.uint8 if dtype.kind in "bu" and dtype.itemsize == 1 else np.float32, "the points")
    return rows, matrix.shape[1], origin


def engine_points(job: Job, points: Points) -> tuple[Any, int]:
    return centred_points(job, points, may_move=False)[:2]


def read_points(
    points: Points, indices: AnyArray, *, normalisation: Normalisation | None = None, **run: Unpack[RunOptions]
) -> Array:
    """A row of float32 for each of `indices`, which may come in any order."""
    places = on_host(indices, "indices")
    if places.dtype.kind == "b":
        raise TypeError("indices must be integers; np.flatnonzero gives those of a mask")
    places = host_values(places, np.int64, "indices")
    with job_for_points(points, run) as job:
        source, dimensions = engine_points(job, points)
        rows = _core.read_points(job.session, source, normalisation_fields(normalisation), places)
        return delivered(job, rows.reshape(*places.shape, dimensions))


def fit_whitening(points: Points, before: Normalisation | None = None, **run: Unpack[RunOptions]) -> Normalisation:
    """`before`, followed by the whitening that gives the points unit variance along each principal axis.

    It turns the result back to the original axes, so that a centre still looks like a patch.
    """
    with job_for_points(points, run) as job:
        source, dimensions = engine_points(job, points)
        whitening: NDArray[Any] = _core.fit_whitening(job.session, source, normalisation_fields(before))
        return replace(before or Normalisation(), whitening=whitening.reshape(-1, dimensions))
