#!/usr/bin/env python3
"""Dry-runs the programs of tests/data/dry-run, and holds each to what an H100 showed.

accuracy.py VRAMPLAN PYTHON [NAME...]. It prints each one's verdict, the error of its peak, and its need over the least
pool that passed.
"""

import csv
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data/dry-run"
WORST_ERROR = {
    "programs.py": 0.05,
    "everyday.py": 0.05,
    "held_out.py": 0.08,
}  # the last is what was found, and no target
MEDIAN_ERROR = 0.005
MOST_NEEDED = 1.03  # of the least pool that was seen to pass


def predict(script, name):
    command = [sys.argv[1], "dry-run", "--device", "h100-80gb", "--format", "json", "--time-limit", "600", "--"]
    ran = subprocess.run([*command, sys.argv[2], script, name], capture_output=True, text=True, cwd=DATA, check=False)
    if ran.returncode != 0:
        sys.exit(f"{name}: {ran.stderr}")
    return json.loads(ran.stdout)["results"][0]


def check(script, row):
    """The error of the peak, and what is wrong."""
    result = predict(script, row["program"])
    gpu = result["gpus"][0]
    outside = int(row["outside_pool"])
    real = int(row["max_reserved"]) + outside
    error = gpu["peak_bytes"] / real - 1
    needed = gpu["required_bytes"] - outside
    faults = {
        "it was not run to its end": not result["dry_run"]["complete"],
        "the peak is too far off": abs(error) > WORST_ERROR[script],
        "the real peak is above the high bound": real > gpu["peak_high_bytes"],
    }
    if row.get("fails_in_pool"):
        faults["the real one failed with what it is said to need"] = needed <= int(row["fails_in_pool"])
        faults["it is said to need too much"] = needed > MOST_NEEDED * int(row["passes_in_pool"])
    share = f"{needed / int(row['passes_in_pool']) - 1:+.2%}" if row.get("passes_in_pool") else ""
    print(f"| `{row['program']}` | {result['verdict']} | {error:+.2%} | {share} |", flush=True)
    return error, [f"{row['program']}: {fault}" for fault, is_so in faults.items() if is_so]


def main():
    wanted = set(sys.argv[3:])
    faults = []
    for script in WORST_ERROR:
        with (DATA / script).with_suffix(".csv").open() as file:
            rows = [row for row in csv.DictReader(file) if not sys.argv[3:] or row["program"] in wanted]
        wanted -= {row["program"] for row in rows}
        with ThreadPoolExecutor(2) as pool:
            checked = list(pool.map(check, [script] * len(rows), rows))
        faults += [fault for _, found in checked for fault in found]
        if checked:
            median = statistics.median(abs(error) for error, _ in checked)
            print(f"{script}: the median error is {median:.2%}")
            faults += [f"{script}: the median error is too high"] if median > MEDIAN_ERROR and not sys.argv[3:] else []
    sys.exit("\n".join([*faults, *(f"no program is named {name}" for name in wanted)]) or 0)


if __name__ == "__main__":
    main()
