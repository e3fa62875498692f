"""Markov random fields on a grid."""

from __future__ import annotations

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    AnyArray,
    Dense,
    Source,
    converted,
    dense,
    in_place,
    on_host,
    require_axes,
    require_shape,
    some_rows,
)
from ._cuda import Borrowed, gpu_of
from ._errors import InvalidArgumentError
from ._sessions import Job

FORBIDDEN: int = np.iinfo(np.int32).max
_TOLERABLE_ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class GridModel:
    """A labelling's energy is the sum of each site's unary cost and each edge's weight times its pairwise cost.

    If every array holds integers, the costs are int32 and `FORBIDDEN` forbids. Otherwise they are float32, and infinity
    forbids too.

    Attributes:
        unary: (height, width, labels).
        pairwise: (labels, labels). The row is the label of the upper site, or else the left one.
        weight_right: (height, width - 1); by default all ones.
        weight_down: (height - 1, width); by default all ones.
        weight_down_right: (height - 1, width - 1), a diagonal of each 2 x 2 block; by default absent.
        weight_down_left: The other diagonal.
    """

    unary: AnyArray
    pairwise: AnyArray
    weight_right: AnyArray | None = None
    weight_down: AnyArray | None = None
    weight_down_right: AnyArray | None = None
    weight_down_left: AnyArray | None = None


_NAMES = [field.name for field in fields(GridModel)]


def gpu_of_grid(model: GridModel) -> int | None:
    return gpu_of(*(getattr(model, name) for name in _NAMES))


def _integers_as_floats(job: Job, array: Source, name: str) -> NDArray[np.float32]:
    integers = array.download(job) if isinstance(array, Borrowed) else array
    costs = converted(integers, np.float32, name)
    is_forbidden = integers == FORBIDDEN
    if (misfits := (costs != integers) & ~is_forbidden).any():
        raise InvalidArgumentError(f"{name} holds {integers[misfits][0]}, which float costs would round")
    costs[is_forbidden] = np.inf
    return costs


def _refuse_lost_differences(job: Job, unary: Source, pairwise: Source) -> None:
    """Costs that share a large offset may differ by less than float32 can hold."""
    costs, table = some_rows(job, unary), some_rows(job, pairwise)
    least = costs.min(axis=-1)
    usable = np.abs(least) < np.finfo(np.float32).max
    if not usable.any():
        return
    least, spreads = least[usable], costs.max(axis=-1)[usable] - least[usable]
    rounding = np.median(np.abs(least - least.astype(np.float32)))
    spread = max(np.median(spreads), np.abs(table[np.isfinite(table)]).max(initial=0))
    if 0 < _TOLERABLE_ROUNDING * spread < rounding:
        raise InvalidArgumentError(
            f"float32 would move the unary costs by {rounding:.2g} where they differ by {spread:.2g}; "
            "subtract each site's least cost"
        )


def grid_costs(job: Job, model: GridModel) -> list[Dense | None]:
    """The model's arrays in one type. They stay on the job's GPU, if it is theirs, except for the pairwise table."""
    arrays = {
        name: on_host(array, name) if job.gpu is None or name == "pairwise" else in_place(job, array, name)
        for name in _NAMES
        if (array := getattr(model, name)) is not None or name in ("unary", "pairwise")
    }
    require_axes(arrays["unary"], "unary", "height", "width", "labels")
    height, width, labels = arrays["unary"].shape
    shapes = [(labels, labels), (height, width - 1), (height - 1, width), *2 * [(height - 1, width - 1)]]
    for name, shape in zip(_NAMES[1:], shapes, strict=True):
        if name in arrays:
            require_shape(arrays[name], name, shape)
    has_floats = any(array.dtype.kind == "f" for array in arrays.values())
    unary = arrays["unary"]
    if unary.dtype.kind == "f" and unary.dtype.itemsize > 4 and 0 not in unary.shape:
        _refuse_lost_differences(job, unary, arrays["pairwise"])

    def costs(name: str) -> Dense:
        array = arrays[name]
        if has_floats and array.dtype.kind != "f" and array.dtype.itemsize >= 4:
            return _integers_as_floats(job, array, name)
        return dense(job, array, np.float32 if has_floats else np.int32, name)

    return [costs(name) if name in arrays else None for name in _NAMES]


def _pair_costs(power: int, labels: int, scale: float, cap: float) -> NDArray[Any]:
    are_whole = isinstance(scale, Integral) and isinstance(cap, Integral)
    make = _core.integer_pair_costs if are_whole else _core.float_pair_costs
    return make(power, labels, scale, cap).reshape(labels, labels)


def potts_costs(labels: int, cost: float) -> NDArray[Any]:
    """A pairwise table: 0 for equal labels and `cost` for others. It is int32 for an integer, and otherwise float32."""
    return _pair_costs(0, labels, cost, cost)


def truncated_linear_costs(labels: int, scale: float, cap: float) -> NDArray[Any]:
    """The pairwise table min(scale * |a - b|, cap). It is int32 for integers, and otherwise float32."""
    return _pair_costs(1, labels, scale, cap)


def truncated_quadratic_costs(labels: int, scale: float, cap: float) -> NDArray[Any]:
    """The pairwise table min(scale * (a - b)^2, cap). It is int32 for integers, and otherwise float32."""
    return _pair_costs(2, labels, scale, cap)
