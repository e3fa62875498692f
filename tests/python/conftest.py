import subprocess
import sys

import julesz
import numpy as np
import pytest

GPUS = [device.id for device in julesz.devices()[1:] if not device.problem]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not GPUS:
        pytest.skip(julesz.devices()[-1].problem)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def exemplar(rng):
    """Reddish vertical stripes with a period of 8, under noise."""
    stripes = 60 * np.sin(np.arange(32) * np.pi / 4)[None, :, None] + [160, 110, 90]
    return (stripes + rng.normal(0, 5, (32, 32, 3))).astype(np.uint8)


@pytest.fixture
def blobs(rng):
    """Points around three far-apart centres, and the centre of each."""
    truth = rng.integers(3, size=300)
    return (rng.normal(size=(300, 8)) + 20 * np.eye(3, 8)[truth]).astype(np.float32), truth


@pytest.fixture
def python(tmp_path):
    """Runs a script in a fresh interpreter, and requires it to succeed."""

    def run(script, *arguments, **options):
        command = [sys.executable, "-c", script, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, **options)
        assert done.returncode == 0, done.stderr
        return done

    return run
