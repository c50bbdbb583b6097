"""Follows docs/tutorial.md: runs its commands, makes its edits, and looks for the output that it shows."""

import os
import re
import shlex
import signal
import subprocess
import time
import unittest

from harness import PROGRAM, ROOT, ProgramTest

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def squeezed(text):
    return " ".join(text.split())


class Tutorial(ProgramTest):
    watcher = None

    def test_every_step(self):
        commands = set()
        for kind, body in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S):
            if kind == "cpp":
                self.write("blend.cu", body)
            elif kind == "diff":
                self.edit(body)
            elif kind == "text":
                self.wait_for(body.splitlines())
            else:
                for session in body.split("$ kernelab ")[1:]:
                    command, *shown = session.splitlines()
                    self.enter(shlex.split(command), shown)
                    commands.update(command.split())
        self.assertLessEqual({"new", "run", "--explain", "--watch", "compare"}, commands)

    def enter(self, arguments, shown):
        if self.watcher:
            self.watcher.send_signal(signal.SIGINT)
            self.assertEqual(self.watcher.wait(60), 0)
            self.watcher = None
        if "--watch" in arguments:
            with open(self.folder / "watch.log", "w") as log:
                self.watcher = subprocess.Popen(
                    [PROGRAM, *arguments], cwd=self.folder, env={**os.environ, **NO_GPU}, stdout=log, stderr=log
                )
            self.addCleanup(self.watcher.kill)
            self.wait_for(shown)
            return
        result = self.kernelab(*arguments, env=NO_GPU)
        for line in shown:
            self.assertIn(squeezed(line), squeezed(result.stdout + result.stderr))

    def wait_for(self, lines):
        log = self.folder / "watch.log"
        deadline = time.monotonic() + 120
        while not all(line in log.read_text() for line in lines):
            self.assertTrue(self.watcher.poll() is None and time.monotonic() < deadline, log.read_text())
            time.sleep(0.05)

    def edit(self, diff):
        """Each - line is replaced by the + lines that follow it, in whichever file has it."""
        changes = re.findall(r"^-(.*\n)((?:\+.*\n)+)", diff, re.M)
        (path,) = (path for path in self.folder.glob("blend.*") if changes[0][0] in path.read_text())
        text = path.read_text()
        for old, new in changes:
            self.assertEqual(text.count(old), 1, old)
            text = text.replace(old, re.sub(r"^\+", "", new, flags=re.M))
        self.write("saving", text).rename(path)


if __name__ == "__main__":
    unittest.main()
