"""What a run must do on every device, on the simulator."""

import unittest

from run_checks import RunChecks  # noqa: F401  (unittest finds it here)

if __name__ == "__main__":
    unittest.main()
