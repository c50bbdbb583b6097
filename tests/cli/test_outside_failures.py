"""What goes wrong outside a point, on the disk or in another program, is not held against the point for good."""

import json
import shutil
import sys
import unittest

import numpy as np
from harness import ProgramTest

CONFIG = f"""
problem.turn = [1, 2]
buffer.x = {{ type = "i32", shape = 32, init = "x.npy" }}
buffer.y = {{ type = "i32", shape = 32, expect = "reference" }}
reference.command = ["{sys.executable}", "reference.py", "{{x}}", "{{y}}", "{{turn}}"]
variant = [{{ source = "twice.cu", kernel = "twice", grid = 1, block = 32, args = ["y", "x"] }}]
"""

REFERENCE = """
import os, sys
import numpy as np
from helper import factor
np.save(sys.argv[2], factor * np.load(sys.argv[1]))
"""


class OutsideFailureTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("twice.cu", "__global__ void twice(int* y, const int* x) { y[threadIdx.x] = 2 * x[threadIdx.x]; }")
        self.write("k.toml", CONFIG)
        self.write("reference.py", REFERENCE)
        self.write("helper.py", "from package.numbers import factor")
        self.write("package/numbers.py", "factor = 2")
        np.save(self.folder / "x.npy", np.arange(32, dtype=np.int32))

    def resume(self, *options, **settings):
        return self.kernelab("run", "k.toml", "--device", "sim", "--out", "run", "--resume", *options, **settings)

    def statuses(self):
        return [json.loads(line)["status"] for line in (self.folder / "run/records.jsonl").read_text().splitlines()]

    def test_the_modules_that_a_reference_imports_are_among_its_sources(self):
        self.write("plot.py", "")
        self.resume()
        stored = {path.name for path in (self.folder / "run/sources").rglob("*.py")}
        self.assertEqual(stored, {"reference.py", "helper.py", "numbers.py"})
        self.write("plot.py", "# No part of the experiment.")
        self.resume()
        self.write("package/numbers.py", "factor = 33")
        self.resume(status=1)
        self.assertEqual(self.statuses(), ["ok", "ok", "wrong", "wrong"])

    def check_change_during_the_run(self, name, code):
        self.write("reference.py", REFERENCE + f"if 'MEDDLE' in os.environ: {code}")
        self.assertIn(f"{name} changed during the run", self.resume(env={"MEDDLE": "1"}, status=2).stderr)
        self.assertEqual(self.statuses(), ["ok"])
        self.resume()
        self.assertEqual(self.statuses(), ["ok"] * 3)

    def test_a_data_file_that_changes_stops_the_run(self):
        self.check_change_during_the_run("x.npy", f"np.save('{self.folder}/x.npy', np.ones(32, np.int32))")

    def test_a_module_that_changes_stops_the_run(self):
        self.check_change_during_the_run("helper.py", f"print('  # edited', file=open('{self.folder}/helper.py', 'a'))")

    def test_retry_redoes_only_what_failed(self):
        self.write("reference.py", REFERENCE + "assert os.environ.get('FAIL') != sys.argv[3]")
        self.resume(env={"FAIL": "2"}, status=1)
        self.resume(status=1)
        self.resume("--retry")
        self.assertEqual(self.statuses(), ["ok", "invalid", "ok"])
        self.assertIn("goes with --resume", self.kernelab("run", "k.toml", "--retry", status=2).stderr)

    def test_a_full_disk_is_not_the_fault_of_a_reference(self):
        self.write("reference.py", REFERENCE + "np.save('large.npy', np.ones(100_000))")
        result = self.kernelab("run", "k.toml", "--device", "sim", "--out", "run", status=3, largest_file=200_000)
        self.assertIn("cannot write in", result.stderr)
        self.resume()
        self.assertEqual(self.statuses(), ["ok", "ok"])

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
    def test_a_full_disk_is_not_cached_as_a_compile_error(self):
        unique = self.folder.name.replace("-", "_")
        self.write("n.cu", f"__global__ void {unique}() {{}}\n__global__ void parent() {{ {unique}<<<1, 1>>>(); }}")
        self.write("n.toml", 'variant = [{ source = "n.cu", kernel = "parent", grid = 1, block = 1 }]')
        self.kernelab("check", "n.toml", status=3, largest_file=200_000)
        self.assertIn("1 can run", self.kernelab("check", "n.toml").stdout)


if __name__ == "__main__":
    unittest.main()
