"""The matmul ladders on real hardware, at the sizes and values where tiled kernels go wrong."""

import re
import shutil
import unittest

from catalogue import load_config, variant_name
from harness import ROOT, ProgramTest, require_gpu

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

    def sanitize(self, tool, problem):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("compute-sanitizer is not installed")
        for experiment in EXPERIMENTS:
            with self.subTest(experiment):
                ours = [
                    variant_name(variant) for variant in load_config(experiment)["variant"] if "params" not in variant
                ]
                variants = [word for name in ours for word in ("--variant", name)]
                self.kernelab("profile", experiment, "--tool", tool, "--every-point", *variants, *problem)

    def test_memcheck(self):
        self.sanitize("memcheck", sizes(130, "67,264", 72))

    def test_racecheck(self):
        """With a k that takes every ring of stages round more than once."""
        self.sanitize("racecheck", sizes(20, 24, 328))


if __name__ == "__main__":
    require_gpu()
    unittest.main()
