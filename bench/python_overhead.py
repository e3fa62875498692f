"""Time the installed Python package: large calls beside the C++ time that the command reports, and whole tiny calls.

The two sides take turns, each with a fresh context, and the least of their times are compared.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import julesz
import numpy as np
from PIL import Image

EXEMPLAR = Path(__file__).resolve().parents[1] / "docs/images/gravel.jpg"
COMMAND = [sys.executable, "-c", "import _julesz_command; _julesz_command.main()"]


def compare(name: str, call: Callable[[], object], arguments: str, folder: Path, device: str, turns: int) -> None:
    command = [*COMMAND, *arguments.split(), "--device", device, "--json"]
    python, native = [], []
    for _ in range(turns):
        native.append(json.loads(subprocess.check_output(command, cwd=folder))["seconds"])
        julesz.release_memory()
        julesz.kmeans([[0]], 1, device=device)
        start = time.perf_counter()
        call()
        python.append(time.perf_counter() - start)
    print(f"{name:<44} {min(python):7.3f} s  C++ {min(native):7.3f} s  {min(python) / min(native) - 1:+.1%}")


def time_large_calls(folder: Path, device: str, turns: int) -> None:
    rng = np.random.default_rng(0)
    exemplar = np.asarray(Image.open(EXEMPLAR).convert("RGB"))
    Image.fromarray(exemplar).save(folder / "exemplar.png")
    points = rng.standard_normal((1 << 19, 64), np.float32)
    np.save(folder / "points.npy", points)
    unary, pairwise = rng.integers(100, size=(1024, 1024, 16), dtype=np.int32), julesz.potts_costs(16, 20)
    np.save(folder / "unary.npy", unary)
    np.save(folder / "pairwise.npy", pairwise)
    cases: dict[str, tuple[Callable[[], object], str]] = {
        "synthesize, 4096 x 4096 RGB": (
            lambda: julesz.synthesize(exemplar, 4096, device=device),
            "synth exemplar.png -o out.ppm --size 4096",
        ),
        "kmeans, 2^19 x 64, k = 256, 10 iterations": (
            lambda: julesz.kmeans(points, 256, iterations=10, device=device),
            "cluster points.npy -o out --k 256 --iterations 10 --no-pictures",
        ),
        "solve, 1024 x 1024 x 16, TRW-S": (
            lambda: julesz.solve(julesz.GridModel(unary, pairwise), method="trws", iterations=10, device=device),
            "solve . --method trws --iterations 10",
        ),
        "lattice, 4096 x 4096, 200 sweeps": (
            lambda: julesz.lattice(4096, sweeps=200, device=device),
            "lattice --size 4096 --sweeps 200",
        ),
    }
    for name, (call, arguments) in cases.items():
        compare(name, call, arguments, folder, device, turns)


def time_tiny_calls(device: str) -> None:
    doubles = np.random.default_rng(0).random((4, 2))
    floats, bonds = doubles.astype(np.float32), np.zeros((2, 2), np.uint8)
    model = julesz.GridModel(np.zeros((2, 2, 2), np.int32), julesz.potts_costs(2, 1))
    cases: dict[str, Callable[[], object]] = {
        "label_components, 2 x 2": lambda: julesz.label_components(bonds, edges="open", device=device),
        "lattice, 2 x 2, 1 sweep": lambda: julesz.lattice(2, sweeps=1, device=device),
        "solve, 2 x 2 x 2, ICM": lambda: julesz.solve(model, method="icm", device=device),
        "assign, 4 x 2": lambda: julesz.assign(floats, floats, device=device),
        "assign, 4 x 2, float64": lambda: julesz.assign(doubles, doubles, device=device),
        "kmeans, 4 x 2, k = 2": lambda: julesz.kmeans(floats, 2, device=device),
    }
    for name, call in cases.items():
        print(f"{name:<44} {min(timeit.repeat(call, number=20, repeat=200)) / 20 * 1e6:7.0f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--turns", type=int, default=7, help="0 times only the tiny calls")
    arguments = parser.parse_args()
    time_tiny_calls(arguments.device)
    if arguments.turns > 0:
        with tempfile.TemporaryDirectory() as folder:
            time_large_calls(Path(folder), arguments.device, arguments.turns)


if __name__ == "__main__":
    main()
