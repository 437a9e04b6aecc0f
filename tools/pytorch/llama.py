#!/usr/bin/env python3
"""Runs the code that llama-train and llama-generate describe on GPU 0, and prints what it took as CSV.

Each line of standard input is a model with its settings, as vramplan takes it:

    llama-train:hidden_size=256,num_hidden_layers=2,num_attention_heads=4,intermediate_size=704,vocab_size=8000,...

With `free=BYTES` among them, only that much of the card is left to it. A run that does not fit has empty figures.
"""

import contextlib
import csv
import sys
from collections.abc import Iterator
from functools import partial

import peft
import torch
from cuda.bindings import runtime
from fresh import FIGURES, measure, parse_settings, row_of
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import LlamaConfig, LlamaForCausalLM

Settings = dict[str, str]

SHAPE = [
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
    "intermediate_size",
    "vocab_size",
]
DTYPES = {"bf16": torch.bfloat16, "f16": torch.float16, "f32": torch.float32}
BACKENDS = {
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "flash": SDPBackend.FLASH_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "math": SDPBackend.MATH,
}
LORA_TARGETS = {"qv": ["q_proj", "v_proj"], "qkvo": ["q_proj", "k_proj", "v_proj", "o_proj"], "all": "all-linear"}


def is_on(settings: Settings, key: str) -> bool:
    return settings.get(key, "0") not in ("0", "false")


def build(settings: Settings, dtype: torch.dtype) -> tuple[torch.nn.Module, torch.Tensor]:
    shape = {key: int(settings[key]) for key in SHAPE if key in settings}
    config = LlamaConfig(**shape, tie_word_embeddings=is_on(settings, "tie_word_embeddings"))
    torch.set_default_dtype(dtype)
    with torch.device("cuda"):
        model = LlamaForCausalLM(config)
    torch.set_default_dtype(torch.float32)
    return model, torch.randint(config.vocab_size, (int(settings["batch"]), int(settings["sequence"])), device="cuda")


def train(settings: Settings) -> None:
    dtype = DTYPES[settings.get("dtype", "bf16")]
    autocast, rank = is_on(settings, "autocast"), int(settings.get("lora_rank", 0))
    model, ids = build(settings, torch.float32 if autocast and not rank else dtype)
    if is_on(settings, "checkpointing"):
        model.gradient_checkpointing_enable()
    if rank:
        targets = LORA_TARGETS[settings.get("lora_targets", "qv")]
        model = peft.get_peft_model(model, peft.LoraConfig(r=rank, target_modules=targets))
    model.train()
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    if settings.get("optimizer") == "sgd":
        optimizer = torch.optim.SGD(trained, momentum=float(settings.get("momentum", 0)))
    else:
        optimizer = torch.optim.AdamW(trained)
    for _ in range(int(settings.get("rounds", 3))):
        with torch.autocast("cuda", torch.float16 if dtype == torch.float16 else torch.bfloat16, enabled=autocast):
            loss = model(input_ids=ids, labels=ids, use_cache=False).loss
        loss.backward()
        del loss
        optimizer.step()
        optimizer.zero_grad()


def generate(settings: Settings) -> None:
    model, ids = build(settings, DTYPES[settings.get("dtype", "bf16")])
    tokens = int(settings.get("new_tokens", 16))
    model.eval().generate(ids, max_new_tokens=tokens, do_sample=False, eos_token_id=None)


@contextlib.contextmanager
def only_free(size: int) -> Iterator[None]:
    """Takes the rest of the card straight from the driver."""
    _, total = torch.cuda.mem_get_info()
    status, block = runtime.cudaMalloc(total - size)
    assert status == 0
    yield
    runtime.cudaFree(block)


def run(model: str, settings: Settings) -> None:
    with contextlib.ExitStack() as stack:
        if "free" in settings:
            stack.enter_context(only_free(int(settings["free"])))
        if "attention" in settings:
            stack.enter_context(sdpa_kernel(BACKENDS[settings["attention"]]))
        {"llama-train": train, "llama-generate": generate}[model](settings)


def main() -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["model", *FIGURES])
    for line in sys.stdin.read().split():
        model, settings = line.split(":")
        sys.stdout.flush()
        figures = measure(partial(run, model, parse_settings(settings)))
        table.writerow(row_of(line, figures))


if __name__ == "__main__":
    main()
