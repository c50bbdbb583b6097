"""`run --watch`: every kind of save starts a pass, errors do not end it, and only what changed is redone."""

import signal
import subprocess
import threading
import unittest

from harness import PROGRAM, ProgramTest

CONFIG = """
buffer.out = { type = "int", shape = 1, expect = 7 }
launch = { kernel = "k", grid = 1, block = 1, args = ["out"] }
variant = [{ name = "edited", source = "edited.cu" }, { name = "other", source = "other.cu" }]
"""


class WatchTest(ProgramTest):
    def next_pass(self):
        text = ""
        while "Watching for changes" not in text:
            line = self.process.stdout.readline()
            self.assertTrue(line, f"it ended:\n{text}")
            text += line
        return text

    def save_by_rename(self, name, text):
        self.write("new.tmp", text).replace(self.folder / name)

    def test_saves(self):
        self.write("k.toml", CONFIG)
        self.write("value.h", "constexpr int value = 7;")
        self.write("edited.cu", '#include "value.h"\n__global__ void k(int* out) { *out = value; }')
        self.write("other.cu", "__global__ void k(int* out) { *out = 7; }")
        command = [PROGRAM, "run", "k.toml", "--watch", "--device", "sim", "--out", "run"]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.addCleanup(self.process.communicate)
        self.addCleanup(self.process.kill)
        deadline = threading.Timer(600, self.process.kill)
        self.addCleanup(deadline.cancel)
        deadline.start()
        self.assertIn("2 ok", self.next_pass())

        self.save_by_rename("value.h", "constexpr int value = 8;")
        text = self.next_pass()
        self.assertIn("edited: ok -> wrong", text)
        self.assertIn("other: unchanged", text)

        self.save_by_rename("k.toml", CONFIG + "oops")
        self.assertIn("k.toml:4", self.next_pass())
        self.save_by_rename("k.toml", CONFIG)
        self.assertIn("edited: unchanged", self.next_pass())

        with open(self.folder / "edited.cu", "a") as source:
            source.write("\nnonsense")
        self.assertIn("edited: wrong -> compile_error", self.next_pass())

        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(), 0)
        records = (self.folder / "run/records.jsonl").read_text()
        self.assertEqual((records.count('"variant":"edited"'), records.count('"variant":"other"')), (3, 1))


if __name__ == "__main__":
    unittest.main()
