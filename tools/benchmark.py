#!/usr/bin/env python3
"""Times vramplan as whole processes, and prints the median of each case as a Markdown table."""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

# A thousand live blocks, each replaced 500 times: a million allocations and frees.
CHURN = """
steps:
  - repeat: 500
    as: round
    steps:
      - repeat: 1000
        as: i
        steps:
          - alloc:
              block[i]: 1000 + (i * 7919 + round * 104729) % 3000000
"""


LOG_LINE = "2026-01-01 12:00:00 INFO step 12345 loss 0.1234 lr 3e-4 GPU memory allocated 1234 MiB\n"
LOG_ERROR = "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 3000000000 bytes.\n"


def write_trace(path: Path, operations: int) -> None:
    rng = random.Random(1)
    live: list[int] = []
    rows = ["op,id,bytes,stream"]
    for index in range(operations):
        if len(live) > 1000 or (live and rng.random() < 0.45):
            rows.append(f"free,b{live.pop(rng.randrange(len(live)))},,")
        else:
            live.append(index)
            rows.append(f"alloc,b{index},{int(2 ** rng.uniform(8, 26))},0")
    path.write_text("\n".join(rows) + "\n")


CASES = {
    "a small prediction": "predict starter --device rtx-3060",
    "the README's, on eight cards": "predict neuroevolution --device gtx-1650 --device 12GB --device a100-40gb",
    "a million events, 1,000 live blocks": "predict churn.yaml --device h100-80gb",
    "the same on each of 4,096 ranks and GPUs": "predict ranks.yaml --device h100-80gb --gpus 4096",
    "`solve` on an example": "solve stencil --maximize n --device rtx-3060",
    "`solve` on a PyTorch example": "solve pipeline --maximize batch --device a100-40gb --gpus 4",
    "a `sweep` of 1,000 cells": "sweep stencil --vary n=8..800:8 --vary fields=1..10 --device rtx-3060",
    "the same through PyTorch": "sweep pipeline --vary batch=1..40 --vary layers=8..32 --device a100-40gb",
    "`split` of 100 layers over 8 GPUs": "split pipeline:layers=100 --device a100-40gb --gpus 8",
    "`replay` of a million operations through PyTorch": "replay trace.csv --allocator pytorch",
    "`explain` of a 100 MB log": "explain train.log",
}


def median_seconds(command: list[str], folder: Path, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        times.append(time.perf_counter() - start)
        if result.returncode not in (0, 1):
            raise RuntimeError(result.stderr.decode())
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vramplan", type=Path, default=Path("build/vramplan"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "churn.yaml").write_text(CHURN)
        (folder / "ranks.yaml").write_text("ranks: 4096" + CHURN)
        write_trace(folder / "trace.csv", 1_000_000)
        (folder / "train.log").write_text(LOG_LINE * (100_000_000 // len(LOG_LINE)) + LOG_ERROR)
        print("| case | time |\n|---|---:|")
        for case, arguments in CASES.items():
            seconds = median_seconds([str(options.vramplan.resolve()), *arguments.split()], folder, options.runs)
            print(f"| {case} | {seconds * 1000:,.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
