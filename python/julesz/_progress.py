"""The progress bar of long calls."""

import contextlib
import sys
import time

_WIDTH = 30
_QUIET_SECONDS = 0.5


def _draw(text: str) -> None:
    # stderr may be None, closed, or a logger's stand-in with only some of a file's methods.
    with contextlib.suppress(AttributeError, ValueError, OSError):
        if sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"):
            print(text, end="", file=sys.stderr, flush=True)


class ProgressBar:
    """Draws on stderr if that is a terminal or a notebook, once a call has proved to be long."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._line = ""

    def __call__(self, share_done: float) -> None:
        if time.monotonic() - self._start >= _QUIET_SECONDS:
            self._line = f"[{'#' * int(share_done * _WIDTH):<{_WIDTH}}] {share_done:4.0%}"
            _draw(f"\r{self._line}")

    def erase(self) -> None:
        if self._line:
            _draw(f"\r{' ' * len(self._line)}\r")
