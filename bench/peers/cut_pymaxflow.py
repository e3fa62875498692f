"""Time `julesz solve --method cut` on the CPU beside PyMaxflow, in turns, on an image tiled to one megapixel.

A pixel pays its L1 distance in RGB from its label's colour. Neighbours with different labels pay
floor(K / (100 + their squared difference in RGB)). Both sides start from arrays in memory, so the times include
building the graph and reading off the labels. Each is the best of its turns.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import maxflow
import numpy as np
from numpy.typing import NDArray

SIDE = 1024
COLOURS = np.array([(66, 110, 83), (185, 120, 87)])

Model = dict[str, NDArray[np.int32]]


def make_model(path: Path, strength: int) -> Model:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if picture is None:
        raise SystemExit(f"cannot read {path} as an image")
    places = np.arange(SIDE)
    rgb = picture[places % picture.shape[0]][:, places % picture.shape[1], ::-1].astype(np.int32)
    arrays = {
        "unary": np.abs(rgb[:, :, None] - COLOURS).sum(axis=3),
        "pairwise": 1 - np.eye(2),
        "weight_right": strength // (100 + np.square(np.diff(rgb, axis=1)).sum(axis=2)),
        "weight_down": strength // (100 + np.square(np.diff(rgb, axis=0)).sum(axis=2)),
    }
    return {name: np.ascontiguousarray(array, np.int32) for name, array in arrays.items()}


def run_julesz(program: Path, folder: Path, threads: int) -> tuple[float, int]:
    command = [program, "solve", folder, "--method", "cut", "--device", "cpu", "--threads", threads, "--json"]
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{program} failed: {result.stderr.strip()}")
    report = json.loads(result.stdout)
    return float(report["seconds"]), int(report["energy"])


def run_pymaxflow(model: Model) -> tuple[float, int]:
    right, down = np.pad(model["weight_right"], ((0, 0), (0, 1))), np.pad(model["weight_down"], ((0, 1), (0, 0)))
    start = time.perf_counter()
    graph = maxflow.Graph[int](SIDE * SIDE, 2 * SIDE * SIDE)
    nodes = graph.add_grid_nodes((SIDE, SIDE))
    graph.add_grid_edges(nodes, right, np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]]), symmetric=True)
    graph.add_grid_edges(nodes, down, np.array([[0, 0, 0], [0, 0, 0], [0, 1, 0]]), symmetric=True)
    graph.add_grid_tedges(nodes, model["unary"][..., 1], model["unary"][..., 0])
    energy = graph.maxflow()
    graph.get_grid_segments(nodes)
    return time.perf_counter() - start, int(energy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("--strengths", type=int, nargs="+", default=[10_000, 200_000], help="values of K")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--julesz", type=Path, default=Path(__file__).parents[2] / "build/release/bin/julesz")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as name:
        for strength in arguments.strengths:
            model = make_model(arguments.image, strength)
            for key, array in model.items():
                np.save(Path(name) / f"{key}.npy", array)
            turns = [
                {"pymaxflow": run_pymaxflow(model)}
                | {
                    f"julesz_{n}_threads": run_julesz(arguments.julesz.resolve(), Path(name), n)
                    for n in arguments.threads
                }
                for _ in range(arguments.runs)
            ]
            energies = {energy for turn in turns for _, energy in turn.values()}
            if len(energies) > 1:
                raise SystemExit(f"the minima differ at K = {strength}: {sorted(energies)}")
            seconds = {key: min(turn[key][0] for turn in turns) for key in turns[0]}
            ratios = {key: seconds["pymaxflow"] / value for key, value in seconds.items() if key != "pymaxflow"}
            results.append({"K": strength, "energy": energies.pop(), "seconds": seconds, "speed_up": ratios})
    print(json.dumps({"size": SIDE, "pymaxflow": maxflow.__version__, "results": results}, indent=2))


if __name__ == "__main__":
    main()
