import os
import pty
import subprocess
import unittest

from harness import PROGRAM
from reporting import ReporterTest
from stored_runs import SIMULATOR, record


class Table(ReporterTest):
    def lines(self, run, **options):
        """With runs of spaces as one, after checking that each line fits."""
        lines = self.replay(run, "table", **options).stdout.splitlines()
        self.assertLessEqual(max(map(len, lines)), options.get("width", 100))
        return [" ".join(line.split()) for line in lines]

    def on_a_terminal(self, run, **variables):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        subprocess.run([PROGRAM, "report", run], stdout=theirs, env=environment, check=True)
        shown = os.read(ours, 1 << 16).decode()
        os.close(ours)
        os.close(theirs)
        return shown

    def test_a_ladder(self):
        self.assertEqual(
            self.lines(self.ladder())[:20],
            [
                "demo on Test GPU",
                "",
                "n=1000",
                "variant BLOCK time ± GB/s GFLOP/s vs library regs",
                "plain 128 40.00 µs 1.0% 25.0 50.0 0.20× 32",
                "tiled 128 20.00 µs 1.0% 50.0 100 0.40× 32",
                "* tiled 256 10.00 µs 1.0% 100 200 0.80× 32",
                "library 8.00 µs 1.0% 125 250 1.00× 32 baseline",
                "",
                "n=2000",
                "plain 128 40.00 µs 1.0% 50.0 100 0.20× 32",
                "* tiled 128 10.00 µs 1.0% 200 400 0.80× 32",
                "tiled 256 20.00 µs 1.0% 100 200 0.40× 32",
                "library 8.00 µs 1.0% 250 500 1.00× 32 baseline",
                "! wrong: racy BLOCK=128",
                "y[3] is 1, not 2",
                "! compile_error: typo BLOCK=128",
                "k.cu(3): error",
                "flaot x;",
                "^",
            ],
        )

    def test_claims_and_the_tally_follow(self):
        lines = self.lines(self.ladder(complete=False))
        self.assertIn("holds: Tiles help.", lines)
        self.assertIn("does not hold: Tiles hurt.", lines)
        self.assertTrue(lines[-2].startswith("Incomplete: "), lines[-2])
        self.assertEqual(lines[-1], "11 points: 8 ok, 1 skipped, 1 wrong, 1 compile_error")

    def test_a_large_sweep_is_cut_to_its_best_rows_and_keeps_every_variant(self):
        records = [record("tuned", 500.0 - block, tune={"BLOCK": block}) for block in range(100)]
        run = self.store([record("slow", 900.0), *records, record("library", 950.0, flags=["baseline"])])
        lines = self.lines(run, rows=5)
        self.assertEqual(
            [line.split(" µs")[0] for line in lines[4:10]],
            [
                "slow 900.0",
                "* tuned 99 401.0",
                "tuned 98 402.0",
                "tuned 97 403.0",
                "library 950.0",
                "… and 97 slower points",
            ],
        )
        self.assertEqual(sum("µs" in line for line in self.lines(run, rows="all")), 102)

    def test_many_long_axes_still_fit_and_all_are_shown(self):
        records = [
            record("k", 1.0 + value, tune={f"A_LONG_AXIS_NAME_{axis}": value for axis in range(9)}) for value in (1, 2)
        ]
        for width in (60, 100):
            shown = " ".join(self.lines(self.store(records), width=width))
            for axis in range(9):
                self.assertIn(f"A_LONG_AXIS_NAME_{axis}=2", shown)

    def test_the_simulator_shows_counters_and_findings_and_no_best(self):
        records = [
            record(name, device=SIMULATOR, metrics={"global_load_sectors": sectors}, findings=[f"k.cu:1: {name}"])
            for name, sectors in [("strided", 32768), ("packed", 4096)]
        ]
        lines = self.lines(self.store(records))
        self.assertIn("counted on PTX", lines[1])
        self.assertEqual(lines[6:10], ["strided 32,768", "- k.cu:1: strided", "packed 4,096", "- k.cu:1: packed"])
        self.assertFalse([line for line in lines if "*" in line or "fastest" in line])

    def test_steps_and_flags(self):
        steps = [{"name": "upload", "count": 4, "time_us": 30.0}, {"name": "sum", "count": 1, "time_us": 10.0}]
        lines = self.lines(self.store([record("k", 35.0, steps=steps, flags=["throttled"])]))
        self.assertIn("k 35.00 µs 1.0% throttled", lines)
        self.assertIn("steps: upload ×4 30.00 µs (75%), sum 10.00 µs (25%)", lines)

    def test_colour_is_for_terminals_that_want_it(self):
        run = self.store([record("a", 1.0), record("b", 2.0)])
        self.assertIn("\x1b[1;32m* a", self.on_a_terminal(run))
        self.assertNotIn("\x1b", self.on_a_terminal(run, NO_COLOR="1"))
        self.assertNotIn("\x1b", self.on_a_terminal(run, TERM="dumb"))

    def test_names_cannot_drive_the_terminal(self):
        shown = self.written(self.hostile(), "table")
        self.assertIn("\\x1b[31m", shown)
        self.assertEqual({character for character in shown if character < " "}, {"\n"})


if __name__ == "__main__":
    unittest.main()
