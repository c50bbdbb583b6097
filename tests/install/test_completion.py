"""Completion, as real shells do it on a terminal when Tab is pressed."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest

from harness import PROGRAM, ProgramTest

# What is typed before Tab, and the words that the line then has.
CASES = {
    "compl": "completion",
    "completion z": "completion zsh",
    "run --report-o": "run --report-option",
    "run --device s": "run --device sim",
    "run --search=sm": "run --search=smart",
    "run transpos": "run transpose",
    "run --quick my_c": "run --quick my_config.toml",
    "run --report markd": "run --report markdown",
    "run --report csv=my_c": "run --report csv=my_config.toml",
    "report my_": "report my_run",
}


class Completion(ProgramTest):
    def completed(self, shell, setup):
        self.write("my_config.toml", "")
        (self.folder / "my_run").mkdir()
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        environment = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "TERM": "dumb", "HOME": str(self.folder)}
        process = subprocess.Popen(
            shell, stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.folder, env=environment, start_new_session=True
        )
        os.close(theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def answer_to(keys):
            os.write(ours, keys.encode())
            shown = ""
            while not (found := re.search(r"<<(.*?)/? ?>>.*READY>", shown, re.DOTALL)):
                self.assertTrue(select.select([ours], [], [], 120)[0], shown)
                shown += os.read(ours, 4096).decode(errors="replace")
            return found[1]

        # Ctrl-A goes to the start of the line, where `show` turns the command into its own echo.
        answer_to(f"""{setup}; PS1='READY''>'; show() {{ shift; echo "<""<$*>"">"; }}; show\n""")
        return {typed: answer_to(f"kernelab {typed}\t\x01show \n") for typed in CASES}

    def test_bash(self):
        self.assertEqual(self.completed(["bash", "--norc", "-i"], "source <(kernelab completion bash)"), CASES)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh(self):
        setup = "bindkey -e; autoload compinit; compinit -u -D; source <(kernelab completion zsh)"
        self.assertEqual(self.completed(["zsh", "-f", "-i"], setup), CASES)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh_from_its_function_path(self):
        self.write("functions/_kernelab", self.kernelab("completion", "zsh").stdout)
        setup = "bindkey -e; fpath+=($PWD/functions); autoload compinit; compinit -u -D"
        self.assertEqual(self.completed(["zsh", "-f", "-i"], setup), CASES)


if __name__ == "__main__":
    unittest.main()
