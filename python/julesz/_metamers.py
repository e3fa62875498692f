"""How near a texture is to being a metamer of its exemplar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from . import _core
from ._arrays import AnyArray, as_picture, pixels_of
from ._cuda import gpu_of
from ._exemplars import LONE_MAP, Companions, Exemplars, MapKind, listed
from ._sessions import Job, RunOptions
from ._synthesis import Symmetry

_DEFAULT = _core.GAPS


class LevelGap(NamedTuple):
    """A filter's gap is the mean distance between responses of equal rank, in the exemplar's deviations.

    Attributes:
        level: How many times the full size is halved.
        mean: Over the filters.
        worst: Of any one filter.
        floor: The mean that sampling alone gives: between two samples of the exemplar's own patches.
    """

    level: int
    mean: float
    worst: float
    floor: float


def measure_gaps(
    exemplar: AnyArray | Sequence[AnyArray],
    texture: AnyArray,
    *,
    levels: int = _DEFAULT["levels"],
    seed: int = _DEFAULT["seed"],
    mask: Companions = None,
    symmetry: Symmetry = _DEFAULT["symmetry"],
    even_lighting: bool = _DEFAULT["even_lighting"],
    kind: MapKind = _DEFAULT["kind"],
    **run: Unpack[RunOptions],
) -> list[LevelGap]:
    """How far the histograms of random filters' responses to `texture` are from those to `exemplar`.

    `mask`, `symmetry`, `even_lighting` and `kind` say what the texture was meant to match, as in synthesis.

    Args:
        texture: Any picture with the exemplar's channels. Only its middle 4096 pixels a side count.
        levels: The most to measure. `Material.levels` covers all that were made.
        seed: Chooses the filters and the patches. Whatever it is, they are not those of synthesis.

    Returns:
        The levels on which both still hold patches, finest first.
    """
    exemplars = Exemplars([{LONE_MAP: picture} for picture in listed(exemplar)], "exemplar", mask)
    pixels = as_picture(pixels_of(texture, "the texture"), "the texture")
    options = {"levels": levels, "seed": seed, "symmetry": symmetry, "even_lighting": even_lighting, "kind": kind}
    with Job(gpu_of(*exemplars.arguments, texture), **run) as job:
        return [LevelGap(*gap) for gap in _core.measure_gaps(job.session, exemplars.parts, pixels, options)]
