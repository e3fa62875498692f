"""Arrays in a GPU's memory, which come and go by DLPack."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._errors import InvalidArgumentError
from ._sessions import Job

# DLPack's codes.
_HOST, _CUDA, _CUDA_MANAGED = 1, 2, 13
_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_BFLOAT16 = (4, 16)
_KINDS = {code: kind for kind, code in _CODES.items()}


class SupportsDLPack(Protocol):
    """A PyTorch, CuPy or JAX array, for instance."""

    def __dlpack__(self, *args: Any, **keywords: Any) -> Any: ...
    def __dlpack_device__(self) -> Any: ...


def _number_of(dtype: DTypeLike) -> tuple[int, int]:
    dtype = np.dtype(dtype)
    return _CODES[dtype.kind], 8 * dtype.itemsize


def _dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True, eq=False)
class CudaArray:
    """A result on a GPU. `torch.from_dlpack` and `cupy.from_dlpack` take it with no copy, on any stream."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    gpu: int
    _address: int = field(repr=False)
    _owner: object = field(repr=False)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def numpy(self) -> NDArray[Any]:
        """A copy in the host's memory."""
        with Job(self.gpu) as job:
            return Borrowed.of(self, job).download(job)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self.gpu

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and dl_device[0] == _HOST and copy is not False:
            return self.numpy().__dlpack__(max_version=max_version)
        # The values are complete, so no stream needs to wait for them.
        exported = _core.export_array(self._owner, self._address, self.shape, _number_of(self.dtype), self.gpu)
        return exported.__dlpack__(max_version=max_version, dl_device=dl_device, copy=copy)

    def __array__(self, *args: object, **keywords: object) -> NDArray[Any]:
        raise TypeError("a CudaArray is not copied to the host unasked; call its numpy()")

    def __reduce__(self) -> str:
        raise TypeError("a CudaArray cannot be pickled; call its numpy()")


def gpu_of(*arrays: object) -> int | None:
    """The GPU that holds any of them."""
    found = None
    for array in arrays:
        if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
            continue
        kind, index = array.__dlpack_device__()
        if kind in (_CUDA, _CUDA_MANAGED):
            if found not in (None, index):
                raise InvalidArgumentError(f"the arrays must be on one GPU, not on cuda:{found} and cuda:{index}")
            found = int(index)
    return found


def empty_on_gpu(job: Job, shape: tuple[int, ...], dtype: DTypeLike) -> CudaArray:
    assert job.gpu is not None
    dtype = np.dtype(dtype)
    owner, address = job.session.allocate(math.prod(shape) * dtype.itemsize)
    return CudaArray(shape, dtype, job.gpu, address, owner)


def upload(job: Job, values: NDArray[Any]) -> CudaArray:
    array = empty_on_gpu(job, values.shape, values.dtype)
    job.session.copy(array._address, values.ctypes.data, values.nbytes)
    return array


@dataclass(frozen=True)
class Borrowed:
    """A caller's CUDA array, of any strides, that is ready for a job's stream."""

    owner: object
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    number: tuple[int, int]

    @classmethod
    def of(cls, array: Any, job: Job) -> "Borrowed":
        try:
            capsule = array.__dlpack__(stream=job.session.stream, max_version=(1, 0))
        except TypeError:
            capsule = array.__dlpack__(stream=job.session.stream)
        return cls(**_core.import_capsule(capsule))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's nearest."""
        code, bits = self.number
        if self.number == _BFLOAT16:
            return np.dtype(np.float32)
        if code not in _KINDS or bits < (16 if _KINDS[code] == "f" else 8):
            raise TypeError(f"a CUDA array must hold real numbers, not DLPack's type {code} of {bits} bits")
        return np.dtype(f"{_KINDS[code]}{bits // 8}")

    def every(self, step: int) -> "Borrowed":
        """As `array[::step]`."""
        shape = (math.ceil(self.shape[0] / step), *self.shape[1:])
        return replace(self, shape=shape, strides=(self.strides[0] * step, *self.strides[1:]))

    def dense(self, job: Job, dtype: DTypeLike) -> CudaArray | None:
        """In C order, with a copy only if need be. None if a value does not fit `dtype`."""
        assert job.gpu is not None
        number = _number_of(dtype)
        steps = zip(self.shape, self.strides, _dense_strides(self.shape), strict=True)
        if number == self.number and all(side == 1 or stride == dense for side, stride, dense in steps):
            return CudaArray(self.shape, np.dtype(dtype), job.gpu, self.address, self.owner)
        out = empty_on_gpu(job, self.shape, dtype)
        fits = job.session.convert(self.address, self.number, self.shape, self.strides, out._address, number)
        return out if fits else None

    def download(self, job: Job) -> NDArray[Any]:
        dtype = self.dtype
        if 0 in self.shape:
            return np.empty(self.shape, dtype)
        size = self.number[1] // 8
        reaches = [(side - 1) * stride for side, stride in zip(self.shape, self.strides, strict=True)]
        first = sum(min(reach, 0) for reach in reaches)
        span = np.empty(sum(map(abs, reaches)) + 1, np.uint16 if self.number == _BFLOAT16 else dtype)
        job.session.copy(span.ctypes.data, self.address + first * size, span.nbytes)
        if self.number == _BFLOAT16:
            span = span.astype(np.uint32) << 16
        return np.ndarray(self.shape, dtype, span, -first * dtype.itemsize, [s * dtype.itemsize for s in self.strides])
