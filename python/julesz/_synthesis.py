"""Texture synthesis."""

from __future__ import annotations

from typing import Literal, Unpack

import numpy as np

from . import _core
from ._arrays import WHITE_16_BITS, AnyArray, Array, as_image, empty, height_and_width, pixels_of
from ._cuda import Borrowed, gpu_of
from ._errors import InvalidArgumentError
from ._sessions import Job, RunOptions


def synthesize(
    exemplar: AnyArray,
    shape: int | tuple[int, int],
    *,
    preset: Literal["fast", "best", "novel", "marginal"] = _core.SYNTHESIS["preset"],
    seed: int = _core.SYNTHESIS["seed"],
    **run: Unpack[RunOptions],
) -> Array:
    """A seamless texture like `exemplar`. A seed gives the same pixels on every device.

    Args:
        exemplar: (height, width), or (height, width, channels) with up to 4. Floats run from 0 to 1.
        shape: The texture's (height, width), or the side of a square.
        preset: "fast" and "best" are photographic, "novel" copies almost nothing, and "marginal" matches filter
            histograms alone.
        run: `device`, `threads` and the other `RunOptions`.

    Returns:
        The exemplar's channels, as uint16 for uint16, float32 for floats, and otherwise uint8.
    """
    height, width = height_and_width(shape)
    if not (1 <= height <= _core.MAX_TEXTURE_SIDE and 1 <= width <= _core.MAX_TEXTURE_SIDE):
        raise InvalidArgumentError(f"each side of the texture must be from 1 to {_core.MAX_TEXTURE_SIDE}, not {shape}")
    given = pixels_of(exemplar, "the exemplar")
    pixels = as_image(given, "the exemplar")
    with Job(gpu_of(exemplar), **run) as job:
        texture = empty(job, (height, width, *pixels.shape[2:]), pixels.dtype)
        _core.synthesize(job.session, pixels, texture, {"preset": preset, "seed": seed})
        if given.dtype.kind != "f":
            return texture
        if isinstance(texture, np.ndarray):
            return np.divide(texture, WHITE_16_BITS, dtype=np.float32)
        return Borrowed.of(texture, job).dense(job, np.float32, 1 / WHITE_16_BITS)
