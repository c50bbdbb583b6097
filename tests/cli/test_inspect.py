"""kernelab inspect, and the search for a toolkit."""

import json
import os
import shutil
import unittest
from pathlib import Path

from harness import ProgramTest

SOURCE = """
    #ifndef TILE
    #define TILE 1024
    #endif
    __global__ void scale(float* __restrict__ y, float a, int n) { y[threadIdx.x] *= a; }
    template <class T> __global__ void __launch_bounds__(256) staged(T* p) {
        __shared__ T tile[TILE];
        tile[threadIdx.x] = *p;
        __syncthreads();
        *p = tile[blockIdx.x];
    }
"""

CONFIG = """
    [tune]
    TILE = [256, 8192, 16384]

    [buffer]
    p = { type = "f32", shape = 1 }

    [[variant]]
    name = "tiled"
    source = "a.cu"
    kernel = "staged<float>"
    grid = 1
    block = [32, 4]
    shared = 2048
    args = ["p"]
"""


class Inspect(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.cu", SOURCE)
        self.write("a.toml", CONFIG)

    def inspect(self, *arguments, arch="sm_90", **options):
        result = self.kernelab("inspect", *arguments, "--arch", arch, "--json", **options)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def test_a_file_shows_every_kernel(self):
        text = self.kernelab("inspect", "a.cu", "--arch", "sm_90").stdout
        self.assertIn("scale(float* y, float a, int n)\n  a.cu:4, sm_90, route: direct\n", text)
        self.assertIn("staged<float>(float* p)", text)
        self.assertIn("template arguments are a guess", text)
        self.assertRegex(text, r"\d+ registers, no spills, 4(\.0)? KiB of static shared memory, at most 256 threads")
        self.assertRegex(text, r"1024 +2 +100% +warps")

    def test_options_reach_the_compiler(self):
        (kernel,) = self.inspect("a.cu", "--kernel", "staged<double>", "--define", "TILE=4096", "--block", "8x8,512")
        self.assertEqual(kernel["parameters"], [{"name": "p", "type": "double*"}])
        self.assertEqual(kernel["static_shared"], 32768)
        rows = [(row["block"], row["blocks_per_sm"], row["limiter"]) for row in kernel["occupancy"]]
        self.assertEqual(rows, [(64, 6, "shared memory"), (512, 0, "launch bounds")])

    def test_a_config_gives_its_own_launch(self):
        (first,) = self.inspect("a.toml")
        self.assertEqual((first["point"], first["dynamic_shared"]), ("variant tiled, TILE=256", 2048))
        self.assertEqual([row["block"] for row in first["occupancy"]], [128])
        self.assertEqual(self.inspect("a.toml", "--set", "TILE=512")[0]["static_shared"], 2048)
        self.assertEqual([each["status"] for each in self.inspect("a.toml", "--every-point")], ["ok", "ok", "skipped"])

    def test_the_33rd_register_on_volta(self):
        for source in ([], ["a.cu", "--kernel", "scale"]):
            for registers, blocks in ((32, 2), (33, 1)):
                (kernel,) = self.inspect(*source, "--registers", registers, "--block", 1024, arch="sm_70")
                self.assertEqual(kernel["occupancy"][0]["blocks_per_sm"], blocks)

    def test_ptx_is_the_one_kernels(self):
        first, second = self.inspect("a.cu", "--kernel", "scale", "--ptx", arch="sm_80,sm_90")
        self.assertIn(".target sm_80", first["ptx"])
        self.assertIn(".target sm_90", second["ptx"])
        self.assertIn("mul.f32", first["ptx"])
        self.assertEqual([each["ptx"].count(".entry") for each in self.inspect("a.cu", "--ptx")], [1, 1])

    def test_sass(self):
        result = self.kernelab("inspect", "a.cu", "--sass", "--json", status=None)
        if result.returncode == 2 and not shutil.which("nvdisasm"):
            self.assertIn("needs nvdisasm", result.stderr)
            self.skipTest("no nvdisasm")
        scale, staged = (json.loads(line)["sass"] for line in result.stdout.splitlines())
        self.assertEqual(("FMUL" in scale, "STS" in scale, "STS" in staged), (True, False, True))

    def test_a_kernel_that_fails_does_not_hide_the_others(self):
        self.write("b.cu", "__global__ void good() {}\n__global__ void bad() { oops; }\nint main() {}\n")
        good, bad = self.inspect("b.cu", status=1)
        self.assertEqual((good["status"], bad["status"]), ("ok", "compile_error"))
        self.assertIn("b.cu:2", bad["message"])

    def test_refusals_name_their_cause(self):
        self.write("empty.cu", "")
        for arguments, cause in (
            ([], "name a .cu file"),
            (["absent.cu"], "no file absent.cu"),
            (["empty.cu"], "no __global__ function"),
            (["a.cu", "--arch", "sm_35"], "from sm_70 on"),
            (["a.cu", "--block", "64x64"], "1 to 1024 threads"),
            (["a.cu", "--registers", "300"], "at most 255"),
            (["a.cu", "--set", "n=1"], "is for a config"),
            (["a.toml", "--variant", "tield"], "did you mean 'tiled'"),
        ):
            with self.subTest(arguments):
                self.assertIn(cause, self.kernelab("inspect", *arguments, status=2).stderr)

    def test_a_chosen_toolkit_is_the_only_one_tried(self):
        message = self.kernelab("inspect", "a.cu", env={"KERNELAB_CUDA_HOME": str(self.folder)}, status=2).stderr
        self.assertIn(f"{self.folder}: no libnvrtc", message)

    def test_a_broken_toolkit_is_passed_over(self):
        self.write("broken/lib64/libnvrtc.so.13", "not a library")
        others = os.environ.get("CUDA_HOME", os.environ.get("CUDA_PATH", ""))
        env = {"CUDA_HOME": str(Path(self.folder, "broken")), "CUDA_PATH": others}
        self.assertEqual(self.inspect("a.cu", env=env)[0]["status"], "ok")


if __name__ == "__main__":
    unittest.main()
