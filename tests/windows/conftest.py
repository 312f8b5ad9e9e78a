"""Faults that only Windows has. On Linux, scripts/windows/run_tests.py runs these tests under Wine."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
