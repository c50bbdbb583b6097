#!/usr/bin/env python3
"""Judges `kernelab compare`. Between runs of the same code any verdict but "same" is false, and a point that takes 3%
longer should be "slower".

By default it runs the catalogue four times, and plants the slowdown in the records of one run of each pair. It also
plants a real one, by giving the kernels of planted.toml 3% more work. That needs a GPU, and takes two minutes.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SLOWDOWN = 1.03
RUNS = 4

Verdict = tuple[float, str]  # A point's microseconds, and what `compare` says of it.


def lines_of(*command: str | Path) -> list[dict[str, Any]]:
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return [json.loads(line) for line in result.stdout.splitlines()]


def run(program: Path, what: str | Path, folder: Path) -> Path:
    lines_of(program, "run", what, "--device", "gpu", "--out", folder, "--report", "jsonl=-")
    return folder


def verdicts(program: Path, before: Path, after: Path) -> list[Verdict]:
    points = lines_of(program, "compare", before, after, "--json")
    return [(point["metrics"]["time_us"]["before"], point["verdict"]) for point in points if point["metrics"]]


def with_longer_times(program: Path, original: Path, scratch: Path) -> Path:
    records = lines_of(program, "report", original, "--report", "jsonl=-")
    for record in records:
        for name in record["metrics"].keys() & {"time_us", "time_low_us", "time_high_us"}:
            record["metrics"][name] *= SLOWDOWN
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "run.json").write_text('{"format": 1, "complete": true}')
    return folder


def verdicts_on_more_work(program: Path, scratch: Path) -> list[Verdict]:
    shutil.copy(HERE / "planted.cu", scratch)
    longer = scratch / "planted.toml"
    longer.write_text((HERE / "planted.toml").read_text().replace("more = 1.0", f"more = {SLOWDOWN}"))
    found = []
    for number in range(RUNS):
        before = run(program, HERE / "planted.toml", scratch / f"before{number}")
        found += verdicts(program, before, run(program, longer, scratch / f"after{number}"))
    return found


def print_share(title: str, hits: list[bool]) -> None:
    print(f"{title}: {sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", type=Path, nargs="*", metavar="RUN", help="judge by these runs of the same code")
    parser.add_argument("--kernelab", type=Path, default=HERE.parents[1] / "build/bin/kernelab")
    parser.add_argument("--out", type=Path, help="keep the runs of the catalogue in this folder")
    options = parser.parse_args()
    if len(options.runs) == 1:
        parser.error("give at least two runs, or none")
    program = options.kernelab

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        runs = options.runs or [run(program, "--all", (options.out or scratch) / f"run{n}") for n in range(RUNS)]
        pairs = list(itertools.combinations(runs, 2))
        false = [[verdict != "same" for _, verdict in verdicts(program, *pair)] for pair in pairs]
        print_share(f"false verdicts in {len(pairs)} pairs of runs", list(itertools.chain(*false)))
        print_share("false verdicts in the worst pair", max(false, key=sum))

        slowed = [found for a, b in pairs for found in verdicts(program, a, with_longer_times(program, b, scratch))]
        for least in (0, 100):
            caught = [verdict == "slower" for time_us, verdict in slowed if time_us >= least]
            print_share(f"longer times caught, in points of {least} us or more", caught)
        if not options.runs:
            found = verdicts_on_more_work(program, scratch)
            span = f"{min(found)[0]:.0f} to {max(found)[0]:.0f} us"
            print_share(f"more work caught, in kernels of {span}", [verdict == "slower" for _, verdict in found])


if __name__ == "__main__":
    main()
