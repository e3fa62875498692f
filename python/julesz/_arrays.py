"""Brings a caller's arrays to the types that the engine reads, and results to where those arrays were."""

import math
import operator
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._cuda import Borrowed, CudaArray, SupportsDLPack, empty_on_gpu, gpu_of, upload
from ._errors import InvalidArgumentError
from ._sessions import Job

AnyArray: TypeAlias = ArrayLike | SupportsDLPack
# A NumPy array, or a CudaArray if an argument was on a GPU. With `Any`, a type checker accepts NumPy's uses of it.
Array: TypeAlias = NDArray[Any] | Any
Source: TypeAlias = NDArray[Any] | Borrowed
Dense: TypeAlias = NDArray[Any] | CudaArray

MOST_CHANNELS = 4
_WHITE_16_BITS = 65535
_VALUES_IN_A_SAMPLE = 1 << 14


def refuse_masked(array: object, name: str) -> None:
    parts = array if isinstance(array, list | tuple) else [array]
    if any(hasattr(part, "mask") and np.ma.is_masked(part) for part in parts):
        raise InvalidArgumentError(f"{name} has masked values; fill them first")


def on_host(array: AnyArray, name: str) -> NDArray[Any]:
    """Real numbers in the host's memory, of any type and order."""
    if type(array) is np.ndarray:
        values = array
    elif (gpu := gpu_of(array)) is not None:
        with Job(gpu) as job:
            values = Borrowed.of(array, job).download(job)
    elif hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        values = np.from_dlpack(cast(Any, array))
    else:
        refuse_masked(array, name)
        # NumPy lacks this type, which PyTorch and JAX have.
        if str(getattr(array, "dtype", "")).endswith("bfloat16"):
            narrow: Any = array
            array = narrow.float() if hasattr(narrow, "float") else narrow.astype(np.float32)
        values = np.asarray(array)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be a dense array of real numbers, not of {values.dtype}")
    return values


def pixels_of(image: Any, name: str) -> NDArray[Any]:
    """As `on_host`. In some of Pillow's modes, the array would hold palette indices or other kinds of colour."""
    if hasattr(image, "getbands") and image.mode in ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB"):
        image = image.convert("RGBA" if image.mode == "PA" or "transparency" in image.info else "RGB")
    return on_host(image, name)


def some_rows(job: Job, array: Source) -> NDArray[np.float64]:
    """A few, evenly spread, on the host."""
    wanted = min(max(_VALUES_IN_A_SAMPLE // math.prod(array.shape[1:]), 4), 256)
    step = math.ceil(array.shape[0] / wanted)
    if isinstance(array, Borrowed):
        return Borrowed.of(array.every(step).dense(job, np.float64), job).download(job)
    with np.errstate(over="ignore"):
        return np.array(array[::step], np.float64, order="C")


def in_place(job: Job, array: AnyArray, name: str) -> Source:
    """As `on_host`, but a CUDA array stays where it is."""
    return on_host(array, name) if gpu_of(array) is None else Borrowed.of(array, job)


def require_axes(array: Source, name: str, *axes: str) -> None:
    if array.ndim != len(axes):
        raise InvalidArgumentError(f"{name} must have the shape ({', '.join(axes)}), not {array.shape}")


def require_shape(array: Source, name: str, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InvalidArgumentError(f"{name} must have the shape {shape}, not {array.shape}")


def converted(values: NDArray[Any], dtype: DTypeLike, name: str) -> NDArray[Any]:
    """In C order, with a copy only if need be. Floats may be rounded; any other change to a value is refused."""
    if np.can_cast(values.dtype, dtype):
        result = values.astype(dtype, order="C", copy=False)
        return result if result.flags.aligned else result.copy()
    try:
        with np.errstate(over="raise", invalid="raise", under="ignore"):
            result = values.astype(dtype, order="C")
        if result.dtype.kind == "f" or np.array_equal(result, values):
            return result
    except FloatingPointError:
        pass
    with np.errstate(all="ignore"):
        result = values.astype(dtype)
    misfits = np.isinf(result) & np.isfinite(values) if result.dtype.kind == "f" else result != values
    if not misfits.any():
        return np.ascontiguousarray(result)
    raise InvalidArgumentError(f"{name} holds {values[misfits][0]}, which does not fit {result.dtype}")


def host_values(array: AnyArray, dtype: DTypeLike, name: str) -> NDArray[Any]:
    return converted(on_host(array, name), dtype, name)


def dense(job: Job, array: Source, dtype: DTypeLike, name: str) -> Dense:
    """As `converted`, on whichever device holds the array."""
    if isinstance(array, Borrowed):
        if (result := array.dense(job, dtype)) is not None:
            return result
        # The host names the value that does not fit.
        array = array.download(job)
    return converted(array, dtype, name)


def _require_pixels(values: NDArray[Any], name: str) -> None:
    if values.ndim not in (2, 3) or (values.ndim == 3 and not 1 <= values.shape[2] <= MOST_CHANNELS):
        raise InvalidArgumentError(
            f"{name} must have the shape (height, width), or (height, width, channels) with 1 to 4 channels, "
            f"not {values.shape}; move the channels last if they come first"
        )
    if values.size == 0:
        raise InvalidArgumentError(f"{name} has no pixels")


def as_image(values: NDArray[Any], name: str) -> NDArray[Any]:
    """Pixels of 8 or 16 bits."""
    _require_pixels(values, name)
    if values.dtype.kind == "b":
        return np.ascontiguousarray(values * np.uint8(255))
    if values.dtype.kind == "f":
        # Resizing and colour conversions overshoot by rounding.
        low, high, slack = float(values.min()), float(values.max()), 0.4 / _WHITE_16_BITS
        if not (low >= -slack and high <= 1 + slack):
            raise InvalidArgumentError(
                f"{name} runs from {low:g} to {high:g}, and floats must lie from 0 to 1; scale it, or give uint8"
            )
        scaled = np.multiply(values, _WHITE_16_BITS, dtype=np.float32)
        return np.ascontiguousarray(np.rint(scaled, out=scaled), np.uint16)
    is_deep = values.dtype.kind == "u" and values.dtype.itemsize == 2
    return converted(values, np.uint16 if is_deep else np.uint8, name)


def as_picture(values: NDArray[Any], name: str) -> NDArray[Any]:
    """As `as_image`, but floats become float32, of any range."""
    if values.dtype.kind != "f":
        return as_image(values, name)
    _require_pixels(values, name)
    # The engine refuses infinities where it reads them, and a hole may hold anything.
    with np.errstate(all="ignore"):
        return np.require(values, np.float32, ["C", "A"])


def height_and_width(shape: int | tuple[int, int]) -> tuple[int, int]:
    try:
        height, width = shape if isinstance(shape, tuple | list | np.ndarray) else (shape, shape)
        return operator.index(height), operator.index(width)
    except (TypeError, ValueError):
        raise TypeError(f"shape must be (height, width) or one side, not {shape!r}") from None


def empty(job: Job, shape: tuple[int, ...], dtype: DTypeLike) -> Dense:
    """For the engine to fill, where the call's arrays are."""
    return np.empty(shape, dtype) if job.gpu is None else empty_on_gpu(job, shape, dtype)


def delivered(job: Job, values: NDArray[Any]) -> Dense:
    """Where the call's arrays are."""
    return values if job.gpu is None else upload(job, values)
