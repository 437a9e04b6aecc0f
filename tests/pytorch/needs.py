#!/usr/bin/env python3
"""Holds dry runs to real runs whose pool was capped, in tests/data/dry-run/capped-*.csv.

needs.py VRAMPLAN PYTHON [NAME...]. It prints each program's need over the least cap from which it always passed.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data/dry-run"
LEAST, MOST = 0.99, 1.03  # of the highest cap that failed, and of the next that passed
# These miss that, as docs/accuracy.md says. They are still never said to fit where they failed.
MISSES = {"segmenter_channels_last", "vgg16_bn", "regnet_y_3_2gf"}


def answer(command, *arguments):
    flags = ["--device", "h100-80gb", "--format", "json", "--no-advice"]
    path = os.pathsep.join([str(Path(sys.argv[2]).parent), os.environ["PATH"]])  # for `trl` and `accelerate`
    ran = subprocess.run(
        [sys.argv[1], command, *flags, *arguments],
        capture_output=True,
        text=True,
        cwd=DATA,
        env=os.environ | {"PATH": path},
        check=False,
    )
    if ran.returncode > 1:
        sys.exit(ran.stderr)
    return json.loads(ran.stdout)["results"][0]


def script_of(name):
    texts = {path.name: path.read_text() for path in DATA.glob("*.py")}
    return next(script for script, text in texts.items() if f"def {name}(" in text or f'"{name}": (' in text)


def faults_of(name, runs):
    failed = max(cap for cap, passed in runs if not passed)
    passed = min(cap for cap, _ in runs if cap > failed)
    with tempfile.NamedTemporaryFile(suffix=".csv") as saved:
        program = [sys.argv[2], script_of(name), name]
        gpu = answer("dry-run", "--time-limit", "600", "--save", saved.name, "--", *program)["gpus"][0]
        outside = gpu["peak_bytes"] - gpu["peak_reserved_bytes"]
        where_it_failed = answer("predict", saved.name, "--occupied", str(gpu["capacity_bytes"] - outside - failed))
    need = gpu["required_bytes"] - outside
    print(f"| `{name}` | {need / passed - 1:+.1%} | {where_it_failed['verdict']} |", flush=True)
    faults = {
        "it is said to fit where the real one failed": where_it_failed["verdict"] == "fits",
        "its need is too far off": name not in MISSES and not LEAST * failed < need <= MOST * passed,
    }
    return [f"{name}: {fault}" for fault, is_so in faults.items() if is_so]


def main():
    runs = defaultdict(list)
    for table in sorted(DATA.glob("capped-*.csv")):
        for row in csv.DictReader(table.read_text().splitlines()):
            if row["cap"]:
                runs[row["program"]].append((int(row["cap"]), row["passed"] == "true"))
    names = sys.argv[3:] or [name for name, own in runs.items() if not all(passed for _, passed in own)]
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda name: faults_of(name, runs[name]), names)
    sys.exit("\n".join(fault for faults in found for fault in faults) or 0)


if __name__ == "__main__":
    main()
