"""Run `julesz stereo` and OpenCV's StereoSGBM on a rectified pair, and compare their errors and times on the CPU."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

JULESZ = Path(__file__).resolve().parents[2] / "build/release/bin/julesz"
RUNS = 5


def read(path: str, flags: int) -> NDArray[np.generic]:
    image = cv2.imread(path, flags)
    if image is None:
        raise SystemExit(f"cannot read {path}")
    return np.asarray(image)


def run_julesz(left: str, right: str, labels: int) -> tuple[NDArray[np.float32], float]:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/disparities.npy"
        command = [str(JULESZ), "stereo", left, right, "--labels", str(labels), "-o", output, "--device", "cpu"]
        report = json.loads(subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout)
        return np.load(output), report["seconds"]


def run_sgbm(left: str, right: str, labels: int) -> tuple[NDArray[np.float32], float]:
    """Pad the left edge, which SGBM would leave blank, and give each hole the smaller disparity beside it."""
    span = -(-labels // 16) * 16
    padded = [np.pad(read(path, cv2.IMREAD_COLOR), ((0, 0), (span, 0), (0, 0)), "edge") for path in (left, right)]
    matcher = cv2.StereoSGBM.create(numDisparities=span, blockSize=3, P1=216, P2=864)
    start = time.perf_counter()
    found = matcher.compute(*padded)[:, span:] / 16
    seconds = time.perf_counter() - start
    columns = np.arange(found.shape[1])
    beside = []
    for step in (1, -1):
        row = np.where(found < 0, np.inf, found)[:, ::step]
        nearest = np.maximum.accumulate(np.where(np.isfinite(row), columns, 0), axis=1)
        beside.append(np.take_along_axis(row, nearest, axis=1)[:, ::step])
    return np.minimum(beside[0], beside[1]).astype(np.float32), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("left")
    parser.add_argument("right")
    parser.add_argument("truth", help="a picture of the left view's disparities, with 0 where they are unknown")
    parser.add_argument("--labels", type=int, required=True)
    parser.add_argument("--truth-scale", type=float, required=True, help="grey levels for each pixel of disparity")
    parser.add_argument("--mask", help="score only where this picture is white")
    arguments = parser.parse_args()
    truth = read(arguments.truth, cv2.IMREAD_ANYDEPTH) / arguments.truth_scale
    scored = truth > 0
    if arguments.mask:
        scored &= read(arguments.mask, cv2.IMREAD_GRAYSCALE) == 255
    results = {}
    for name, run in (("julesz", run_julesz), ("sgbm", run_sgbm)):
        runs = [run(arguments.left, arguments.right, arguments.labels) for _ in range(RUNS)]
        bad = 100 * float(np.mean(np.abs(runs[0][0] - truth)[scored] > 1))
        results[name] = {"bad_percent": round(bad, 2), "seconds": round(statistics.median(t for _, t in runs), 4)}
    print(json.dumps(results))


if __name__ == "__main__":
    main()
