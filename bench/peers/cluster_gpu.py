"""Time Lloyd iterations in flash-kmeans and in PyTorch, as GPU baselines for `julesz-bench cluster/steps/floats`.

Both hold normal random points on the device in half precision, so neither finds each point's nearest centre exactly.
"""

import argparse
import importlib.util
import json
import statistics
import time

import torch
from torch import Tensor

ITERATIONS = 10
CHUNK = 1 << 16


def run_torch(points: Tensor, centres: Tensor) -> None:
    for _ in range(ITERATIONS):
        biases = -0.5 * centres.square().sum(1)
        labels = torch.cat([torch.addmm(biases, chunk, centres.T).argmax(1) for chunk in points.split(CHUNK)])
        sums = torch.zeros_like(centres, dtype=torch.float).index_add_(0, labels, points.float())
        centres = (sums / labels.bincount(minlength=len(centres)).clamp(min=1)[:, None]).half()


def run_flash_kmeans(points: Tensor, centres: Tensor) -> None:
    from flash_kmeans import batch_kmeans_Euclid

    batch_kmeans_Euclid(points[None], len(centres), max_iters=ITERATIONS, init_centroids=centres[None])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1 << 22)
    parser.add_argument("--dimensions", type=int, default=128)
    parser.add_argument("--k", type=int, default=1024)
    arguments = parser.parse_args()
    points = torch.randn(arguments.points, arguments.dimensions, device="cuda", dtype=torch.half)
    peers = {"torch": run_torch, "flash_kmeans": run_flash_kmeans}
    for name in filter(importlib.util.find_spec, peers):
        runs = []
        for _ in range(7):
            start = time.perf_counter()
            peers[name](points, points[: arguments.k].clone())
            torch.cuda.synchronize()
            runs.append(time.perf_counter() - start)
        seconds = statistics.median(runs[2:])
        rate = 2 * ITERATIONS * points.numel() * arguments.k / seconds / 1e12
        print(json.dumps({"program": name, "device": torch.cuda.get_device_name(), "seconds": seconds, "tflops": rate}))


if __name__ == "__main__":
    main()
