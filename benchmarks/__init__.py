"""Measures of speed, size and the guards on replies."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `mynah` does, for a bot that runs in the benchmark's process
