"""Sweeps on a real GPU, where a fault poisons the whole process and a hang holds the device."""

import unittest
from collections import Counter

from harness import require_gpu
from sweeps import UNRULY, UNRULY_STATUSES, SweepTest, wait_until


class GpuSweepTest(SweepTest):
    device = "gpu"

    def first_pass(self, out):
        return [record for record in self.stored(out) if "finalist" not in record.get("flags", [])]

    def assert_each_point_once(self, out, statuses):
        records = self.first_pass(out)
        self.assertEqual(sorted(record["tune"]["K"] for record in records), list(range(1, len(records) + 1)))
        self.assertEqual(Counter(record["status"] for record in records), statuses)
        for record in records:
            self.assertEqual("time_us" in record["metrics"], record["status"] == "ok")

    def test_the_faulting_sweep_is_killed_and_completes(self):
        self.write_sweep(**{**UNRULY, "timeout": 1})
        process = self.start_sweep("run")
        wait_until(lambda: len(self.stored("run")) >= 15, "some points have ended")
        process.kill()
        process.wait()
        self.assert_no_worker_is_left(process)
        self.sweep("run", "--resume", status=1)
        self.assert_each_point_once("run", UNRULY_STATUSES)

    def test_two_workers_on_one_gpu(self):
        self.write_sweep(points=24, faults="K == 7")
        self.sweep("run", device="0,0", status=1)
        self.assert_each_point_once("run", {"ok": 23, "fault": 1})

    def test_finalists_follow_the_shards(self):
        self.write_sweep(points=8)
        for index in (1, 2):
            self.sweep("run", "--shard", f"{index}/2")
        self.assertEqual(len(self.stored("run")), 8)
        self.sweep("run", "--resume")
        self.assert_each_point_once("run", {"ok": 8})
        finished = self.stored("run")
        self.assertGreater(len(finished), 8)
        self.sweep("run", "--resume")
        self.assertEqual(self.stored("run"), finished)


if __name__ == "__main__":
    require_gpu()
    unittest.main()
