"""Seeded sequences of operations to put through a real allocator."""

import csv
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Operation:
    op: str  # alloc, free, release or sync
    name: str = ""
    size: int = 0
    stream: int = 0


@dataclass(frozen=True)
class Mix:
    """What a random workload is made of. Shares are probabilities per operation."""

    operations: int
    smallest: int
    largest: int
    streams: int
    release_share: float
    sync_share: float
    repeat_share: float  # of allocations that reuse an earlier size, which makes ties


def random_mix(seed: int, mix: Mix) -> Iterator[Operation]:
    """Log-uniform sizes, freed in random order a little more slowly than they are made."""
    rng = random.Random(seed)
    live: list[Operation] = []
    sizes: list[int] = []
    for index in range(mix.operations):
        draw = rng.random()
        if draw < mix.release_share:
            yield Operation("release")
        elif draw < mix.release_share + mix.sync_share:
            yield Operation("sync")
        elif live and rng.random() < 0.47:
            block = live.pop(rng.randrange(len(live)))
            yield Operation("free", block.name, stream=block.stream)
        else:
            if sizes and rng.random() < mix.repeat_share:
                size = rng.choice(sizes)
            else:
                size = int(math.exp(rng.uniform(math.log(mix.smallest), math.log(mix.largest))))
            sizes.append(size)
            live.append(Operation("alloc", f"b{index}", size, rng.randrange(mix.streams)))
            yield live[-1]


def training_loop(seed: int) -> Iterator[Operation]:
    """Weights, then rounds of growing activations, temporaries and gradients, and a small leak."""
    rng = random.Random(seed)
    current: dict[str, str] = {}
    serial = 0

    def assign(variable: str, size: int) -> Iterator[Operation]:
        nonlocal serial
        serial += 1
        yield Operation("alloc", f"b{serial}", size)
        if variable in current:
            yield Operation("free", current[variable])
        current[variable] = f"b{serial}"

    for weight in range(rng.randint(2, 12)):
        yield from assign(f"weight{weight}", int(2 ** rng.uniform(8, 27.5)))
    layers = rng.randint(3, 30)
    base, slope = int(2 ** rng.uniform(17, 26.5)), int(2 ** rng.uniform(10, 18))
    log = int(2 ** rng.uniform(13, 21))
    for round_ in range(rng.randint(2, 5)):
        for layer in range(layers):
            yield from assign("temporary", base // 3 + layer * 1000)
            yield from assign(f"activation{layer}", base + slope * layer)
        for layer in reversed(range(layers)):
            yield from assign("gradient", base + slope * layer)
            yield Operation("free", current.pop(f"activation{layer}"))
        yield from assign(f"log{round_}", log)
        yield Operation("sync")


def from_file(path: Path) -> Iterator[Operation]:
    """The operations in the first four columns of a trace."""
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            yield Operation(row["op"], row["id"], int(row["bytes"] or 0), int(row["stream"] or 0))
