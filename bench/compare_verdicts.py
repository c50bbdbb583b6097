#!/usr/bin/env python3
"""Judges `kernelab compare` on two GPU runs of the same code. Any verdict but "same" is false; and with the second
run's times raised by 3%, every point should be "slower"."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

SLOWDOWN = 1.03


def lines_of(*command: str | Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()]


def verdicts(program: Path, before: Path, after: Path) -> list[tuple[float, str]]:
    """Each timed point's microseconds and verdict."""
    points = lines_of(program, "compare", before, after, "--json")
    return [(point["metrics"]["time_us"]["before"], point["verdict"]) for point in points if point["metrics"]]


def store_slowed(program: Path, run: Path, folder: Path) -> None:
    records = lines_of(program, "report", run, "--report", "jsonl=-")
    for record in records:
        for name in record["metrics"].keys() & {"time_us", "time_low_us", "time_high_us"}:
            record["metrics"][name] *= SLOWDOWN
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "run.json").write_text('{"format": 1, "complete": true}')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs=2, metavar="RUN")
    parser.add_argument("--kernelab", type=Path, default=Path(__file__).parents[1] / "build/bin/kernelab")
    options = parser.parse_args()
    before, after = options.runs

    unchanged = verdicts(options.kernelab, before, after)
    print(f"false verdicts: {sum(verdict != 'same' for _, verdict in unchanged)} of {len(unchanged)}")
    with tempfile.TemporaryDirectory() as folder:
        store_slowed(options.kernelab, after, Path(folder))
        slowed = verdicts(options.kernelab, before, Path(folder))
    for least in (0, 20):
        found = [verdict == "slower" for time_us, verdict in slowed if time_us >= least]
        print(f"slowdowns caught in points of {least} us or more: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
