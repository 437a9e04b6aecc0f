#!/usr/bin/env python3
"""Puts a seeded workload through a real allocator on GPU 0 and prints the trace as CSV."""

import argparse
import csv
import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from backends import BACKENDS, Backend, Block, Driver
from workloads import Mix, Operation, from_file, random_mix, training_loop

PAGE = 2 << 20


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("allocator", help="KIND or KIND:key=value,...; kinds: " + ", ".join(BACKENDS))
    parser.add_argument("--env", action="append", default=[], metavar="K=V")
    parser.add_argument("--workload", default="random", help="random, training, or a trace to do again")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operations", type=int, default=1200)
    parser.add_argument("--smallest", type=int, default=256)
    parser.add_argument("--largest", type=int, default=512 << 20)
    parser.add_argument("--streams", type=int, default=1)
    parser.add_argument("--release-share", type=float, default=0.005)
    parser.add_argument("--sync-share", type=float, default=0.0)
    parser.add_argument("--repeat-share", type=float, default=0.0)
    parser.add_argument("--leave-free", type=int, help="fill the card first, up to this many free bytes")
    return parser.parse_args()


def choose_workload(options: argparse.Namespace) -> Iterable[Operation]:
    if options.workload == "training":
        return training_loop(options.seed)
    if options.workload != "random":
        return from_file(Path(options.workload))
    mix = Mix(**{field: getattr(options, field) for field in Mix.__dataclass_fields__})
    return random_mix(options.seed, mix)


def record(backend: Backend, operations: Iterable[Operation]) -> None:
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["op", "id", "bytes", "stream", "status", "allocated", "reserved", "address"])
    live: dict[str, Block] = {}
    for operation in operations:
        cells: list[object] = [operation.op, operation.name, "", "", "ok"]
        address = ""
        if operation.op == "alloc":
            cells[2:4] = [operation.size, operation.stream]
            block = backend.alloc(operation.size, operation.stream)
            if block is None:
                cells[4] = "oom"
            else:
                live[operation.name], address = block, hex(block[1])
            del block  # a second reference would keep it alive past its free
        elif operation.op == "free":
            if operation.name not in live:
                continue  # it was refused
            backend.free(live.pop(operation.name), operation.stream)
        elif operation.op == "release":
            backend.release()
        else:
            backend.sync()
        out.writerow([*cells, *backend.usage(), address])


def main() -> None:
    options = parse_arguments()
    os.environ.update(pair.split("=", 1) for pair in options.env)
    kind, _, settings = options.allocator.partition(":")
    backend = BACKENDS[kind](dict(pair.split("=", 1) for pair in settings.split(",") if pair), options.streams)
    print("# recorded by: tools/traces/record.py", shlex.join(sys.argv[1:]))
    if options.leave_free is not None:
        driver = Driver()
        driver.alloc("cuMemAlloc_v2", (driver.free_bytes() - options.leave_free) // PAGE * PAGE)
        print("# free_bytes:", driver.free_bytes() + backend.usage()[1])  # a first pool is part of the trace
    record(backend, choose_workload(options))


if __name__ == "__main__":
    main()
