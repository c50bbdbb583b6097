#!/usr/bin/env python3
"""Shows how time and memory grow with the number of points. The points are tiny, share one compiled kernel and run
on the simulator, so what is left is the runner's own cost. Time is CPU time, which other load on the machine hardly
changes, and memory is that of the largest process."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIG = """
[tune]
A = {{ from = 1, to = {hundreds}, step = 1 }}
B = {{ from = 1, to = 100, step = 1 }}

[buffer]
y = {{ type = "i32", shape = 1, expect = "7" }}

[[variant]]
source = "put.cu"
kernel = "put"
defines = {{ A = false, B = false }}
grid = 1
block = 1
args = ["y", "A", "B"]
"""
SOURCE = "__global__ void put(int* y, int a, int b) { *y = a > 0 && b > 0 ? 7 : 0; }\n"


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """CPU seconds of all its processes, and megabytes at the peak."""
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def measure_phases(program: str, points: int) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "put.cu").write_text(SOURCE)
        (folder / "put.toml").write_text(CONFIG.format(hundreds=points // 100))
        # A shard runs no reporters, which are measured apart.
        run = [program, "run", "put.toml", "--device", "sim", "--out", "run", "--shard", "1/1"]
        phases = {
            "run": run,
            "resume": [*run, "--resume"],
            "report": [program, "report", "run", "--report", "table", "--report", "html"],
            "compare": [program, "compare", "run", "run"],
        }
        figures = {phase: measure(command, folder) for phase, command in phases.items()}
        with (folder / "run/records.shard-1-of-1.jsonl").open() as records:
            if sum(1 for _ in records) != points:
                sys.exit(f"the run does not have {points} records")
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelab", type=Path, default=Path(__file__).parents[1] / "build/bin/kernelab")
    parser.add_argument("--hundreds", type=int, default=100, help="the smaller sweep's points, in hundreds")
    options = parser.parse_args()
    program, points = str(options.kernelab.resolve()), 100 * options.hundreds

    measure_phases(program, 100)  # Fills the compile cache.
    small, large = (measure_phases(program, count) for count in (points, 10 * points))
    print(f"{'':8}{points:>12} points{10 * points:>14} points      growth (10 is linear)")
    for phase, (seconds, memory) in small.items():
        more_seconds, more_memory = large[phase]
        print(
            f"{phase:8}{seconds:8.2f} s {memory:5.0f} MB  {more_seconds:8.2f} s {more_memory:5.0f} MB"
            f"      time {more_seconds / seconds:.1f}, memory {more_memory / memory:.1f}"
        )


if __name__ == "__main__":
    main()
