#!/usr/bin/env python3
"""Times vramplan as whole processes, and prints each case's median time and memory. It needs GNU time.

With --beside, another build runs each case in turn with it, so that a change in the machine's load moves both alike.
With --python, one that `scripts/test-pytorch --rest` has set up, it times dry runs instead.
With --module, it times the Python module in build/python, beside the engine that it calls.
With --fit-params or --hf-mem, it times vramplan beside that program instead. The second uses the network.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A thousand live blocks, each replaced 500 times: a million allocations and frees.
CHURN = """
params: {rounds: 500}
steps:
  - repeat: rounds
    as: round
    steps:
      - repeat: 1000
        as: i
        steps:
          - alloc:
              block[i]: 1000 + (i * 7919 + round * 104729) % 3000000
"""

# No two ranks are alike, so each is simulated.
RANKS = "{params: {n: 1}, ranks: n, buffers: {a: {size: 1 MiB + rank, count: 100}}}"
LLAMA = "llama-train --params llama-3.1-8b"
SOLVE = f"solve {LLAMA} --maximize batch --device 12GB --device 40GB"
QLORA = "hf-train:quantization=nf4,lora_rank=16,checkpointing=true --params qwen3-8b"
HUB_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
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
    "the README's, on 16 cards": "predict neuroevolution --device gtx-1650 --device 12GB --device a100-40gb",
    "`llama-train` for 8B, where it fits": f"predict {LLAMA} --device h200",
    "where it does not, with advice": f"predict {LLAMA} --device a100-40gb",
    "`solve` on it, for all 12 GB and 40 GB cards": SOLVE,
    "the same with LoRA, which fits on some": f"{SOLVE} --set lora_rank=8,checkpointing=true",
    "`hf-train` for 8B": "predict hf-train --params qwen3-8b --device h200 --no-advice",
    "the same where it does not fit, with advice": "predict hf-train --params qwen3-8b --device a100-40gb",
    "for 70B on 64 ranks": "predict hf-train:parallel=fsdp --params llama-3.1-70b --device h100-80gb --gpus 64",
    "`solve` for QLoRA's batch, on all 24 GB cards": f"solve {QLORA} --maximize batch --device 24GB",
    "for the fewest A100s": "solve hf-train:parallel=fsdp --params llama-3.1-8b --minimize gpus --device a100-40gb",
    "for the longest prompt": "solve hf-generate --params qwen3-8b --maximize sequence --device rtx-4090",
    "for the longest answer": "solve hf-generate --params qwen3-8b --maximize new_tokens --device rtx-4090",
    "`vllm` for 70B on four GPUs": "predict vllm:tensor_parallel_size=4 --params llama-3.1-70b --device h100-80gb",
    "`llama-cpp` for 70B, from its shape": "predict llama-cpp:ctx_size=8192 --params llama-3.1-70b --device h100-80gb",
    "a million events, 1,000 live blocks": "predict churn.yaml --device h100-80gb",
    "the same on each of 4,096 ranks and GPUs": "predict alike.yaml --device h100-80gb --gpus 4096",
    "a decomposed grid on 4,096 ranks": "predict lattice-boltzmann --device a100-40gb --gpus 4096 --gpus-per-node 4",
    "the same through PyTorch, searching": "predict churn.yaml --device h100-80gb --allocator pytorch",
    "`solve` on an example": "solve stencil --maximize n --device rtx-3060",
    "`solve` on a PyTorch example": "solve pipeline --maximize batch --device a100-40gb --gpus 4",
    "`solve` for a parameter that the peak does not follow": "solve stencil --maximize time_steps --device a100-80gb",
    "`solve` for `llama-generate`'s `new_tokens`": "solve llama-generate --maximize new_tokens --device a100-80gb",
    "the same for all 80 GB cards": "solve llama-generate --maximize new_tokens --device 80GB",
    "a `sweep` of 1,000 cells": "sweep stencil --vary n=8..800:8 --vary fields=1..10 --device rtx-3060",
    "the same through PyTorch": "sweep pipeline --vary batch=1..40 --vary layers=8..32 --device a100-40gb",
    "`split` of 100 layers over 8 GPUs": "split pipeline:layers=100 --device a100-40gb --gpus 8",
    "`replay` of a million operations through PyTorch": "replay trace.csv --allocator pytorch",
    "`explain` of a 100 MB log": "explain train.log",
    "`import` of a 100 MB log of RMM's": "import rmm.csv",
    "the same of OpenACC's": "import acc.log",
    "the same of nvidia-smi's": "import smi.csv",
    "`learn` from 100,000 unlike allocations": "learn unlike-1.csv:n=1 unlike-2.csv:n=2 unlike-3.csv:n=3",
}

# Each with a place for the number, and the smaller of the two that are tried.
GROWTH = {
    "events, from a million": ("predict churn.yaml:rounds={} --device h100-80gb", 500),
    "buffers, from 10,000": ("predict buffers-{}.yaml --device h100-80gb", 10_000),
    "ranks that all differ, from 400": ("predict ranks.yaml:n={0} --device h100-80gb --gpus {0}", 400),
    "rounds of a loop for `learn`, from 2,000": ("learn loop-{0}-1.csv:n=1 loop-{0}-2.csv:n=2", 2000),
}


# The head of each, and the lines that it repeats.
LONG_LOGS = {
    "train.log": (LOG_ERROR, LOG_LINE),
    "rmm.csv": (
        "Thread,Time,Action,Pointer,Size,Stream\n",
        "4211,12:00:00.123456,allocate,0x7f3c40000000,1048576,0x0\n4211,12:00:00.123499,free,0x7f3c40000000,1048576,0x0\n",
    ),
    "acc.log": (
        "",
        "".join(
            f"{verb} CUDA data  bytes=4096 file=a.f90 function=f line=9 device=0 threadid=1 devaddr=0x7f3c40000000\n"
            for verb in ("create", "alloc", "upload", "delete")
        ),
    ),
    "smi.csv": ("index, name, memory.total [MiB], memory.used [MiB]\n", "0, Tesla T4, 15360 MiB, 900 MiB\n"),
}


def write_runs(folder: Path) -> None:
    for n in (1, 2, 3):
        rows = (f"alloc,a,{n * (1000 + 7 * block)}\nfree,a,\n" for block in range(100_000))
        (folder / f"unlike-{n}.csv").write_text("op,id,bytes\n" + "".join(rows))
        for rounds in (2000, 20_000):
            one_round = f"alloc,a,{n * 1024}\nalloc,b,{n * 4096}\nfree,a,\nfree,b,\n"
            (folder / f"loop-{rounds}-{n}.csv").write_text("op,id,bytes\n" + one_round * rounds)


def write_inputs(folder: Path) -> None:
    (folder / "churn.yaml").write_text(CHURN)
    (folder / "alike.yaml").write_text("ranks: 4096" + CHURN)
    (folder / "ranks.yaml").write_text(RANKS)
    for count in (10_000, 100_000):
        (folder / f"buffers-{count}.yaml").write_text(
            "buffers:\n" + "".join(f"  b{n}: {n % 9000 + 1}\n" for n in range(count))
        )
    write_trace(folder / "trace.csv", 1_000_000)
    write_runs(folder)
    for name, (head, lines) in LONG_LOGS.items():
        (folder / name).write_text(head + lines * (100_000_000 // len(lines)))


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def cells(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms | {self.megabytes:.1f} MB"

    def cells_over(self, other: "Cost") -> str:
        return f"× {self.seconds / other.seconds:.2f} | × {self.megabytes / other.megabytes:.2f}"


def median_of(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def seconds_of(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr.decode())
    return time.perf_counter() - start


def megabytes_of(command: list[str], folder: Path) -> float:
    """A child of Python starts with Python's peak, so GNU time reads the memory."""
    timed = subprocess.run(
        ["time", "-f", "%M", *command], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    return int(timed.stderr.split()[-1]) * 1024 / 1e6


def measure(binaries: list[Path], arguments: str, folder: Path, runs: int) -> list[Cost]:
    return measure_in_turn([[str(binary.resolve()), *arguments.split()] for binary in binaries], folder, runs)


def measure_in_turn(commands: list[list[str]], folder: Path, runs: int) -> list[Cost]:
    """So that a change in the machine's load moves them all alike."""
    rounds = [[seconds_of(command, folder) for command in commands] for _ in range(runs)]
    return [
        Cost(statistics.median(times), statistics.median(megabytes_of(command, folder) for _ in range(3)))
        for command, times in zip(commands, zip(*rounds, strict=True), strict=True)
    ]


def print_costs(binary: Path, folder: Path, runs: int) -> None:
    print("| case | time | memory |\n|---|---:|---:|")
    program = str(binary.resolve())
    commands = [[program, *arguments.split()] for arguments in CASES.values()]
    for case, cost in zip(CASES, measure_in_turn(commands, folder, runs), strict=True):
        print(f"| {case} | {cost.cells()} |", flush=True)
    print("\n| ten times the | time | memory |\n|---|---:|---:|")
    for case, (arguments, number) in GROWTH.items():
        commands = [[program, *arguments.format(n).split()] for n in (number, 10 * number)]
        small, large = measure_in_turn(commands, folder, runs)
        print(f"| {case} | {large.cells_over(small)} |", flush=True)


def print_beside(binary: Path, other: Path, folder: Path, runs: int) -> None:
    print("| case | time | memory | the other's time | its memory | time over it | memory over it |")
    print("|---" + "|---:" * 6 + "|")
    for case, arguments in CASES.items():
        cost, others = measure([binary, other], arguments, folder, runs)
        print(f"| {case} | {cost.cells()} | {others.cells()} | {cost.cells_over(others)} |", flush=True)


def print_beside_fit_params(binary: Path, fit_params: Path, gguf: Path, folder: Path, runs: int) -> None:
    commands = {
        "`llama-cpp`": f"{binary} predict llama-cpp:ctx_size=8192 --params {gguf} --device h100-80gb",
        "`llama-fit-params`": f"{fit_params} -m {gguf} -c 8192 -fitp on",
    }
    print("| case | time | memory |\n|---|---:|---:|")
    for case, command in commands.items():
        program, _, arguments = command.partition(" ")
        print(f"| {case} | {measure([Path(program)], arguments, folder, runs)[0].cells()} |")


def print_beside_hf_mem(binary: Path, hf_mem: Path, folder: Path, runs: int) -> None:
    ours = [str(binary), "predict", "vllm", "--params", HUB_MODEL, "--device", "l4"]
    commands = {"a first answer": ours, "a second": ours, "`hf-mem`": [str(hf_mem), "--model-id", HUB_MODEL]}
    rounds = []
    for run in range(runs):
        empty_caches = ["env", f"XDG_CACHE_HOME={folder}/{run}", f"HF_HOME={folder}/{run}"]
        rounds.append([seconds_of([*empty_caches, *command], folder) for command in commands.values()])
    print("| case | time |\n|---|---:|")
    for case, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"| {case} | {statistics.median(times) * 1000:,.0f} ms |")


def print_module(binary: Path) -> None:
    """Python adds the first row less the second, and the hand-over to the engine's thread, which the third bounds."""
    sys.path.insert(0, str(binary.parent / "python"))
    import vramplan
    from vramplan import _engine

    options = {"model": [b"starter"], "device": [b"rtx-3060"]}
    calls: dict[str, Callable[[], object]] = {
        "`predict` of a small model": lambda: vramplan.predict("starter", device="rtx-3060"),
        "the engine's part": lambda: _engine.call("predict", options, {}),
        "a call with next to no work": lambda: _engine.call("init", {}, {}),
        "`predict`, and its fields read": lambda: vramplan.predict("starter", device="rtx-3060").fits,
    }
    rounds = [[timeit.timeit(call, number=1) for call in calls.values()] for _ in range(1000)]
    print("| case | time |\n|---|---:|")
    for case, times in zip(calls, zip(*rounds, strict=True), strict=True):
        print(f"| {case} | {statistics.median(times) * 1000:.2f} ms |")


def cost_of_three_steps(command: list[str]) -> Cost:
    start = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return Cost(time.perf_counter() - start, int(re.findall(r"^host (\d+)", printed, re.M)[0]) * 1024 / 1e6)


def print_dry_run(binary: Path, python: Path, runs: int) -> None:
    program = [str(python), str(Path(__file__).parent / "pytorch/three_steps.py")]
    commands = {"its imports and set-up alone": [*program, "meta"]}
    for card in ("a100-40gb", "h200"):
        commands[f"a dry run on `{card}`"] = [str(binary), "dry-run", "--device", card, "--", *program, "cuda"]
    rounds = [[cost_of_three_steps(command) for command in commands.values()] for _ in range(runs)]
    print("| case | time | the program's memory |\n|---|---:|---:|")
    for case, costs in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"| {case} | {median_of(costs).cells()} |")


def run_long_job(command: list[str]) -> tuple[Cost, dict[str, Any]]:
    """Its cost, and its result. The memory is that of its largest process, which is the program."""
    start = time.perf_counter()
    ran = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    cost = Cost(time.perf_counter() - start, int(ran.stderr.split()[-1]) * 1024 / 1e6)
    return cost, json.loads(ran.stdout)["results"][0]


def print_long_jobs(binary: Path, python: Path, checkpoint: Path, runs: int) -> None:
    root = Path(__file__).resolve().parent.parent
    everyday, qlora = str(root / "tests/data/dry-run/everyday.py"), str(root / "tools/pytorch/qlora.py")
    subprocess.run([python, qlora, "write", checkpoint], check=True)
    jobs = {
        "`everyday.py late_evaluation 300`": [everyday, "late_evaluation", "300"],
        "`everyday.py late_long_batch 30`": [everyday, "late_long_batch", "30"],
        "QLoRA on 8B": [qlora, "train", str(checkpoint)],
    }
    dry_run = [str(binary), "dry-run", "--device", "h100-80gb", "--format", "json", "--", str(python)]
    print("\n| job | time | memory | steps run | skipped | most allocated |\n|---" + "|---:" * 5 + "|")
    for job, program in jobs.items():
        costs, results = zip(*(run_long_job([*dry_run, *program]) for _ in range(runs)), strict=True)
        seen, allocated = results[0]["dry_run"], results[0]["gpus"][0]["peak_allocated_bytes"]
        steps = f"{seen['steps_run']} | {seen['steps_skipped']:,}"
        print(f"| {job} | {median_of(costs).cells()} | {steps} | {allocated:,} B |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vramplan", type=Path, default=Path("build/vramplan"))
    parser.add_argument("--beside", type=Path, help="another build to compare it with")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--fit-params", type=Path, nargs=2, metavar=("PROGRAM", "GGUF"))
    parser.add_argument("--hf-mem", type=Path)
    parser.add_argument("--module", action="store_true")
    options = parser.parse_args()
    if options.module:
        print_module(options.vramplan)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.python:
            print_dry_run(options.vramplan, options.python, options.runs)
            print_long_jobs(options.vramplan, options.python, folder, options.runs)
            return
        if options.fit_params:
            program, gguf = (path.resolve() for path in options.fit_params)
            print_beside_fit_params(options.vramplan.resolve(), program, gguf, folder, options.runs)
            return
        if options.hf_mem:
            print_beside_hf_mem(options.vramplan.resolve(), options.hf_mem.resolve(), folder, options.runs)
            return
        write_inputs(folder)
        if options.beside:
            print_beside(options.vramplan, options.beside, folder, options.runs)
        else:
            print_costs(options.vramplan, folder, options.runs)


if __name__ == "__main__":
    main()
