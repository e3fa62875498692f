"""Run `julesz cluster` and other k-means programs on one N x d .npy file, and compare their times and inertias.

julesz is timed as a whole command, with its start-up, its k-means++ start and its files. The peers are timed in memory,
from random points, with sampling and early stopping off.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

JULESZ = Path(__file__).resolve().parents[2] / "build/release/bin/julesz"
Matrix = NDArray[np.float32]


def run_julesz(path: str, clusters: int, iterations: int) -> tuple[Matrix, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(JULESZ), "cluster", path, "-o", folder, "--k", str(clusters), "--iterations", str(iterations)]
        start = time.perf_counter()
        subprocess.run([*command, "--device", "cpu", "--quiet"], check=True)
        seconds = time.perf_counter() - start
        return np.load(f"{folder}/centres.npy"), seconds


def run_sklearn(points: Matrix, clusters: int, iterations: int) -> Matrix:
    from sklearn.cluster import KMeans

    model = KMeans(clusters, init="random", n_init=1, max_iter=iterations, tol=0, random_state=0)
    return np.asarray(model.fit(points).cluster_centers_)


def run_faiss(points: Matrix, clusters: int, iterations: int) -> Matrix:
    import faiss

    model = faiss.Kmeans(points.shape[1], clusters, niter=iterations, max_points_per_centroid=len(points))
    model.train(points)
    return np.asarray(model.centroids)


def run_superkmeans(points: Matrix, clusters: int, iterations: int) -> Matrix:
    from superkmeans import SuperKMeans

    model = SuperKMeans(
        clusters,
        points.shape[1],
        iters=iterations,
        sampling_fraction=1.0,
        hierarchical=False,
        max_points_per_cluster=len(points),
        early_termination=False,
    )
    return np.asarray(model.train(points))


def inertia(points: Matrix, centres: Matrix) -> float:
    wide = centres.astype(np.float64)
    lengths = (wide**2).sum(axis=1)
    total = 0.0
    for start in range(0, len(points), 1024):
        block = points[start : start + 1024].astype(np.float64)
        total += float((lengths - 2 * block @ wide.T).min(axis=1).sum() + (block**2).sum())
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points")
    parser.add_argument("--k", type=int, default=1024)
    parser.add_argument("--iterations", type=int, default=10)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    points = np.load(arguments.points).astype(np.float32)
    peers = {"sklearn": run_sklearn, "faiss": run_faiss, "superkmeans": run_superkmeans}

    def run(name: str) -> tuple[Matrix, float]:
        if name == "julesz":
            return run_julesz(arguments.points, arguments.k, arguments.iterations)
        importlib.import_module(name)
        start = time.perf_counter()
        return peers[name](points, arguments.k, arguments.iterations), time.perf_counter() - start

    for name in ["julesz", *filter(importlib.util.find_spec, peers)]:
        runs = [run(name) for _ in range(arguments.runs)]
        seconds = round(statistics.median(seconds for _, seconds in runs), 3)
        print(json.dumps({"program": name, "seconds": seconds, "inertia": inertia(points, runs[0][0])}), flush=True)


if __name__ == "__main__":
    main()
