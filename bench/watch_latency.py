#!/usr/bin/env python3
"""How long `kernelab run --watch` takes from the save of a small kernel to its result.

usage: watch_latency.py KERNELAB [DEVICE]

Each save is new code, so each is compiled. The first pass, which also starts the workers, is given beside it.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

CONFIG = """
problem.n = "2**20"
quick.n = 4096
buffer.x = { type = "f32", shape = "n", init = "uniform" }
buffer.y = { type = "f32", shape = "n", expect = "2 * x[i]" }
variant = [{ source = "k.cu", kernel = "k", grid = "ceil_div(n, 256)", block = 256, args = ["y", "x", "n"] }]
"""

KERNEL = """
__global__ void k(float* y, const float* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && n != -SAVE) y[i] = 2 * x[i];
}
"""

SAVES = 10


def seconds_to_result(output: IO[str], start: float) -> float:
    seen = ""
    for line in output:
        seen += line
        if line.startswith("Watching for changes") and "1 ok" in seen:
            return time.perf_counter() - start
        if line.startswith("Watching for changes"):
            break
    raise SystemExit(f"the pass did not succeed:\n{seen}")


def main(program: str, device: str = "auto") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.toml").write_text(CONFIG)
        (folder / "k.cu").write_text(KERNEL.replace("SAVE", "1"))
        command = [os.path.abspath(program), "run", "k.toml", "--watch", "--device", device]
        environment = {**os.environ, "KERNELAB_CACHE_DIR": str(folder / "cache")}
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            assert process.stdout is not None
            try:
                first = seconds_to_result(process.stdout, start)
                later = []
                for save in range(2, 2 + SAVES):
                    (folder / "new").write_text(KERNEL.replace("SAVE", str(save)))
                    (folder / "new").replace(folder / "k.cu")
                    later.append(seconds_to_result(process.stdout, time.perf_counter()))
            finally:
                process.kill()
    median = statistics.median(later)
    print(f"first pass: {first:.2f} s")
    print(f"save to result: median {median:.2f} s, longest {max(later):.2f} s; {median / first:.2f} of the first pass")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
