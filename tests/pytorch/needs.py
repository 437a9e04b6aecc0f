#!/usr/bin/env python3
"""Holds dry runs to real runs whose pool was capped, in tests/data/dry-run/capped-*.csv.

needs.py VRAMPLAN PYTHON [NAME...]. It prints each program's need over the least cap from which it always passed,
its verdict at the highest cap at which it failed, and the error of its pool's peak with no cap.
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


def outside_pool(gpu):
    return gpu["peak_bytes"] - gpu["peak_reserved_bytes"]


def script_of(name):
    texts = {path.name: path.read_text() for path in DATA.glob("*.py")}
    return next(script for script, text in texts.items() if f"def {name}(" in text or f'"{name}": (' in text)


def check_need(name, capped, gpu, saved):
    """The cells of its row, and what may be wrong."""
    failed = max((cap for cap, passed in capped if not passed), default=None)
    if failed is None:
        return ["", ""], {}
    passed = min(cap for cap, _ in capped if cap > failed)
    verdict = answer("predict", saved, "--occupied", str(gpu["capacity_bytes"] - outside_pool(gpu) - failed))["verdict"]
    need = gpu["required_bytes"] - outside_pool(gpu)
    return [f"{need / passed - 1:+.1%}", verdict], {
        "it is said to fit where the real one failed": verdict == "fits",
        "its need is too far off": name not in MISSES and not LEAST * failed < need <= MOST * passed,
    }


def check_peak(reserved, gpu):
    if not reserved:
        return [""], {}
    is_above = max(reserved) + outside_pool(gpu) > gpu["peak_high_bytes"]
    return [f"{gpu['peak_reserved_bytes'] / max(reserved) - 1:+.1%}"], {"its real peak is above the bound": is_above}


def faults_of(name, runs):
    capped = [(int(run["cap"]), run["passed"] == "true") for run in runs if run["cap"]]
    with tempfile.NamedTemporaryFile(suffix=".csv") as saved:
        program = [sys.argv[2], script_of(name), name]
        gpu = answer("dry-run", "--time-limit", "600", "--save", saved.name, "--", *program)["gpus"][0]
        need_cells, need_faults = check_need(name, capped, gpu, saved.name)
    peak_cells, peak_faults = check_peak([int(run["max_reserved"]) for run in runs if not run["cap"]], gpu)
    print(f"| `{name}` |", " | ".join(need_cells + peak_cells), "|", flush=True)
    return [f"{name}: {fault}" for fault, is_so in (need_faults | peak_faults).items() if is_so]


def main():
    runs = defaultdict(list)
    for table in sorted(DATA.glob("capped-*.csv")):
        for row in csv.DictReader(table.read_text().splitlines()):
            runs[row["program"]].append(row)
    telling = [name for name, own in runs.items() if any(run["passed"] == "false" or not run["cap"] for run in own)]
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda name: faults_of(name, runs[name]), sys.argv[3:] or telling)
    sys.exit("\n".join(fault for faults in found for fault in faults) or 0)


if __name__ == "__main__":
    main()
