"""The whole catalogue compiles with NVRTC for Turing, Ampere, Hopper and Blackwell."""

import unittest

from catalogue import EXPERIMENTS
from harness import ProgramTest


class Compiles(ProgramTest):
    def test_every_experiment_on_four_architectures(self):
        for experiment in EXPERIMENTS:
            with self.subTest(experiment):
                self.kernelab("check", experiment, "--arch", "sm_75,sm_80,sm_90,sm_120")


if __name__ == "__main__":
    unittest.main()
