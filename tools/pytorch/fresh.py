"""Runs PyTorch code in a process of its own, so that each run starts with an empty card."""

import multiprocessing
from collections.abc import Callable
from pathlib import Path

import torch

FIGURES = ["max_allocated", "max_reserved", "used"]
# Outside PyTorch's pool, cuBLAS and cuDNN have their own ways to say it.
OUT_OF_MEMORY = ["out of memory", "ALLOC_FAILED", "CUDNN_STATUS_INTERNAL_ERROR"]


def parse_settings(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split(","))


def measure(work: Callable[[], object], snapshot: Path | None = None) -> list[int] | None:
    """The FIGURES in bytes, or None if memory ran out. `used` is total - free at the end."""
    context = multiprocessing.get_context("fork")  # the imports take longer than most runs
    receiver, sender = context.Pipe(duplex=False)

    def child() -> None:
        if snapshot:
            torch.cuda.memory._record_memory_history(stacks="python", context="alloc")
        try:
            work()
        except RuntimeError as error:
            if not any(words in str(error) for words in OUT_OF_MEMORY):
                raise
            sender.send(None)
            return
        torch.cuda.synchronize()
        free, total = torch.cuda.mem_get_info()
        if snapshot:
            torch.cuda.memory._dump_snapshot(str(snapshot))
        sender.send([torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved(), total - free])

    process = context.Process(target=child)
    process.start()
    sender.close()
    figures: list[int] | None = receiver.recv()
    process.join()
    return figures


def row_of(name: str, figures: list[int] | None) -> list[str]:
    return [name, *(map(str, figures) if figures else [""] * len(FIGURES))]
