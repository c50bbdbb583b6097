"""However a sweep is split, among workers, shards or locales, its records are the same."""

import shutil
import subprocess
import unittest

from sweeps import SweepTest


class SplitTest(SweepTest):
    def setUp(self):
        super().setUp()
        self.write_sweep(points=30, faults="K == 7", broken="K == 20")
        self.sweep("whole", status=1)

    def test_several_workers(self):
        self.sweep("run", device="sim,sim,sim", status=1)
        self.assert_same_records("run", "whole")

    def test_shards_run_at_once(self):
        shards = [self.start_sweep("run", "--shard", f"{index}/4") for index in range(1, 5)]
        self.assertLessEqual({shard.wait() for shard in shards}, {0, 1})
        sizes = [len(self.stored("run", f"records.shard-{index}-of-4.jsonl")) for index in range(1, 5)]
        self.assertEqual(sorted(sizes), [7, 7, 8, 8])
        self.assert_same_records("run", "whole")
        self.assertIn("28 same", self.kernelab("compare", "whole", "run").stdout)

    def test_missing_shards_are_named_and_then_run(self):
        for index in (1, 3):
            self.sweep("run", "--shard", f"{index}/4", status=None)
        for command in (("report", "run"), ("compare", "whole", "run")):
            result = self.kernelab(*command, status=None)
            self.assertIn("shards 2, 4 of 4 are missing", result.stdout + result.stderr)
        self.assertIn("shards 2, 4 of 4 are missing", self.sweep("run", "--resume", status=1).stderr)
        self.assert_same_records("run", "whole")
        self.assertNotIn("missing", self.kernelab("compare", "whole", "run").stderr)

    def test_shards_replace_older_records_in_any_file(self):
        self.write_sweep(points=30)
        for shard in ("1/2", "2/2", "1/2"):
            self.sweep("whole", "--shard", shard, "--resume")
        self.assertEqual(len(self.stored("whole")), 60)
        self.assertIn("30 points: 30 ok", self.kernelab("report", "whole").stdout)
        self.write("step.h", "#define STEP 2\n")
        self.sweep("whole", "--shard", "1/1", "--resume", status=1)
        self.assertIn("30 points: 30 wrong", self.sweep("whole", "--resume", status=1).stdout)
        self.assertEqual(len(self.stored("whole")), 90)

    def test_shards_of_different_jobs_are_no_complete_run(self):
        self.sweep("run", "--shard", "1/2", status=None)
        self.sweep("run", "--shard", "2/2", "--seed", "5", status=None)
        result = self.kernelab("compare", "whole", "run", "--fail-on-slower", "3%", status=1)
        self.assertIn("shard 1 of 2 is from other sources or options than shard 2", result.stderr)
        self.assertIn("not a complete run", result.stderr)
        self.sweep("run", "--shard", "2/2", "--resume", status=None)
        self.kernelab("compare", "whole", "run", "--fail-on-slower", "3%")

    def test_a_shard_with_no_points_is_no_failure(self):
        self.write_sweep(points=1)
        for index in (1, 2, 3):
            self.sweep("run", "--shard", f"{index}/3")
        self.assertEqual(len(self.stored("run")), 1)

    def test_a_locale_with_a_decimal_comma(self):
        command = ["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"]
        if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode != 0:
            self.skipTest("no German locale (Debian: locales)")
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german), b"1,0")
        self.sweep("run", env=german, status=1)
        self.assert_same_records("run", "whole")
        reports = [self.kernelab("report", "run", "--report", "csv=-", env=env, status=None) for env in (german, {})]
        self.assertIn(".", reports[0].stdout)
        self.assertEqual(reports[0].stdout, reports[1].stdout)


if __name__ == "__main__":
    unittest.main()
