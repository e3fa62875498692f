"""Filling holes, and making photographs tile."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import AnyArray, Array, delivered
from ._cuda import gpu_of
from ._exemplars import LONE_MAP, Exemplars, MapKind, Maps, Rhythm, optional_picture
from ._sessions import Job, RunOptions

_DEFAULT = _core.INPAINTING


@dataclass(frozen=True, eq=False)
class InpaintedMaterial:
    """Maps whose hole has been filled in register.

    Attributes:
        maps: By the image's names.
        filled: How many pixels the hole and the rim have.
        levels: The pyramid's depth, which follows the hole's thickness.
        rows: Those that were carried through.
    """

    maps: dict[str, Array] = field(repr=False)
    filled: int
    levels: int
    rows: list[Rhythm]
    seconds: float
    device: str


def _as_given(filled: NDArray[Any], pixels: NDArray[Any], given: NDArray[Any]) -> NDArray[Any]:
    """Undoes what the change from `given` to `pixels` did to the values that the engine left alone."""
    if given.dtype.kind == "b":
        return filled > np.iinfo(np.uint8).max // 2
    if given.dtype.kind != "f" or given.itemsize <= filled.itemsize:
        return filled
    return np.ascontiguousarray(np.where(filled == pixels, given, filled))


@overload
def inpaint(
    image: Maps,
    hole: AnyArray | None = ...,
    *,
    tile: bool = ...,
    rim: int = ...,
    mask: AnyArray | None = ...,
    seed: int = ...,
    find_rows: bool = ...,
    weights: Mapping[str, float] | None = ...,
    kinds: Mapping[str, MapKind] | None = ...,
    **run: Unpack[RunOptions],
) -> InpaintedMaterial: ...
@overload
def inpaint(
    image: AnyArray,
    hole: AnyArray | None = ...,
    *,
    tile: bool = ...,
    rim: int = ...,
    mask: AnyArray | None = ...,
    seed: int = ...,
    find_rows: bool = ...,
    **run: Unpack[RunOptions],
) -> Array: ...
def inpaint(
    image: AnyArray | Maps,
    hole: AnyArray | None = None,
    *,
    tile: bool = _DEFAULT["tile"],
    rim: int = _DEFAULT["rim"],
    mask: AnyArray | None = None,
    seed: int = _DEFAULT["seed"],
    find_rows: bool = _DEFAULT["find_rows"],
    weights: Mapping[str, float] | None = None,
    kinds: Mapping[str, MapKind] | None = None,
    **run: Unpack[RunOptions],
) -> Array | InpaintedMaterial:
    """A copy of `image` whose hole is made from the rest. Every other pixel keeps its exact value.

    Args:
        image: One picture, as for `synthesize`, or named maps, as for `synthesize_material`.
        hole: True, or over half its brightest, at the pixels to make. They are not sampled, and may be NaN.
        tile: Makes opposite edges meet, by making the rim anew as well. There need then be no hole.
        rim: Its width in pixels; 0 means an eighth of the shorter side.
        mask: Only the pixels that it marks are sampled.
        find_rows: Looks for regular rows, and carries them through.
        weights: For named maps, as in `synthesize_material`; so is `kinds`.

    Returns:
        An array for an array, and an `InpaintedMaterial` for named maps. Booleans and float64 keep their types; the
        others are as from `synthesize`.
    """
    exemplars = Exemplars([image if isinstance(image, Mapping) else {LONE_MAP: image}], "image", mask)
    [given], [pixels], [parts] = exemplars.given, exemplars.pixels, exemplars.parts
    marked = optional_picture(hole, "hole")
    options = {
        "tile": tile,
        "rim": rim,
        "seed": seed,
        "find_rows": find_rows,
        "maps": exemplars.map_options(weights, kinds),
    }
    with Job(gpu_of(*exemplars.arguments, hole), **run) as job:
        filled = [np.empty(picture.shape, picture.dtype) for picture in pixels]
        fields = _core.inpaint(job.session, parts, filled, options, marked)
        maps = [delivered(job, picture) for picture in map(_as_given, filled, pixels, given)]
        if not isinstance(image, Mapping):
            return maps[0]
        return InpaintedMaterial(
            maps=dict(zip(exemplars.names, maps, strict=True)),
            rows=[Rhythm(*rhythm) for rhythm in fields.pop("rows")],
            device=job.session.device,
            **fields,
        )
