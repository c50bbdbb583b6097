"""A sweep in which some points misbehave, and ways to disturb it. The simulator's, GPU and Slurm tests share it."""

import contextlib
import json
import signal
import subprocess
import time
from pathlib import Path

from harness import PROGRAM, ProgramTest

SOURCE = """
#include "step.h"
#if BROKEN
#error this point does not compile
#endif

__global__ void add(int* y, const int* x, volatile int* flag, int rounds, int faults, int hangs) {
    while (hangs && *flag == 0) {}
    if (faults) y[1LL << 40] = 0;
    int sum = x[threadIdx.x];
    for (int round = 0; round < rounds; ++round) sum += *flag;
    y[threadIdx.x] = sum + STEP;
}
"""

# K is no macro, so that all the points share two compiles.
CONFIG = """
[tune]
K = {{ from = 1, to = {points}, step = 1 }}

[buffer]
x = {{ type = "i32", shape = 32, init = {init} }}
y = {{ type = "i32", shape = 32, expect = "x[i] + 1" }}
flag = {{ type = "i32", shape = 1, init = "zeros" }}

[measure]
timeout = {timeout}

[[variant]]
source = "add.cu"
kernel = "add"
defines = {{ K = false, BROKEN = "1 if {broken} else 0" }}
grid = 1
block = 32
args = ["y", "x", "flag", "{rounds} + K", "1 if {faults} else 0", "1 if {hangs} else 0"]
"""

UNRULY = {"points": 60, "hangs": "K % 30 == 0", "faults": "K % 10 == 0", "broken": "K % 10 == 5", "timeout": 3}
UNRULY_STATUSES = {"ok": 48, "timeout": 2, "fault": 4, "compile_error": 6}


def wait_until(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.01)


def live_processes(session):
    """The ids of the session's processes that are not zombies."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                found.append(int(path.parent.name))
    return found


class SweepTest(ProgramTest):
    def write_sweep(self, folder=".", **changes):
        """Writes sweep.toml and its sources. `broken`, `faults` and `hangs` are conditions on K, from 1 to `points`."""
        settings = {"points": 12, "init": '"i"', "timeout": 600, "rounds": 0}
        settings |= dict.fromkeys(("broken", "faults", "hangs"), "K < 0") | changes
        self.write(f"{folder}/add.cu", SOURCE)
        self.write(f"{folder}/step.h", "#define STEP 1\n")
        return self.write(f"{folder}/sweep.toml", CONFIG.format(**settings))

    def sweep(self, out, *options, device=None, **settings):
        return self.kernelab("run", "sweep.toml", "--device", device or self.device, "--out", out, *options, **settings)

    def start_sweep(self, out, *options, **settings):
        """In a session of its own, by which its workers can be told from other processes."""
        command = [PROGRAM, "run", "sweep.toml", "--device", self.device, "--out", out, *options]
        with (self.folder / "stdout").open("w") as output, (self.folder / "stderr").open("w") as errors:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's `&` ignores it.
                **settings,
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def assert_no_worker_is_left(self, process):
        wait_until(lambda: not live_processes(process.pid), "the workers have died with their parent", 30)

    def stored(self, out, pattern="records*.jsonl"):
        """Every whole line of the run's records files, superseded ones too."""
        records = []
        for path in sorted((self.folder / out).glob(pattern), reverse=True):
            for line in path.read_text().splitlines():
                with contextlib.suppress(json.JSONDecodeError):
                    records.append(json.loads(line))
        return records

    def assert_same_records(self, out, other):
        """Nothing lost, nothing repeated and nothing different."""
        first, second = (sorted(self.stored(run), key=lambda record: record["order"]) for run in (out, other))
        self.assertEqual([record["tune"] for record in first], [record["tune"] for record in second])
        for one, another in zip(first, second, strict=True):
            self.assertEqual(one, another)
