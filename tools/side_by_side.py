#!/usr/bin/env python3
"""Sets vramplan beside other estimates of the measured Llama runs, and prints Markdown.

The others are not needed for anything else, so install them apart:

    python3 -m venv build/peers && build/peers/bin/pip install torch==2.11.0 transformers==5.17.0 accelerate==1.15.0
    build/peers/bin/python tools/side_by_side.py

Where there is no GPU, MemTracker's fake tensors are the CPU's, whose attention and optimizer differ.
"""

import argparse
import csv
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from accelerate import init_empty_weights
from accelerate.commands.estimate import estimate_training_usage
from accelerate.utils import calculate_maximum_sizes
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.distributed._tools.mem_tracker import MemTracker
from transformers import LlamaConfig, LlamaForCausalLM

Run = dict[str, str]

ROOT = Path(__file__).resolve().parent.parent
SHAPE = [
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "intermediate_size",
    "vocab_size",
]
DTYPES = {"bf16": torch.bfloat16, "f32": torch.float32}
DEVICE = torch.device("cuda:0" if torch.cuda.is_available() else "cpu")


def config_of(run: Run) -> LlamaConfig:
    return LlamaConfig(**{key: int(run[key]) for key in SHAPE}, tie_word_embeddings=run["tie_word_embeddings"] == "1")


def by_vramplan(binary: Path, run: Run) -> int:
    keys = [
        *SHAPE,
        "tie_word_embeddings",
        "dtype",
        "batch",
        "sequence",
        *(["checkpointing"] * (run["mode"] == "train")),
    ]
    model = f"llama-{run['mode']}:" + ",".join(f"{key}={run[key]}" for key in keys)
    report = subprocess.check_output([binary, "predict", model, "--device", "h100-80gb", "--format", "json"])
    return int(json.loads(report)["results"][0]["gpus"][0]["peak_bytes"])


def by_accelerate(run: Run) -> int:
    """What `accelerate estimate-memory` prints as "Total Size", or as "Training using Adam"."""
    with init_empty_weights():
        model = LlamaForCausalLM(config_of(run))
    model.tie_weights()
    in_f32, _ = calculate_maximum_sizes(model)
    size = in_f32 * DTYPES[run["dtype"]].itemsize // 4
    if run["mode"] == "generate":
        return int(size)
    return int(max(estimate_training_usage(in_f32, "float32" if run["dtype"] == "f32" else "bfloat16").values()))


def by_mem_tracker(run: Run) -> int:
    torch.set_default_dtype(DTYPES[run["dtype"]])
    with FakeTensorMode(), DEVICE:
        model = LlamaForCausalLM(config_of(run))
        ids = torch.zeros(int(run["batch"]), int(run["sequence"]), dtype=torch.long)
    torch.set_default_dtype(torch.float32)
    if run["checkpointing"] == "1":
        model.gradient_checkpointing_enable()
    optimizer = torch.optim.AdamW(model.parameters(), foreach=DEVICE.type == "cuda")
    tracker = MemTracker()
    tracker.track_external(model, optimizer, ids)
    with ids.fake_mode, tracker:
        if run["mode"] == "generate":
            with torch.no_grad():  # `generate` looks at values, and its peak is in the prompt's pass
                model(input_ids=ids, use_cache=True, logits_to_keep=1)
        for _ in range(2 if run["mode"] == "train" else 0):
            model(input_ids=ids, labels=ids, use_cache=False).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            tracker.reset_mod_stats()
    return int(tracker.get_tracker_snapshot("peak")[DEVICE]["Total"])


def by_hand(run: Run) -> int:
    hidden, layers, heads, key_heads, intermediate, vocabulary = (int(run[key]) for key in SHAPE)
    tokens, key_width = int(run["batch"]) * int(run["sequence"]), hidden // heads * key_heads
    weights = vocabulary * hidden * (2 - int(run["tie_word_embeddings"])) + layers * hidden * (
        2 * hidden + 2 * key_width + 3 * intermediate
    )
    if run["mode"] == "generate":
        elements = weights + 2 * layers * tokens * key_width
    else:
        of_layer = hidden if run["checkpointing"] == "1" else 8 * hidden + 2 * key_width + 4 * intermediate
        elements = 4 * weights + tokens * (layers * of_layer + vocabulary)
    return int(elements * DTYPES[run["dtype"]].itemsize)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vramplan", type=Path, default=ROOT / "build/vramplan")
    estimates: dict[str, Callable[[Run], int]] = {
        "vramplan": partial(by_vramplan, parser.parse_args().vramplan),
        "MemTracker": by_mem_tracker,
        "accelerate": by_accelerate,
        "a sum of the tensors": by_hand,
        "`max_memory_allocated`": lambda run: int(run["max_allocated"]),
    }
    with (ROOT / "tests/data/pytorch/llama-h100.csv").open() as table:
        runs = list(csv.DictReader(table))
    print(f"{len(runs)} runs, with fake tensors on {DEVICE.type}\n")
    print("| estimate | median error | lowest | highest | median time |\n|---|---:|---:|---:|---:|")
    for name, estimate in estimates.items():
        errors, times = [], []
        for run in runs:
            start = time.perf_counter()
            errors.append(estimate(run) / int(run["used"]) - 1)
            times.append(time.perf_counter() - start)
        spread = f"{statistics.median(map(abs, errors)):.2%} | {min(errors):+.2%} | {max(errors):+.2%}"
        print(f"| {name} | {spread} | {statistics.median(times) * 1000:,.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
