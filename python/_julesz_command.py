"""Starts the `julesz` command. It stands outside the package so that the command need not wait for NumPy to load."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("julesz") / "bin" / "julesz"
    if not program.exists():
        sys.exit("julesz: this package was built with JULESZ_IO=OFF, which leaves out the command")
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, ["julesz", *sys.argv[1:]])
