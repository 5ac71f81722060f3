"""Run many random calls: `python -m tests.faults.sequences 10000`."""

import argparse
import logging
import os
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.faults import scene
from tests.faults.call import Call

STEPS = 7
BATCH = 500


@contextmanager
def simulation(*, full_grid=False, logs=False):
    """The gate works on a grid of the frame's own size, which halves the cost of a frame."""
    cells = 256 * 144 if full_grid else scene.SIZE.width * scene.SIZE.height
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, SHROUDCAM_HOME=home),
        mock.patch("shroudcam.filters.grid.CELLS", cells),
        mock.patch.object(logging.getLogger("shroudcam.app.outlet"), "disabled", not logs),
    ):
        yield


def run_sequences(count, seed_value, *, shrink=True):
    totals = Counter()

    class CountedCall(Call):
        def teardown(self):
            super().teardown()
            if self.is_complete:
                totals.update(sequences=1, steps=self.frames, pictures=self.pictures)

    options = settings(
        max_examples=count,
        stateful_step_count=STEPS,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
    )
    run_state_machine_as_test(seed(seed_value)(CountedCall), settings=options)
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=1, help=f"of the first {BATCH}; it then counts up")
    parser.add_argument("--full-grid", action="store_true", help="the 256×144 cells of a real call")
    parser.add_argument("--no-shrink", action="store_true")
    args, totals = parser.parse_args(), Counter()
    with simulation(full_grid=args.full_grid):
        while (left := args.count - totals["sequences"]) > 0:
            totals += run_sequences(min(left, BATCH), args.seed, shrink=not args.no_shrink)
            print(f"seed {args.seed}: {dict(totals)}, {time.process_time():.0f} s of CPU", flush=True)
            args.seed += 1


if __name__ == "__main__":
    main()
