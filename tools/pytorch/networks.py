#!/usr/bin/env python3
"""Trains a network for three AdamW rounds on GPU 0 at each given size, and prints what it took as CSV.

    networks.py [--snapshots FOLDER] gpt2:batch=2,seq=64 vgg:batch=4 ...

The snapshots are what `vramplan learn` takes, and the figures of large runs are what its models are checked against.
"""

import argparse
import csv
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import torchvision
from fresh import FIGURES, measure, parse_settings, row_of
from torch import nn
from transformers import GPT2Config, GPT2LMHeadModel, T5Config, T5ForConditionalGeneration, ViTConfig, ViTModel

Network = tuple[nn.Module, Callable[[], torch.Tensor]]  # with what computes its loss


def tokens(batch: int, seq: int) -> torch.Tensor:
    return torch.randint(8000, (batch, seq), device="cuda")


def gpt2(batch: int, seq: int) -> Network:
    model, ids = GPT2LMHeadModel(GPT2Config(n_layer=4, attn_implementation="eager")).cuda(), tokens(batch, seq)
    return model, lambda: model(input_ids=ids, labels=ids).loss


def t5(batch: int, seq: int) -> Network:
    model = T5ForConditionalGeneration(T5Config(num_layers=3, decoder_start_token_id=0)).cuda()
    ids = tokens(batch, seq)
    return model, lambda: model(input_ids=ids, labels=ids).loss


def vit(batch: int) -> Network:
    model, images = ViTModel(ViTConfig(num_hidden_layers=4)).cuda(), torch.randn(batch, 3, 224, 224, device="cuda")
    return model, lambda: model(images).pooler_output.square().mean()


def lstm(batch: int, seq: int) -> Network:
    model = nn.ModuleList([nn.Embedding(8000, 512), nn.LSTM(512, 1024, 2, batch_first=True), nn.Linear(1024, 8000)])
    model, ids = model.cuda(), tokens(batch, seq)
    return model, lambda: nn.functional.cross_entropy(model[2](model[1](model[0](ids))[0]).flatten(0, 1), ids.flatten())


def classifier(name: str, batch: int) -> Network:
    model, images = torchvision.models.get_model(name).cuda(), torch.randn(batch, 3, 224, 224, device="cuda")
    labels = torch.randint(1000, (batch,), device="cuda")
    return model, lambda: nn.functional.cross_entropy(model(images), labels)


NETWORKS: dict[str, Callable[..., Network]] = {
    "gpt2": gpt2,
    "t5": t5,
    "vit": vit,
    "lstm": lstm,
    "vgg": partial(classifier, "vgg11"),
    "mobilenet": partial(classifier, "mobilenet_v2"),
    "resnet18": partial(classifier, "resnet18"),
}


def train(name: str, sizes: dict[str, int]) -> None:
    model, loss = NETWORKS[name](**sizes)
    optimizer = torch.optim.AdamW(model.train().parameters())
    for _ in range(3):
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--snapshots", type=Path)
    parser.add_argument("runs", nargs="+")
    arguments = parser.parse_args()
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["run", *FIGURES])
    for run in arguments.runs:
        name, settings = run.split(":")
        sizes = {key: int(value) for key, value in parse_settings(settings).items()}
        file = "-".join([name, *map(str, sizes.values())]) + ".pickle"
        sys.stdout.flush()
        figures = measure(partial(train, name, sizes), arguments.snapshots and arguments.snapshots / file)
        table.writerow(row_of(run, figures))


if __name__ == "__main__":
    main()
