"""The matmul ladders on real hardware, at the sizes and values where tiled kernels go wrong."""

import re
import shutil
import subprocess
import unittest

from harness import PROGRAM, ROOT, ProgramTest, require_gpu

EXPERIMENTS = ["matmul", "matmul_bf16", "matmul_split"]


def sizes(m, n, k):
    return ["--set", f"m={m}", "--set", f"n={n}", "--set", f"k={k}"]


class Matmul(ProgramTest):
    device = "gpu"

    def check_all_right(self, records):
        """A rung may skip the sizes that it does not support, but must have run at some size if it fits the device."""
        for record in records:
            self.assertIn(record["status"], ("ok", "skipped"), record)
        ran = {(record["experiment"], record["variant"]) for record in records if record["status"] == "ok"}
        for record in records:
            if (record["experiment"], record["variant"]) not in ran and record["variant"] != "cublas":
                self.assertRegex(record["message"], r"device\.|shared memory", record)

    def test_sizes_that_are_no_multiple_of_a_tile(self):
        self.check_all_right(self.records(*EXPERIMENTS, *sizes("1,389", "1,131,520", "1,67,328"), "--no-timing"))

    def test_a_persistent_block_takes_several_short_tiles(self):
        self.check_all_right(self.records(*EXPERIMENTS, *sizes(2401, 4360, "8,200"), "--no-timing"))

    def test_the_split_scales_each_row_and_column_by_itself(self):
        row, column = "2.0**(i // {0} % 201 - 100)", "2.0**(i % n % 41 - 20)"
        settings = {
            "a": f'init = "0.0 if i // k == 7 else uniform(-1.0, 1.0) * {row.format("k")}"',
            "b": f'init = "uniform(-1.0, 1.0) * {column}"',
            "c": f'expect = "reference.exact[i]", rtol = 0, atol = "1e-5 * {row.format("n")} * {column}"',
        }
        config = (ROOT / "configs/matmul_split.toml").read_text().replace("../", f"{ROOT}/")
        for name, setting in settings.items():
            config, count = re.subn(rf"(?m)^({name} = {{.*?\], ).* }}$", rf"\1{setting} }}", config)
            self.assertEqual(count, 1)
        path = self.write("scaled.toml", config)
        records = self.records(path, *sizes(300, 260, 200), "--variant", "split", "--no-timing", status=None)
        if {record["status"] for record in records} == {"skipped"}:
            self.skipTest(records[0]["message"])
        self.assertEqual({record["status"] for record in records}, {"ok"}, records)

    def sanitize(self, tool):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("compute-sanitizer is not installed")
        command = ["compute-sanitizer", "--tool", tool, "--target-processes", "all", "--error-exitcode", "9"]
        command += ["--kernel-name-exclude", "regex=nvjet|cutlass|xmma|gemm|gemv|splitK"]
        command += [PROGRAM, "run", *EXPERIMENTS, "--device", "gpu", "--no-timing", *sizes(130, "67,264", 328)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=600)
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, 0, output[:6000])
        self.assertRegex(output, r"SUMMARY: 0 (errors|hazards)")

    def test_memcheck(self):
        self.sanitize("memcheck")

    def test_racecheck(self):
        self.sanitize("racecheck")


if __name__ == "__main__":
    require_gpu()
    unittest.main()
