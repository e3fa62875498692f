"""The engine's errors. Each is also the built-in exception that Python code would expect."""


class Error(Exception):
    """The base of julesz's own errors, and a write that failed."""


class InvalidArgumentError(Error, ValueError):
    """An option, an array or a file that the caller can put right."""


class OutOfMemoryError(Error, MemoryError):
    """A job that does not fit. The message names the bytes needed."""


class DeviceError(Error, RuntimeError):
    """A GPU that is missing or that failed."""
