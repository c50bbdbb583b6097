#!/usr/bin/env python3
"""Holds the simulator's counters against Nsight Compute's, at quick sizes. Needs a GPU.

    bench/simulator/compare_counters.py --polling single_pass    # the catalogue
    bench/simulator/compare_counters.py bench/simulator/access_patterns.toml

Prints a table by experiment, and then each point that differs. Exits with 1 if any sector count does.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Record = dict[str, Any]

# Each of the simulator's counters: its column, and its name in Nsight Compute.
COUNTERS = {
    "global_load_sectors": ("Load sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
    "global_store_sectors": ("Store sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"),
    "shared_bank_conflicts": ("Bank conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"),
}


def name_of(record: Record) -> str:
    values = {**record["problem"], **record["tune"]}
    return " ".join([record["experiment"], record["variant"], *(f"{key}={value}" for key, value in values.items())])


def records_of(command: list[str], folder: Path) -> dict[str, Record]:
    """Runs the command and gives the points that ran, by name."""
    result = subprocess.run([*command, "--quick", "--out", str(folder), "--report", "jsonl=-"], stdout=subprocess.PIPE)
    if result.returncode != 0:
        sys.exit(f"failed: {' '.join(command)}")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    return {name_of(record): record for record in records if record["status"] in ("ok", "unchecked")}


def print_table(points: list[tuple[Record, Record]]) -> None:
    print("| Experiment | Points | " + " | ".join(title for title, _ in COUNTERS.values()) + " |")
    print("|---|--:|" + "--:|" * len(COUNTERS))
    for experiment in dict.fromkeys(simulated["experiment"] for simulated, _ in points):
        own = [(a["metrics"], b["metrics"]) for a, b in points if a["experiment"] == experiment]
        cells = []
        for counter, (_, metric) in COUNTERS.items():
            ours, theirs = sum(a[counter] for a, _ in own), sum(b[metric] for _, b in own)
            differing = sum(a[counter] != b[metric] for a, b in own)
            cells.append(f"{ours:,} against {theirs:,}; {differing} differ" if differing else f"{ours:,}")
        print(f"| {experiment} | {len(own)} | " + " | ".join(cells) + " |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", nargs="*", help="default: the whole catalogue")
    parser.add_argument("--kernelab", default=os.environ.get("KERNELAB", str(ROOT / "build/bin/kernelab")))
    parser.add_argument("--out", type=Path, help="keep the two runs in this folder")
    parser.add_argument(
        "--polling",
        action="append",
        default=[],
        metavar="VARIANT",
        help="its blocks wait in a loop, so its counts on a GPU vary with timing",
    )
    options = parser.parse_args()

    configs = options.configs or ["--all"]
    metrics = ",".join(metric for _, metric in COUNTERS.values())
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.out or Path(temporary)
        simulated = records_of([options.kernelab, "run", *configs, "--device", "sim"], folder / "sim")
        real = records_of(
            [options.kernelab, "profile", *configs, "--every-point", "--metrics", metrics], folder / "gpu"
        )
    points = [(record, real[name]) for name, record in simulated.items() if name in real]
    points = [(ours, theirs) for ours, theirs in points if theirs["metrics"]["launches"] > 0]
    if not points:
        sys.exit("no point ran on both devices")

    print(f"The simulator's counts, against those on an {points[0][1]['device']} where they differ.\n")
    print_table(points)
    print()
    sectors_agree = True
    for ours, theirs in points:
        for counter, (_, metric) in COUNTERS.items():
            if ours["metrics"][counter] != theirs["metrics"][metric]:
                print(f"{name_of(ours)}: {counter} {ours['metrics'][counter]} against {theirs['metrics'][metric]}")
                sectors_agree &= not counter.endswith("sectors") or ours["variant"] in options.polling
    return 0 if sectors_agree else 1


if __name__ == "__main__":
    sys.exit(main())
