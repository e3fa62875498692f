"""Time `julesz synth`, or with --hole `julesz inpaint`, on the CPU beside G'MIC's patch-based method, in turns.

Each is a whole process that reads the exemplar and writes a PNG. G'MIC (Debian's `gmic`) times its own computation.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    output: str
    seconds: float
    peak_bytes: int


def run(command: list[str], folder: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed: {output.strip()}")
    return Run(output, time.perf_counter() - start, usage.ru_maxrss * 1024)


def summarise(runs: list[Run], computation_pattern: str, pixels: int) -> dict[str, float]:
    return {
        "computation_seconds": statistics.median(float(re.findall(computation_pattern, r.output)[-1]) for r in runs),
        "process_seconds": statistics.median(r.seconds for r in runs),
        "peak_bytes_per_pixel": max(r.peak_bytes for r in runs) / pixels,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exemplar", type=Path)
    parser.add_argument("--hole", type=Path, help="a grey PNG that is white in the hole")
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--julesz", type=Path, default=Path(__file__).parents[2] / "build/release/bin/julesz")
    arguments = parser.parse_args()
    size = arguments.size
    # G'MIC reads commands in file names, so it is given a plain one.
    exemplar = "exemplar" + re.sub(r"[^.\w]", "", arguments.exemplar.suffix)
    if arguments.hole:
        our_job = f"inpaint {exemplar} --hole hole.png"
        their_job = f"{exemplar} hole.png tic inpaint_matchpatch[0] [1] toc keep[0]"
    else:
        our_job = f"synth {exemplar} --size {size}"
        their_job = f"{exemplar} tic syntexturize_matchpatch {size},{size} toc"
    ours = [str(arguments.julesz.resolve()), *f"{our_job} -o a.png --device cpu --json".split()]
    theirs = f"gmic {their_job} output b.png".split()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(arguments.exemplar, Path(folder, exemplar))
        if arguments.hole:
            shutil.copy(arguments.hole, Path(folder, "hole.png"))
        turns = [(run(ours, folder), run(theirs, folder)) for _ in range(arguments.runs)]
    made = json.loads(turns[0][0].output)
    pixels = made["width"] * made["height"]
    julesz = summarise([turn[0] for turn in turns], r'"seconds":\s*([\d.e-]+)', pixels)
    gmic = summarise([turn[1] for turn in turns], r"Elapsed time: ([\d.]+)", pixels)
    ratios = {name: gmic[name] / julesz[name] for name in julesz}
    print(json.dumps({"pixels": pixels, "julesz": julesz, "gmic": gmic, "gmic_over_julesz": ratios}, indent=2))


if __name__ == "__main__":
    main()
