#!/usr/bin/env python3
"""Measures seeded random models on the real GPU, and compares each with its prediction."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

Yaml = dict[str, Any]
MIB = 1 << 20


def size(rng: random.Random, low: float, high: float) -> int:
    """Log-uniform between two powers of two."""
    return int(2 ** rng.uniform(low, high))


def random_buffer(rng: random.Random) -> Yaml:
    kind = rng.randrange(3)
    if kind == 0:
        return {"size": size(rng, 4, 22), "count": size(rng, 0, 8)}
    if kind == 1:
        return {"shape": [size(rng, 4, 14), size(rng, 2, 12)], "dtype": "f32", "pitched": True}
    return {"size": size(rng, 18, 30)}


def random_kernel(rng: random.Random) -> Yaml:
    kernel: Yaml = {"grid": size(rng, 0, 11), "block": rng.choice([32, 96, 128, 256, 1024])}
    if rng.random() < 0.5:
        kernel["stack"] = size(rng, 4, 16)
    if rng.random() < 0.4:
        kernel["registers"] = rng.randint(24, 64 if kernel["block"] > 256 else 255)
    if rng.random() < 0.3:
        kernel["shared"] = size(rng, 10, 17.7)
    if rng.random() < 0.3:
        kernel["uses"] = [rng.choice(["printf", "assert"])]
    if rng.random() < 0.5:
        kernel["scratch"] = {"s": {"size": size(rng, 4, 12), "per": rng.choice(["thread", "block", "resident_thread"])}}
    if rng.random() < 0.5:
        kernel["grid"] = size(rng, 0, 12) // kernel["block"] + 1  # malloc is slow
        kernel["malloc"] = {
            f"m{index}": {"size": size(rng, 6, 16), "count": rng.randint(1, 3), "freed": rng.random() < 0.5}
            for index in range(rng.randint(1, 3))
        }
    return kernel


def random_model(seed: int) -> Yaml:
    rng = random.Random(seed)
    kernels = {f"k{index}": random_kernel(rng) for index in range(rng.randint(1, 3))}
    base = size(rng, 15, 26)
    layers = [{"alloc": {"tmp": f"{base // 3} + i * 1000", "act[i]": f"{base} + i * {size(rng, 8, 18)}"}}]
    body: list[Yaml] = [
        {"repeat": rng.randint(2, 12), "as": "i", "steps": layers},
        *({"launch": name} for name in kernels),
        {"free": "act"},
        {"alloc": {"log": {"size": size(rng, 10, 22), "keep": True}}},
        {"sync": True},
    ]
    model: Yaml = {
        "name": f"random {seed}",
        "context": {"heap": size(rng, 22, 29), "streams": rng.choice([0, 0, 3, 50])},
        "buffers": {f"b{index}": random_buffer(rng) for index in range(rng.randint(1, 6))},
        "kernels": kernels,
        "steps": [{"repeat": rng.randint(1, 4), "steps": body}],
    }
    if rng.random() < 0.3:
        model["context"]["stack"] = size(rng, 4, 13)
    if rng.random() < 0.35:
        model["allocator"] = {"kind": "cuda_async", "release_threshold": rng.choice([0, 300 * MIB, "max"])}
    return model


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models and their measurements go")
    parser.add_argument("--vramplan", default="build/vramplan")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    exact = 0
    for seed in range(options.first_seed, options.first_seed + options.count):
        model, measurement = options.folder / f"random-{seed}.yaml", options.folder / f"random-{seed}.json"
        model.write_text(json.dumps(random_model(seed)) + "\n")
        for command in (["measure", model, "-o", measurement], ["compare", model, measurement, "--tolerance", "0"]):
            result = subprocess.run([options.vramplan, *command], capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout, result.stderr, flush=True)
                break
        else:
            exact += 1
    print(f"{exact} of {options.count} exact at every step")
    return 0 if exact == options.count else 1


if __name__ == "__main__":
    sys.exit(main())
