"""The progress bar of long calls."""

import sys
import time

_WIDTH = 30
_QUIET_SECONDS = 0.5


class ProgressBar:
    """Draws on stderr if that is a terminal, once a call has proved to be long."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._is_drawn = False

    def __call__(self, share_done: float) -> None:
        if time.monotonic() - self._start < _QUIET_SECONDS or sys.stderr is None or not sys.stderr.isatty():
            return
        self._is_drawn = True
        filled = "#" * int(share_done * _WIDTH)
        print(f"\r[{filled:<{_WIDTH}}] {share_done:4.0%}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._is_drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
