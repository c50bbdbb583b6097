"""The command line: help, refusals, exit statuses, `check`, `list` and `devices`."""

import json
import re
import unittest

from harness import ROOT, ProgramTest

CASES = ROOT / "tests/cases"


class CommandsTest(ProgramTest):
    def refusal(self, *arguments):
        result = self.kernelab(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        self.assertFalse((self.folder / "results").exists())
        return result.stderr

    def test_every_command_has_help_with_examples(self):
        overview = self.kernelab("--help").stdout
        names = [line.split()[0] for line in overview.split("Commands:\n")[1].split("\n\n")[0].splitlines()]
        self.assertLessEqual({"run", "check", "list", "devices", "profile"}, set(names))
        for name in names:
            self.assertIn("Examples:", self.kernelab(name, "--help").stdout)
        self.assertRegex(self.kernelab("--version").stdout, r"^kernelab \d+\.\d+\.\d+\n$")

    def test_a_refusal_names_the_cause_and_the_nearest_spelling(self):
        config = CASES / "templates.toml"
        for arguments, words in [
            (["rnu"], "did you mean 'run'"),
            (["run"], "name a config"),
            (["run", config, "--varaint", "x"], "did you mean '--variant'"),
            (["run", config, "--variant", "inplace"], "did you mean 'in_place'"),
            (["run", config, "--set", "STPE=1"], "did you mean 'STEP'"),
            (["run", config, "--device", "sin"], "did you mean 'sim'"),
            (["run", config, "--jobs", "0"], "at least 1"),
            (["run", config, "--resume"], "needs --out"),
            (["run", config, "--budget", "soon"], "90s"),
            (["run", config, "--search", "smart"], "needs --budget"),
            (["run", config, "--report", "cvs"], "csv"),
            (["run", config, "--report", "csv=-", "--report", "jsonl=-"], "both write to standard output"),
            (["run", config, config], "both called"),
            (["run", "transpos"], "did you mean 'transpose'"),
            (["run", CASES / "typo.cu"], "kernelab new"),
            (["check", config, "--arch", "hopper"], "sm_90"),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, self.refusal(*arguments))

    def test_a_missing_source_and_an_unknown_reporter_are_refused_with_their_line(self):
        self.write("kernel.cu", "__global__ void k() {}")
        variant = '\nvariant = [{ source = "kernel.cu", kernel = "k", grid = 1, block = 1 }]\n'
        self.write("k.toml", "seed = 1" + variant.replace("kernel.cu", "kernal.cu"))
        self.assertRegex(self.refusal("run", "k.toml"), r"k.toml:2: .*did you mean 'kernel.cu'")
        self.write("k.toml", "seed = 1" + variant + 'report = [{ plugin = "cvs" }]')
        self.assertRegex(self.refusal("run", "k.toml"), r"k.toml:3: .*csv")

    def test_without_a_gpu_auto_says_so_and_gpu_is_refused(self):
        hidden = {"CUDA_VISIBLE_DEVICES": "-1"}
        result = self.kernelab("run", CASES / "memory_spaces.toml", env=hidden)
        self.assertIn("Using the simulator", result.stderr)
        (folder,) = (self.folder / "results").iterdir()
        self.assertLessEqual(
            {"records.jsonl", "run.json", "report.html", "sources"}, {p.name for p in folder.iterdir()}
        )
        self.assertIn(
            "no GPU", self.kernelab("run", CASES / "steps.toml", "--device", "gpu", env=hidden, status=2).stderr
        )
        self.assertIn("No GPU", self.kernelab("devices", env=hidden).stdout)

    def test_a_stored_run_can_be_repeated_from_its_own_sources(self):
        (first,) = self.records(CASES / "memory_spaces.toml", "--out", "run")
        manifest = json.loads((self.folder / "run/run.json").read_text())
        self.assertTrue(manifest["complete"])
        (again,) = self.records(self.folder / "run" / manifest["sources"] / manifest["experiments"][0]["config"])
        self.assertEqual(again, first)

    def test_a_run_in_which_nothing_ran_fails(self):
        result = self.kernelab("run", CASES / "too_much_shared.toml", "--variant", "too_large", status=1)
        self.assertIn("no point ran", result.stderr)

    def test_a_run_that_cannot_be_stored_exits_with_3(self):
        self.write("file", "")
        self.assertIn("file/run", self.kernelab("run", CASES / "steps.toml", "--out", "file/run", status=3).stderr)

    def test_a_compile_that_passes_its_limit_costs_one_point(self):
        self.write("slow.cu", "#include <cub/block/block_radix_sort.cuh>\n__global__ void k() {}")
        self.write("fast.cu", "__global__ void k() {}")
        self.write(
            "k.toml",
            """
            launch = { kernel = "k", grid = 1, block = 1 }
            variant = [{ name = "slow", source = "slow.cu", measure.compile_timeout = 0.01 }, { source = "fast.cu" }]
            """,
        )
        self.assertEqual([r["status"] for r in self.records("k.toml", status=1)], ["timeout", "unchecked"])

    def test_a_failed_claim_fails_the_run_only_when_strict(self):
        claim = 'says = "no", metric = "shared_bank_conflicts", variant = "tiled", is = "lower", than = "padded"'
        self.write("transposes.cu", (CASES / "transposes.cu").read_text())
        self.write("k.toml", f"claim = [{{ {claim} }}]\n" + (CASES / "counters.toml").read_text())
        arguments = ["run", "k.toml", "--device", "sim", "--variant", "tiled", "--variant", "padded"]
        self.assertIn("does not hold", self.kernelab(*arguments).stdout)
        self.kernelab(*arguments, "--strict-claims", status=1)

    def test_explain_names_the_line(self):
        arguments = ["run", CASES / "counters.toml", "--device", "sim", "--variant", "direct"]
        self.assertRegex(self.kernelab(*arguments, "--explain").stdout, r"transposes.cu:4: .*32 sectors")
        self.assertNotIn("transposes.cu:4", self.kernelab(*arguments).stdout)

    def test_check_counts_compiles_and_holds_launches_against_kernels(self):
        output = self.kernelab("check", CASES / "templates.toml", "--arch", "sm_90").stdout
        self.assertIn("templates for sm_90: 8 points; 8 can run", output)
        result = self.kernelab("check", CASES / "signatures.toml", status=1)
        self.assertIn("5 failed", result.stdout)
        self.assertIn("takes 4 arguments", result.stderr)
        self.assertFalse((self.folder / "results").exists())

    def test_check_finds_a_misspelt_baseline(self):
        self.write(
            "k.toml",
            """
            buffer.x = { type = "f32", shape = 8 }
            variant = [
                { name = "right", baseline = "device.copy", params = { input = "x", output = "x" } },
                { name = "operation", baseline = "device.cpy" },
                { name = "parameter", baseline = "device.copy", params = { inputs = "x" } },
            ]
            """,
        )
        result = self.kernelab("check", "k.toml", status=1)
        self.assertIn("1 can run, 0 skipped, 2 failed", result.stdout)
        self.assertRegex(result.stderr, r"'cpy'.*copy(.|\n)*'inputs'.*input")

    def write_saxpy(self, more=""):
        self.write("saxpy.cu", (ROOT / "examples/saxpy.cu").read_text())
        return self.write(
            "saxpy.toml", re.search(r"```toml\n(.*?)```", (ROOT / "docs/config.md").read_text(), re.S)[1] + more
        )

    def test_the_manuals_first_config_runs(self):
        self.write_saxpy()
        self.assertEqual([record["status"] for record in self.records("saxpy.toml")], ["ok"] * 3)

    def test_a_report_does_not_replace_an_input(self):
        config = self.write_saxpy().read_text()
        for name in ("saxpy.toml", "saxpy.cu"):
            result = self.kernelab("run", "saxpy.toml", "--report", f"csv={name}", status=2)
            self.assertRegex(result.stderr, f"would replace .*{name}")
        self.assertEqual((self.folder / "saxpy.toml").read_text(), config)

    def test_a_claim_on_an_unknown_metric_is_refused(self):
        self.write_saxpy(
            '[[claim]]\nsays = "x"\nvariant = "saxpy"\nis = "flat"\nalong = "n"\nmetric = "bank_conflicts"'
        )
        self.assertRegex(self.kernelab("check", "saxpy.toml", status=2).stderr, r"toml:\d+.*'shared_bank_conflicts'")

    def test_check_fails_when_no_point_can_run(self):
        self.write_saxpy()
        self.assertRegex(self.kernelab("check", "saxpy.toml", "--set", "BLOCK=2048", status=1).stderr, "No point.*2048")

    def test_an_axis_is_set_once(self):
        self.write_saxpy()
        result = self.kernelab("run", "saxpy.toml", "--set", "BLOCK=32", "--set", "BLOCK=64", status=2)
        self.assertIn("--set BLOCK is given twice", result.stderr)

    def test_list_and_devices(self):
        listed = self.kernelab("list")
        self.assertEqual(listed.stderr, "")
        for name in [config.stem for config in (ROOT / "configs").glob("*.toml")] + ["table", "csv", "jsonl"]:
            self.assertIn(f"\n  {name} ", listed.stdout)
        (simulator,) = json.loads(self.kernelab("devices", "--device", "sim", "--json").stdout)
        self.assertEqual((simulator["cc"], simulator["max_threads_per_block"]), (80, 1024))
        self.assertIn("libnvrtc", self.kernelab("devices").stdout)


if __name__ == "__main__":
    unittest.main()
