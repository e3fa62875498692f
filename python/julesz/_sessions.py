"""Lends each call a session of the engine, and keeps it for the next: opening one costs more than a small job."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from . import _core
from ._errors import DeviceError, InvalidArgumentError
from ._progress import ProgressBar


class RunOptions(TypedDict, total=False):
    """The keywords that every computing function takes.

    Attributes:
        device: "auto", "cpu", "cuda" or "cuda:N". "auto" takes the GPU of a CUDA array, or else a usable GPU, or else
            the CPU.
        threads: The most host threads to use; 0 means all.
        instruction_set: One of `instruction_sets()`, or "auto" for the best.
        memory_limit: A job that needs more bytes than this on its device is refused; 0 means whatever is free.
        progress: True for a bar on a terminal or in a notebook, False for none, or a function that is told the share
            done, up to ten times a second. If it raises, the call stops.
    """

    device: str
    threads: int
    instruction_set: str
    memory_limit: int
    progress: bool | Callable[[float], object]


@dataclass(frozen=True)
class Device:
    """A processor that julesz found.

    Attributes:
        id: "cpu" or "cuda:N", as `device=` takes it.
        processors: Hardware threads of a CPU, or multiprocessors of a GPU.
        memory: Bytes installed.
        architecture: The CPU's best instruction set, or the GPU's compute capability.
        problem: Why it cannot be used; empty when it can.
    """

    id: str
    name: str
    processors: int
    memory: int
    architecture: str
    problem: str


class _Process:
    """What this process has started, and what its parent had. Neither threads nor CUDA survive a fork."""

    def __init__(self) -> None:
        self.idle: dict[tuple[Any, ...], list[_core.Session]] = {}
        self.inherited: list[object] = []
        self.has_threads = self.has_gpu = False
        self.lost_threads = self.lost_gpu = False

    def begin_child(self) -> None:
        # Closing the parent's sessions would wait for threads and streams that are not here.
        self.inherited.append(self.idle)
        self.idle = {}
        self.lost_threads, self.lost_gpu = self.has_threads, self.has_gpu

    def idle_for(self, options: tuple[Any, ...]) -> list[_core.Session]:
        """Only two sets of options keep their sessions, each of which holds memory."""
        if (sessions := self.idle.get(options)) is None:
            sessions = []
            self.idle = dict([*self.idle.copy().items()][-1:]) | {options: sessions}
        return sessions

    def open(self, options: dict[str, Any]) -> _core.Session:
        if self.lost_threads:
            options["threads"] = 1
        if self.lost_gpu and options["device"] == "auto":
            options["device"] = "cpu"
        if self.lost_gpu and str(options["device"]).startswith("cuda"):
            raise DeviceError("CUDA does not work after a fork; start processes with the 'spawn' method")
        self.has_threads |= options["threads"] != 1
        session = _core.Session(options)
        self.has_gpu |= session.device != "cpu"
        return session


_process = _Process()
os.register_at_fork(after_in_child=_process.begin_child)


def _device_for_arrays(device: str, gpu: int) -> str:
    if device not in ("auto", "cuda", f"cuda:{gpu}"):
        raise InvalidArgumentError(f"an array is on cuda:{gpu}, so device cannot be {device!r}")
    return f"cuda:{gpu}"


def _restore_gpu(index: int | None) -> None:
    """PyTorch and CuPy share the thread's current GPU with the engine, which changes it."""
    if index is not None and index != _core.current_gpu():
        # The engine may have left it because it is not usable.
        with contextlib.suppress(DeviceError):
            _core.set_current_gpu(index)


def _ctrl_c_would_raise() -> bool:
    return threading.current_thread() is threading.main_thread() and (
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )


class Job:
    """One call's use of a session. `gpu` is where the call's CUDA arrays are, if it has any."""

    def __init__(self, gpu: int | None = None, /, **run: Unpack[RunOptions]) -> None:
        self.gpu = gpu
        self._options: dict[str, Any] = {**_core.CONTEXT, **run}
        progress = self._options.pop("progress", True)
        if len(self._options) > len(_core.CONTEXT):
            raise TypeError(f"unexpected keyword argument {min(self._options.keys() - _core.CONTEXT.keys())!r}")
        self._progress = progress if callable(progress) else ProgressBar() if progress else None
        if gpu is not None:
            self._options["device"] = _device_for_arrays(self._options["device"], gpu)

    def __enter__(self) -> "Job":
        # A list pops and appends atomically, so there is no lock for a fork to leave held.
        self._idle = _process.idle_for(tuple(self._options.values()))
        try:
            session = self._idle.pop()
        except IndexError:
            session = None
        may_use_gpu = not _process.lost_gpu and (session.device if session else self._options["device"]) != "cpu"
        self._callers_gpu = _core.current_gpu() if may_use_gpu else None
        self.session = session or _process.open(self._options)
        if self.gpu is not None:
            _core.set_current_gpu(self.gpu)
        self.session.watch(self._progress, _ctrl_c_would_raise())
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.session.watch(None, False)
        if isinstance(self._progress, ProgressBar):
            self._progress.erase()
        if kind is not None and self.gpu is not None:
            # Queued kernels may still read the caller's arrays.
            self.session.wait()
        _restore_gpu(self._callers_gpu)
        if kind is not DeviceError:
            self._idle.append(self.session)


def devices() -> list[Device]:
    """The CPU, then every GPU. With no GPU, a last entry whose id is "cuda" says why."""
    callers_gpu = _core.current_gpu()
    found = [Device(**fields) for fields in _core.list_devices()]
    _process.has_gpu |= callers_gpu is not None
    _restore_gpu(callers_gpu)
    return found


def instruction_sets() -> list[str]:
    """Those that the CPU path can use on this machine, best first."""
    return _core.list_instruction_sets()


def release_memory() -> None:
    """Frees the memory that finished calls have kept for the next, on the host and on GPUs."""
    _process.idle = {}
