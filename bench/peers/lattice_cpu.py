"""Time `julesz-bench lattice` on the CPU beside its rivals, in turns, at 4096x4096 and the critical point.

The heat bath's rivals are the two loops in lattice_byte_loop.cpp, built for this processor. A whole Swendsen-Wang
sweep is set against OpenCV's `connectedComponents` alone, on the doubled grid of sites and bonds.
Rates are site updates per nanosecond, and each is the best of its turns.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 4096


def output_of(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def time_julesz(program: Path, sampler: str, threads: int, folder: Path) -> float:
    workload, report = f"lattice/{sampler}/ising/{SIDE}x{SIDE}", folder / "report.json"
    output_of(program, workload, "--json", report, "--threads", threads)
    results = json.loads(report.read_text())["results"]
    return next(float(r["rate"]) for r in results if r["workload"] == workload and r["device"] == "cpu")


def time_byte_loop(program: Path, loop: str, threads: int) -> float:
    result = json.loads(output_of(program, loop, SIDE, 200, threads))
    if abs(result["energy"] + math.sqrt(2)) > 0.05:
        raise SystemExit(f"the {loop} byte loop ended with the wrong energy, {result['energy']}")
    return float(result["updates_per_ns"])


def draw_doubled_grid() -> NDArray[np.uint8]:
    """Every site is set, and half of the bonds, as at the critical point. Here the bonds are independent."""
    generator = np.random.default_rng(0)
    grid = np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    grid[::2, ::2] = 1
    grid[::2, 1::2], grid[1::2, ::2] = generator.integers(0, 2, (2, SIDE, SIDE), np.uint8)
    return grid


def time_opencv(grid: NDArray[np.uint8], threads: int) -> float:
    cv2.setNumThreads(threads)
    labels = np.ones(grid.shape, np.int32)  # Written now, so that page faults are not timed.
    start = time.perf_counter()
    cv2.connectedComponents(grid, labels, connectivity=4)
    return SIDE * SIDE / (time.perf_counter() - start) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--bench", type=Path, default=Path(__file__).parents[2] / "build/release/bin/julesz-bench")
    arguments = parser.parse_args()
    bench, grid, results = arguments.bench.resolve(), draw_doubled_grid(), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        byte_loop, source = folder / "byte_loop", Path(__file__).with_name("lattice_byte_loop.cpp")
        flags = ["-std=c++23", "-O3", "-march=native", "-pthread"]
        if os.uname().machine == "x86_64":
            flags.append("-mprefer-vector-width=512")
        output_of(*os.environ.get("CXX", "g++").split(), *flags, source, "-o", byte_loop)
        for threads in arguments.threads:
            turns = [
                {
                    "julesz_gibbs": time_julesz(bench, "gibbs", threads, folder),
                    "plain_byte_loop": time_byte_loop(byte_loop, "plain", threads),
                    "tuned_byte_loop": time_byte_loop(byte_loop, "tuned", threads),
                    "julesz_swendsen_wang": time_julesz(bench, "sw", threads, folder),
                    "opencv_labelling": time_opencv(grid, threads),
                }
                for _ in range(arguments.runs)
            ]
            rates = {key: max(turn[key] for turn in turns) for key in turns[0]}
            ratios = {
                "plain_byte_loop": rates["julesz_gibbs"] / rates["plain_byte_loop"],
                "tuned_byte_loop": rates["julesz_gibbs"] / rates["tuned_byte_loop"],
                "opencv_labelling": rates["julesz_swendsen_wang"] / rates["opencv_labelling"],
            }
            results.append({"threads": threads, "updates_per_ns": rates, "julesz_over": ratios})
    print(json.dumps({"size": SIDE, "opencv": cv2.__version__, "results": results}, indent=2))


if __name__ == "__main__":
    main()
