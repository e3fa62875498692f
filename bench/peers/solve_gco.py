"""Time `julesz solve` on the CPU and gco's expansion and swap moves to within 1% of a model's lower bound.

The model is a folder of integer arrays. Both sides start from arrays in memory. gco is timed move by move from all
labels 0, without the time that it takes to measure its energy. Each time is the median of its runs.
"""

import argparse
import json
import math
import statistics
import subprocess
import time
from pathlib import Path

import gco
import numpy as np

JULESZ = Path(__file__).resolve().parents[2] / "build/release/bin/julesz"
GAP = 0.01


def run_julesz(folder: Path, *options: str) -> tuple[list[dict[str, float]], float]:
    command = [str(JULESZ), "solve", str(folder), "--device", "cpu", "--json", *options]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return report["trace"], report["lower_bound"]


def time_julesz(folder: Path, target: float, threads: int) -> float:
    trace, _ = run_julesz(folder, "--threads", str(threads))
    return next((point["seconds"] for point in trace if point["energy"] <= target), math.inf)


def time_gco(folder: Path, target: float, moves: str) -> float:
    names = ("unary", "pairwise", "weight_right", "weight_down")
    unary, pairwise, right, down = (np.load(folder / f"{name}.npy") for name in names)
    height, width, labels = unary.shape
    if moves == "expansion" and (pairwise[:, None, :] > pairwise[:, :, None] + pairwise[None]).any():
        return math.inf  # gco takes only metrics.
    sites = np.arange(height * width).reshape(height, width)
    edges = [np.r_[a.ravel(), b.ravel()] for a, b in ((sites[:, :-1], sites[:-1]), (sites[:, 1:], sites[1:]))]
    start = time.perf_counter()
    solver = gco.GCO()
    solver.create_general_graph(sites.size, labels, False)
    solver.set_data_cost(unary.reshape(-1, labels))
    solver.set_all_neighbors(*edges, np.r_[right.ravel(), down.ravel()])
    solver.set_smooth_cost(pairwise)
    seconds = time.perf_counter() - start
    move = solver.expansion_on_alpha if moves == "expansion" else solver.alpha_beta_swap
    pairs = [(a, b) for a in range(labels) for b in range(labels - 1, a, -1)]  # In gco's own order.
    cycle = [(a,) for a in range(labels)] if moves == "expansion" else pairs
    energy, before = solver.compute_energy(), math.inf
    while target < energy < before:
        before = energy
        for chosen in cycle:
            start = time.perf_counter()
            move(*chosen)
            seconds += time.perf_counter() - start
            if (energy := solver.compute_energy()) <= target:
                break
    solver.destroy_graph()
    return seconds if energy <= target else math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    _, bound = run_julesz(arguments.model, "--method", "trws", "--gap", "0", "--iterations", "500")
    target = bound * (1 + GAP)
    turns = [
        {f"julesz_{threads}_threads": time_julesz(arguments.model, target, threads) for threads in (1, 2)}
        | {f"gco_{moves}": time_gco(arguments.model, target, moves) for moves in ("expansion", "swap")}
        for _ in range(arguments.runs)
    ]
    medians = {key: statistics.median(turn[key] for turn in turns) for key in turns[0]}
    seconds = {key: round(value, 4) if math.isfinite(value) else None for key, value in medians.items()}
    print(json.dumps({"lower_bound": bound, "seconds": seconds}))


if __name__ == "__main__":
    main()
