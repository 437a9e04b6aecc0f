#!/usr/bin/env python3
"""capped.py SCRIPT AT_ONCE NAME[:CAP]...: runs `SCRIPT NAME` on a real GPU with its pool capped, and prints CSV.

Runs share the card, AT_ONCE at a time, so their caps must fit in it together.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fresh import OUT_OF_MEMORY

HERE = Path(__file__).resolve().parent
NO_PLAN_FITS = "unable to find an engine"


def run(case: str) -> str:
    name, _, cap = case.partition(":")
    with tempfile.NamedTemporaryFile("r") as rows:
        path = os.pathsep.join([str(HERE / "measured"), os.environ.get("PYTHONPATH", "")])
        env = os.environ | {"PYTHONPATH": path, "MEASURE": rows.name, "NAME": name} | ({"CAP": cap} if cap else {})
        ran = subprocess.run([sys.executable, sys.argv[1], name], env=env, capture_output=True, text=True, check=False)
        if ran.returncode != 0 and not any(words in ran.stderr for words in [*OUT_OF_MEMORY, NO_PLAN_FITS]):
            print(case, ran.stderr[-1000:], file=sys.stderr)
            return ""
        _, allocated, reserved, *_ = rows.readline().split(",")
    return f"{name},{cap},{str(ran.returncode == 0).lower()},{allocated},{reserved}\n"


def main() -> None:
    print("program,cap,passed,max_allocated,max_reserved")
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        for row in pool.map(run, sys.argv[3:]):
            print(row, end="", flush=True)


if __name__ == "__main__":
    main()
