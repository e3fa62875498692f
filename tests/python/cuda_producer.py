"""CUDA arrays by ctypes alone, which share no code with julesz's own handling of DLPack."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from functools import cache

import numpy as np

CUDA, COPY_EITHER_WAY, NON_BLOCKING = 2, 4, 1
CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
BFLOAT = 4
NAME = b"dltensor"


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager", c_void_p),
        ("deleter", c_void_p),
    )


new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
# Nothing is freed, so that no deleter is needed.
exported = []


@cache
def runtime():
    preloaded = ctypes.CDLL(None)
    return preloaded if hasattr(preloaded, "cudaMalloc") else ctypes.CDLL("libcudart.so.13")


def call(name, *arguments):
    assert getattr(runtime(), name)(*arguments) == 0, name


def create(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


def current_gpu():
    index = c_int32()
    call("cudaGetDevice", byref(index))
    return index.value


class OnGpu:
    """`view(values)`, whose bytes are still on their way, on a stream of their own."""

    def __init__(self, values, view=lambda array: array, code=None, gpu=0):
        base = np.ascontiguousarray(values)
        self.view, self.gpu = view(base), gpu
        self.shape = self.view.shape
        self.code = CODES[base.dtype.kind] if code is None else code
        self.offset = self.view.ctypes.data - base.ctypes.data
        before = current_gpu()
        call("cudaSetDevice", gpu)
        self.memory = create("cudaMalloc", c_size_t(base.nbytes))
        self.stream = create("cudaStreamCreateWithFlags", NON_BLOCKING)
        pinned = create("cudaMallocHost", c_size_t(base.nbytes))
        ctypes.memmove(pinned, base.ctypes.data, base.nbytes)
        call("cudaMemcpyAsync", self.memory, pinned, c_size_t(base.nbytes), COPY_EITHER_WAY, self.stream)
        call("cudaSetDevice", before)

    def gpu_by_the_runtime(self):
        attributes = (c_int32 * 64)()
        call("cudaPointerGetAttributes", attributes, self.memory)
        return attributes[1]

    def __dlpack_device__(self):
        return CUDA, self.gpu

    def __dlpack__(self, stream=None):
        filled = create("cudaEventCreate")
        call("cudaEventRecord", filled, self.stream)
        call("cudaStreamWaitEvent", c_void_p(stream), filled, 0)
        view, axes = self.view, c_int64 * self.view.ndim
        shape, strides = axes(*view.shape), axes(*(stride // view.itemsize for stride in view.strides))
        device = (c_int32 * 2)(CUDA, self.gpu)
        tensor = ManagedTensor(
            self.memory, device, view.ndim, self.code, 8 * view.itemsize, 1, shape, strides, self.offset
        )
        exported.append(tensor)
        return new_capsule(ctypes.addressof(tensor), NAME, None)


def from_gpu(array):
    """Reads a dense CUDA array as a consumer would, on a new stream."""
    stream = create("cudaStreamCreateWithFlags", NON_BLOCKING)
    capsule = array.__dlpack__(stream=stream.value)
    tensor = ManagedTensor.from_address(open_capsule(capsule, NAME))
    assert tuple(tensor.device) == array.__dlpack_device__()
    assert tensor.device[0] == CUDA
    kind = {code: kind for kind, code in CODES.items()}[tensor.code]
    values = np.empty(tensor.shape[: tensor.ndim], f"{kind}{tensor.bits // 8}")
    source = c_void_p(tensor.data + tensor.byte_offset)
    call("cudaMemcpyAsync", c_void_p(values.ctypes.data), source, c_size_t(values.nbytes), COPY_EITHER_WAY, stream)
    call("cudaStreamSynchronize", stream)
    return values
