"""The occupancy that `inspect` works out without a GPU is the one that the driver gives."""

import json
import unittest

from harness import ProgramTest, require_gpu

SOURCE = """
__global__ void hold(volatile float* p) {
    __shared__ float tile[100];
    float held[HELD];
    tile[threadIdx.x % 100] = 1;
#pragma unroll
    for (int i = 0; i < HELD; ++i) held[i] = p[i];
#pragma unroll
    for (int i = 0; i < HELD; ++i) p[i] = held[HELD - 1 - i] * tile[blockIdx.x];
}
"""

CONFIG = """
[tune]
HELD = [1, 24, 33, 60, 150]
threads = [32, 65, 192, 256, 640, 1024]
bytes = [0, 6000, 20000, 45000, 60000]

[buffer]
p = { type = "f32", shape = 256, init = "zeros", scratch = true }

[[variant]]
source = "hold.cu"
kernel = "hold"
grid = 1
block = "threads"
shared = "bytes"
args = ["p"]
"""


class Occupancy(ProgramTest):
    device = "gpu"

    def test_inspect_agrees_with_the_driver(self):
        self.write("hold.cu", SOURCE)
        self.write("hold.toml", CONFIG)
        records = self.records("hold.toml", "--no-timing")
        arch = json.loads(self.kernelab("inspect", "--registers", 1, "--json").stdout)["arch"]
        # With --arch the limits come from the program's own table, and not from the GPU.
        lines = self.kernelab("inspect", "hold.toml", "--every-point", "--json", "--arch", arch).stdout.splitlines()
        predicted = {each["point"]: each["occupancy"][0] for each in map(json.loads, lines)}

        limiters = set()
        for record in records:
            row = predicted[", ".join(["variant hold", *(f"{name}={value}" for name, value in record["tune"].items())])]
            with self.subTest(record["tune"]):
                self.assertEqual(record["status"], "unchecked" if row["blocks_per_sm"] else "skipped")
                self.assertAlmostEqual(record["metrics"].get("occupancy", 0), row["occupancy"], places=5)
            limiters.add(row["limiter"])
        self.assertEqual(limiters, {"warps", "blocks", "registers", "shared memory"})
        print(f"{len(records)} launches compared on {arch}")


if __name__ == "__main__":
    require_gpu()
    unittest.main()
