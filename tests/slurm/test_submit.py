"""Run by ./run, which starts the cluster."""

import json

import numpy as np
from cluster import cancel_everything, slurm
from sweeps import SweepTest, wait_until

AWKWARD = "it's a $HOME; `run` %j 100%"


class SubmitTest(SweepTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(cancel_everything)

    def submit(self, *options, config="sweep.toml", shards=4, **settings):
        return self.kernelab("submit", config, "--shards", shards, "--device", "sim", *options, **settings)

    def task(self, index):
        """The id of that task in the queue."""
        rows = [row.split() for row in slurm("squeue", "--noheader", "--array", "--format=%K %i").splitlines()]
        return next(job for task, job in rows if task == str(index))

    def shard(self, index, count=4):
        return self.stored("run", f"records.shard-{index}-of-{count}.jsonl")

    def write_slow_sweep(self, points):
        """Every shard has points that hang until their limit, so that a task cannot end before it is disturbed."""
        self.write_sweep(points=points, hangs=f"K > {points // 2}", faults="K == 3", broken="K == 5", timeout=3)
        local = self.start_sweep("local", "--jobs", "1")
        return lambda: self.assertEqual(local.wait(), 1)

    def wait_for_the_queue(self):
        wait_until(lambda: not slurm("squeue", "--noheader"), "the queue is empty")

    def test_a_cancelled_shard_is_submitted_again(self):
        wait_for_local_run = self.write_slow_sweep(16)
        self.submit("--out", "run")
        wait_until(lambda: self.shard(2), "shard 2 is under way")
        slurm("scancel", self.task(2))
        self.wait_for_the_queue()
        self.assertIn(len(self.shard(2)), (1, 2, 3))
        self.assertIn("Shard 2 of 4 is unfinished", (self.folder / "run/slurm/finish.log").read_text())

        again = self.submit("--out", "run", "--wait", "--report", "csv=all.csv", status=1)
        self.assertIn("runs shard 2 of 4.", again.stderr)
        self.assertRegex(again.stderr, r"1\d of 16 points; 1 shard")
        self.assertIn("16 points", again.stdout)
        self.assertGreater(len((self.folder / "all.csv").read_text().splitlines()), 16)
        self.assertIn("Nothing is missing", self.submit("--out", "run", "--report", "csv=all.csv").stderr)
        wait_for_local_run()
        self.assert_same_records("run", "local")

    def test_a_task_resumes_when_out_of_time_and_when_requeued(self):
        wait_for_local_run = self.write_slow_sweep(10)
        self.submit("--out", "run", shards=2)
        # The first is the signal that Slurm sends near a task's time limit; pre-emption does the second.
        for index, command in enumerate((("scancel", "--batch", "--signal=USR1"), ("scontrol", "requeue")), 1):
            wait_until(lambda index=index: self.shard(index, 2), "the shard is under way")
            slurm(*command, self.task(index))
        self.wait_for_the_queue()
        for index in (1, 2):
            self.assertIn("done already", (self.folder / f"run/slurm/shard-{index}.log").read_text())
        self.assertTrue(json.loads((self.folder / "run/run.json").read_text())["complete"])
        wait_for_local_run()
        self.assert_same_records("run", "local")

    def test_edits_do_not_reach_queued_jobs(self):
        config = self.write_sweep(AWKWARD, init='"../data/x.npy"')
        self.write("data/x.npy", "")
        np.save(self.folder / "data/x.npy", np.arange(32, dtype=np.int32))
        self.kernelab("run", config, "--device", "sim", "--out", "local")
        out = f"{AWKWARD}/run"
        self.submit("--out", out, "--", "--hold", config=config)
        self.assertIn("in the queue already", self.submit("--out", out, config=config).stderr)

        self.write(f"{AWKWARD}/step.h", "#define STEP 2\n")
        self.assertIn("--resume", self.submit("--out", out, config=config, status=2).stderr)
        self.assertIn("scancel", self.submit("--out", out, "--resume", config=config, status=2).stderr)
        for path in (config, self.folder / "data/x.npy"):
            path.unlink()
        slurm("scontrol", "release", ",".join(set(slurm("squeue", "--noheader", "--format=%F").split())))
        self.wait_for_the_queue()
        self.assert_same_records(out, "local")
        self.assertTrue((self.folder / out / "report.html").exists())

    def test_the_same_command_finds_its_run_and_resume_takes_edits(self):
        self.write_sweep()
        self.submit("--wait", shards=2)
        self.assertIn("Nothing is missing", self.submit("--wait", shards=2).stderr)
        (run,) = (self.folder / "results").iterdir()
        self.write("step.h", "#define STEP 2\n")
        result = self.submit("--wait", "--out", run, "--resume", "--report", "jsonl=-", shards=2, status=1)
        self.assertEqual([json.loads(line)["status"] for line in result.stdout.splitlines()], ["wrong"] * 12)

    def test_a_task_without_a_gpu_fails(self):
        self.write_sweep()
        command = ("submit", "sweep.toml", "--shards", "2", "--device", "auto", "--out", "run", "--wait")
        self.assertIn("gres", self.kernelab(*command, status=2).stderr)
        result = self.kernelab(*command, "--", "--gres=none", env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
        self.assertIn("no GPU can be used", result.stderr)
        self.assertEqual(self.stored("run"), [])
