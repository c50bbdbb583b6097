"""Kernel Tuner's side of side_by_side.py: the sweep of sweep.toml, with its default settings.

usage: kernel_tuner_side.py BACKEND AXES_AS_JSON RESULT_FILE
"""

import json
import sys
import time
from pathlib import Path

import kernel_tuner
import numpy as np

N = 2048


def main() -> None:
    backend, axes, result_file = sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3])
    generator = np.random.default_rng(0)
    a, b = (generator.uniform(-1, 1, (N, N)).astype(np.float32) for _ in range(2))
    expected = (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float32)

    # Only the sweep is timed: not the start of Python, the imports or the expected result.
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "tiled_gemm",
        (Path(__file__).parent / "tiled_gemm.cu").read_text(),
        (N, N),
        [np.zeros_like(a), a, b, np.int32(N)],
        {**axes, "block_size_x": [32, 64, 128, 256, 512, 1024]},
        restrictions=["block_size_x * TM * TN == BM * BN"],
        grid_div_x=["BN"],
        grid_div_y=["BM"],
        answer=[expected, None, None, None],
        atol=1e-4 * float(np.sqrt(np.mean(np.square(expected)))),  # kernelab's default for f32
        lang=backend,
        quiet=True,
    )
    seconds = time.perf_counter() - start

    points = [
        {"tune": {name: int(result[name]) for name in axes}, "time_us": 1000 * float(result["time"])}
        for result in results
        if isinstance(result.get("time"), float | np.floating)
    ]
    result_file.write_text(json.dumps({"seconds": seconds, "points": points}))


if __name__ == "__main__":
    main()
