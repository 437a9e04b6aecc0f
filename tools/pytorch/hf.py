#!/usr/bin/env python3
"""Runs the code that hf-train and hf-generate describe on GPU 0, and prints what it took as CSV.

Each argument is a case: a model with its settings, as vramplan takes it, and among them `params`, which names a
config.json, and `gpus`. One rank of a job on several GPUs is run alone, in a fake process group.

    hf-train:params=tests/data/families/qwen3-a.json,batch=2,sequence=512,lora_rank=8
"""

import contextlib
import csv
import os
import sys
from functools import partial
from pathlib import Path

import torch
from fresh import FIGURES, measure, parse_settings, row_of
from torch.testing._internal.distributed.fake_pg import FakeStore

sys.path.append(str(Path(__file__).resolve().parents[2] / "src/preload/python"))
from vramplan_transformers.job import Job
from vramplan_transformers.loops import run


def run_one_rank(job: Job, gpus: int) -> None:
    if job.word("parallel") != "none":
        os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE=str(gpus), MASTER_ADDR="localhost", MASTER_PORT="0")
        torch.distributed.init_process_group("fake", rank=0, world_size=gpus, store=FakeStore())
    with contextlib.redirect_stdout(sys.stderr):
        run(job)


def main() -> None:
    if "vramplan_dry_run" in sys.modules:  # on a real card this starts CUDA, and then no case could be forked
        import peft  # noqa: F401 - once, and not in each case's process

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["model", *FIGURES])
    for case in sys.argv[1:]:
        sys.stdout.flush()
        model, given = case.split(":")
        settings = parse_settings(given)
        config, gpus = settings.pop("params"), int(settings.pop("gpus", "1"))
        table.writerow(row_of(case, measure(partial(run_one_rank, Job(model == "hf-train", config, settings), gpus))))


if __name__ == "__main__":
    main()
