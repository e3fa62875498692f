"""What synthesis and inpainting take: pictures of a surface, and how to treat each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import MOST_CHANNELS, AnyArray, as_picture, pixels_of
from ._errors import InvalidArgumentError

Maps: TypeAlias = Mapping[str, AnyArray]
MapKind: TypeAlias = Literal["auto", "plain", "normals"]
# One for all the exemplars, or a list with one for each.
Companions: TypeAlias = AnyArray | Sequence[AnyArray | None] | None

# The name of a picture that comes by itself.
LONE_MAP = ""


class Rhythm(NamedTuple):
    """A family of straight, evenly spaced rows.

    Attributes:
        period: In pixels, from one row to the next.
        angle: Of the rows, in degrees anticlockwise from the horizontal: above -90, and up to 90.
    """

    period: float
    angle: float


def _could_be_a_row(item: Any) -> bool:
    if hasattr(item, "shape"):
        return len(item.shape) < 2 or (len(item.shape) == 2 and item.shape[1] <= MOST_CHANNELS)
    return isinstance(item, Sequence | int | float)


def is_several(given: object) -> bool:
    """A list of rows is one picture. No exemplar is so narrow that it could be taken for a row's channels."""
    return isinstance(given, list | tuple) and (len(given) == 0 or not _could_be_a_row(given[0]))


def listed(given: Any) -> list[Any]:
    return list(given) if is_several(given) else [given]


def optional_picture(given: AnyArray | None, name: str) -> NDArray[Any] | None:
    return None if given is None else as_picture(pixels_of(given, name), name)


def _one_for_each(given: Companions, count: int, name: str) -> list[NDArray[Any] | None]:
    pictures = [optional_picture(picture, name) for picture in listed(given)]
    if not is_several(given):
        return pictures * count
    if len(pictures) != count:
        raise InvalidArgumentError(f"{name} must have one item for each exemplar: {count}, not {len(pictures)}")
    return pictures


def _channels_of(picture: NDArray[Any]) -> int:
    return 1 if picture.ndim == 2 else int(picture.shape[2])


class Exemplars:
    """Sets of named maps, checked against each other and copied to the host.

    Attributes:
        arguments: Every array as the caller gave it, which may be on a GPU.
        given: Each exemplar's maps, in the caller's types.
        pixels: The same, in the engine's.
        parts: Each exemplar's maps, mask and guide, as the engine takes them.
    """

    def __init__(self, sets: Sequence[Maps], role: str, mask: Companions = None, guide: Companions = None) -> None:
        if not all(isinstance(maps, Mapping) for maps in sets):
            raise TypeError(f"the {role} must be a dict of named maps, or a list of such dicts")
        if len(sets) == 0 or len(sets[0]) == 0:
            raise InvalidArgumentError(f"the {role} is empty")
        self.names = list(sets[0])
        self.arguments = [*(picture for maps in sets for picture in maps.values()), *listed(mask), *listed(guide)]
        self.given: list[list[NDArray[Any]]] = []
        self.pixels: list[list[NDArray[Any]]] = []
        for index, maps in enumerate(sets):
            self._add(maps, f"the {role}" if len(sets) == 1 else f"{role} {index}")
        masks, guides = _one_for_each(mask, len(sets), "mask"), _one_for_each(guide, len(sets), "exemplar_guide")
        self.parts = list(zip(self.pixels, masks, guides, strict=True))

    def _add(self, maps: Maps, owner: str) -> None:
        if maps.keys() != set(self.names):
            raise InvalidArgumentError(f"{owner} must have the first one's maps, {self.names}, not {list(maps)}")
        titles = [owner if name == LONE_MAP else f"map {name!r} of {owner}" for name in self.names]
        given = [pixels_of(maps[name], title) for name, title in zip(self.names, titles, strict=True)]
        pixels = list(map(as_picture, given, titles))
        self.given.append(given)
        self.pixels.append(pixels)
        for title, picture, first in zip(titles, pixels, self.pixels[0], strict=True):
            if picture.shape[:2] != (size := pixels[0].shape[:2]):
                raise InvalidArgumentError(f"{title} must have the first map's size, {size}, not {picture.shape[:2]}")
            if (channels := _channels_of(picture)) != (wanted := _channels_of(first)):
                raise InvalidArgumentError(f"{title} must have the first one's channels: {wanted}, not {channels}")

    def layouts(self, height: int, width: int) -> list[tuple[tuple[int, ...], np.dtype[Any]]]:
        """The shape and type of each map of a texture."""
        return [
            ((height, width, *pictures[0].shape[2:]), np.result_type(*pictures))
            for pictures in zip(*self.pixels, strict=True)
        ]

    def map_options(
        self, weights: Mapping[str, float] | None, kinds: Mapping[str, MapKind] | None
    ) -> list[dict[str, Any]]:
        options = {name: dict(_core.MAP) for name in self.names}
        for field, values in (("weight", weights), ("kind", kinds)):
            if not isinstance(values, Mapping | None):
                raise TypeError(f"{field}s must be a dict by the maps' names, not {values!r}")
            for name, value in (values or {}).items():
                if name not in options:
                    raise InvalidArgumentError(f"{field}s names {name!r}, and there is no such map")
                options[name][field] = value
        return list(options.values())
