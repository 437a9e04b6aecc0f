"""The keywords of each function. docs/commands.md says what they may hold."""

import os
from collections.abc import Iterable, Mapping
from typing import IO, Any, Protocol, TypeAlias, TypedDict

class HasDict(Protocol):
    def to_dict(self) -> Mapping[str, Any]: ...

Path: TypeAlias = str | os.PathLike[str]
File: TypeAlias = Path | Mapping[str, Any] | HasDict | IO[str] | IO[bytes]
Files: TypeAlias = File | Iterable[File]
Words: TypeAlias = Path | Iterable[Path]
Amount: TypeAlias = str | int
Settings: TypeAlias = str | Mapping[str, object] | Iterable[str]

class Output(TypedDict, total=False):
    output: Path

class Reporting(Output, total=False):
    format: str

class Configured(Reporting, total=False):
    config: File

class Program(Configured, total=False):
    set: Settings
    params: Files
    offline: bool
    allocator: str | Iterable[str]
    env: Settings
    max_events: Amount

class Machines(TypedDict, total=False):
    device: Files
    gpus: int
    gpus_per_node: int
    node: Files
    occupied: Amount
    margin: Amount

class Planning(Program, Machines, total=False): ...

class Layered(Planning, total=False):
    layers: str | Iterable[int]

class Predict(Layered, total=False):
    strict: bool
    no_advice: bool

class Solve(Layered, total=False):
    maximize: Settings
    minimize: Settings

class Sweep(Layered, total=False):
    vary: Settings

class DryRun(Configured, Machines, total=False):
    maximize: Settings
    set: Settings
    env: Settings
    save: Path
    also: Words
    time_limit: float
    steps: int
    every_step: bool
    allow_writes: bool
    allow_network: bool
    offline: bool
    strict: bool
    no_advice: bool

class Compare(Program, total=False):
    tolerance: Amount
    device: File

class Learn(Reporting, total=False):
    gpu: int
    allow_failed: bool

class Replay(Configured, total=False):
    allocator: str
    env: Settings
    device: File
    occupied: Amount

class Explain(Program, total=False):
    model: File
    device: File
    gpus: int

class Import(Reporting, total=False):
    device: File
    gpu: int

class Diff(Configured, total=False):
    max_growth: Amount

class Devices(Reporting, total=False):
    device: Files

class Init(Output, total=False):
    schema: str
    force: bool
