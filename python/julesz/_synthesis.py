"""Texture synthesis."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, Unpack

import numpy as np

from . import _core
from ._arrays import AnyArray, Array, converted, delivered, empty, height_and_width, on_host
from ._cuda import gpu_of
from ._errors import InvalidArgumentError
from ._exemplars import LONE_MAP, Companions, Exemplars, MapKind, Maps, Rhythm, listed, optional_picture
from ._sessions import Job, RunOptions

Preset: TypeAlias = Literal["fast", "best", "novel", "marginal"]
Symmetry: TypeAlias = Literal["none", "mirror", "flips", "turns", "all"]

_DEFAULT = _core.SYNTHESIS
_SOURCE_CHANNELS = 3


class StepGap(NamedTuple):
    """How far the histograms of one bank of filters were from the exemplar's, before the step that matched them.

    Attributes:
        level: How many times the full size is halved.
        gap: The mean distance between responses of equal rank, in the exemplar's deviations.
    """

    level: int
    gap: float


@dataclass(frozen=True, eq=False)
class Material:
    """The maps of a seamless texture, in register.

    Attributes:
        maps: By the exemplar's names.
        sources: Where each pixel came from, for `remap`; None unless asked for. It is (height, width, 3) and uint16:
            the place across and down the exemplar, out of 65,536, and then 8 times the exemplar's number, plus 1 if it
            was mirrored, 2 if it was upside down, and 4 if it was then transposed.
        levels: The pyramid's depth, which follows the size of the exemplar's features.
        strips: How many pieces the finest levels were made in, to save memory.
        rows: Those that were kept straight: none, one family or two.
        gaps: One for each step that matched histograms; empty unless asked for.
    """

    maps: dict[str, Array] = field(repr=False)
    sources: Array | None = field(repr=False)
    levels: int
    strips: int
    rows: list[Rhythm]
    gaps: list[StepGap] = field(repr=False)
    seconds: float
    device: str


def synthesize(
    exemplar: AnyArray | Sequence[AnyArray],
    shape: int | tuple[int, int],
    *,
    preset: Preset = _DEFAULT["preset"],
    seed: int = _DEFAULT["seed"],
    novelty: float | None = _DEFAULT["novelty"],
    symmetry: Symmetry = _DEFAULT["symmetry"],
    mask: Companions = None,
    guide: AnyArray | None = None,
    exemplar_guide: Companions = None,
    guide_strength: float = _DEFAULT["guide_strength"],
    even_lighting: bool = _DEFAULT["even_lighting"],
    find_rows: bool = _DEFAULT["find_rows"],
    **run: Unpack[RunOptions],
) -> Array:
    """A seamless texture like `exemplar`. A seed gives the same pixels on every device.

    Args:
        exemplar: (height, width), or (height, width, channels) with up to 4. A list of such arrays is several
            exemplars, whose sizes may differ; a nested list is one. White is 1 in floats, which may exceed it.
        shape: The texture's (height, width), or the side of a square.
        preset: "fast" and "best" are photographic, "novel" copies almost nothing, and "marginal" matches filter
            histograms alone.
        novelty: From 0, which copies large pieces, to 1, which copies almost nothing, in quarters. Each preset has its
            own.
        symmetry: How else the exemplar may be used: "mirror" is left for right, "flips" adds top for bottom, "turns"
            are quarter turns, and "all" is both.
        mask: Only the pixels where it is True, or over half its brightest, are sampled. Several exemplars share one,
            or take a list with a mask or None for each.
        guide: What to show where: a picture of any size, stretched over the texture. Alone, it steers the brightness.
        exemplar_guide: What each pixel of the exemplar shows, in the colours of `guide`. It may be a list, as `mask`.
        guide_strength: How closely to follow `guide`, from 0 to 1.
        even_lighting: Takes slow changes of brightness out of the exemplar.
        find_rows: Looks for regular rows, and keeps them straight.
        run: `device`, `threads` and the other `RunOptions`.

    Returns:
        The exemplar's channels, as uint16 for uint16, float32 for floats, and otherwise uint8.
    """
    pictures = listed(exemplar)
    if any(isinstance(picture, Mapping) for picture in pictures):
        raise TypeError("synthesize takes arrays; give named maps to synthesize_material")
    return synthesize_material(
        [{LONE_MAP: picture} for picture in pictures],
        shape,
        preset=preset,
        seed=seed,
        novelty=novelty,
        symmetry=symmetry,
        mask=mask,
        guide=guide,
        exemplar_guide=exemplar_guide,
        guide_strength=guide_strength,
        even_lighting=even_lighting,
        find_rows=find_rows,
        **run,
    ).maps[LONE_MAP]


def synthesize_material(
    exemplar: Maps | Sequence[Maps],
    shape: int | tuple[int, int],
    *,
    weights: Mapping[str, float] | None = None,
    kinds: Mapping[str, MapKind] | None = None,
    sources: bool = False,
    gaps: bool = _DEFAULT["gaps"],
    preset: Preset = _DEFAULT["preset"],
    seed: int = _DEFAULT["seed"],
    novelty: float | None = _DEFAULT["novelty"],
    symmetry: Symmetry = _DEFAULT["symmetry"],
    mask: Companions = None,
    guide: AnyArray | None = None,
    exemplar_guide: Companions = None,
    guide_strength: float = _DEFAULT["guide_strength"],
    even_lighting: bool = _DEFAULT["even_lighting"],
    find_rows: bool = _DEFAULT["find_rows"],
    **run: Unpack[RunOptions],
) -> Material:
    """Several maps of one seamless texture, in register. The other keywords are those of `synthesize`.

    Args:
        exemplar: Pictures of one size, by any names, or a list of such dicts. The first picture is the colour: the one
            that `even_lighting` and a lone `guide` act on.
        weights: A map's say in which patches fit together, from 0 to 100. The first has 1, and the others 0.5.
        kinds: "normals" turn with the surface and come out with unit length, and "plain" values do neither. "auto"
            takes a map for normals if its pixels are nearly unit vectors that face the viewer.
        sources: Whether to record where each pixel came from.
        gaps: Whether to trace the histograms' gaps.
    """
    height, width = height_and_width(shape)
    if not (1 <= height <= _core.MAX_TEXTURE_SIDE and 1 <= width <= _core.MAX_TEXTURE_SIDE):
        raise InvalidArgumentError(f"each side of the texture must be from 1 to {_core.MAX_TEXTURE_SIDE}, not {shape}")
    exemplars = Exemplars(listed(exemplar), "exemplar", mask, exemplar_guide)
    wanted = optional_picture(guide, "guide")
    options = {
        "preset": preset,
        "seed": seed,
        "novelty": novelty,
        "symmetry": symmetry,
        "guide_strength": guide_strength,
        "even_lighting": even_lighting,
        "find_rows": find_rows,
        "gaps": gaps,
        "maps": exemplars.map_options(weights, kinds),
    }
    with Job(gpu_of(*exemplars.arguments, guide), **run) as job:
        maps = [empty(job, *layout) for layout in exemplars.layouts(height, width)]
        places = np.empty((height, width, _SOURCE_CHANNELS), np.uint16) if sources else None
        fields = _core.synthesize(job.session, exemplars.parts, maps, options, places, wanted)
        return Material(
            maps=dict(zip(exemplars.names, maps, strict=True)),
            sources=None if places is None else delivered(job, places),
            rows=[Rhythm(*rhythm) for rhythm in fields.pop("rows")],
            gaps=[StepGap(*step) for step in fields.pop("gaps")],
            device=job.session.device,
            **fields,
        )


def remap(
    sources: AnyArray,
    map: AnyArray | Sequence[AnyArray],
    *,
    kind: MapKind = _core.MAP["kind"],
    **run: Unpack[RunOptions],
) -> Array:
    """A further map of a texture, in register with those that were made with `sources`.

    It only pastes patches, without the histogram matching that those maps had.

    Args:
        sources: From `synthesize_material`, or the command's source map with all its 16 bits.
        map: That map of the exemplar, at the exemplar's size. For several exemplars, a list in their order.
        kind: As in the `kinds` of `synthesize_material`.
    """
    places = on_host(sources, "sources")
    if places.shape[2:] != (_SOURCE_CHANNELS,) or places.size == 0 or places.itemsize == 1:
        raise InvalidArgumentError(
            f"sources must be (height, width, {_SOURCE_CHANNELS}) and have 16 bits, not {places.shape} {places.dtype}"
        )
    places = converted(places, np.uint16, "sources")
    exemplars = Exemplars([{LONE_MAP: picture} for picture in listed(map)], "map")
    [layout] = exemplars.layouts(*places.shape[:2])
    with Job(gpu_of(sources, *exemplars.arguments), **run) as job:
        texture = empty(job, *layout)
        maps = [picture for [picture] in exemplars.pixels]
        _core.follow_sources(job.session, places, maps, texture, _core.MAP | {"kind": kind})
        return texture
