#!/usr/bin/env python3
"""Holds src/ to the rules of docs/architecture.md, with the dependencies that src/CMakeLists.txt lists."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"

# Each outside library stays inside these folders.
OWNERS = {
    "yaml-cpp/": {"yaml"},
    "pugixml": {"import"},
    "Eigen/": {"device"},
    "CLI/": {"cli"},
    "curl/": {"hub"},
    "nanobind/": {"python"},
    "cuda_occupancy.h": set[str](),  # its licence keeps it out of the page
    "cupti": {"preload"},
    "cuda.h": {"gpu", "preload"},
    "driver_types.h": {"preload"},
}
# All that these folders may include of those.
ONLY_HEADERS = {
    ("gpu", "engine"): "engine/local_gpus.hpp",
    ("gpu", "preload"): "preload/recorder/protocol.hpp",
    ("dryrun", "engine"): "engine/program_runner.hpp",
    ("hub", "engine"): "engine/model_hub.hpp",
    ("dryrun", "preload"): "preload/standin/protocol.hpp",
    ("preload", "trace"): "trace/format.hpp",
    ("preload", "device"): "device/card.hpp",
}
FRONT_ENDS = {"commands", "cli", "python", "web"}
WITH_OTHERS_FLAGS = ["dryrun/pretend_smi.cpp", "import/slurm/slurm.cpp", "import/slurm/text_rows.cpp"]
MAY_SPELL_FLAGS = {SOURCES / name for name in ["report/flags.cpp", *WITH_OTHERS_FLAGS]}
SEEN_BY_FRONT_ENDS = {"core", "engine", "result", "report", "commands"}


def allowed_folders() -> dict[str, set[str]]:
    listed = re.findall(r"^vramplan_folder\((\w+)(?: USES ([a-z_ ]+))?", (SOURCES / "CMakeLists.txt").read_text(), re.M)
    allowed = {folder: {folder, "core", *uses.split()} for folder, uses in listed}
    for folder in FRONT_ENDS:
        allowed[folder] = {folder, *SEEN_BY_FRONT_ENDS}
    allowed["python"].add("hub")  # as main.cpp does, it gives the engine the Hub
    return {**allowed, "preload": {"preload", "core", "event", "trace", "device", "alloc", "driver", "workspace"}}


def barred_includes(folder: str, text: str, allowed: set[str]) -> Iterator[str]:
    for header in re.findall(r'^#include "(.*)"', text, re.M):
        other = header.split("/")[0]
        if other not in allowed or ONLY_HEADERS.get((folder, other), header) != header:
            yield header
    for header in re.findall(r"^#include <(.*)>", text, re.M):
        if any(header.startswith(name) and folder not in owners for name, owners in OWNERS.items()):
            yield header


def spelt_flags(text: str) -> Iterator[str]:
    """Those in string literals, but for the flags of nvidia-smi, which hints quote."""
    for literal in re.findall(r'"(?:[^"\\\n]|\\.)*"', text):
        if "nvidia-smi" not in literal:
            yield from re.findall(r"(?<![\w-])(?:--[a-z][a-z-]+|-o\b)", literal)


def faults_of(path: Path, allowed: dict[str, set[str]]) -> Iterator[str]:
    folder = path.relative_to(SOURCES).parts[0]
    text = path.read_text()
    for header in barred_includes(folder, text, allowed.get(folder, set())):
        yield f"{folder} may not include {header}"
    if folder not in FRONT_ENDS and path not in MAY_SPELL_FLAGS:
        for flag in spelt_flags(text):
            yield f"only a front end may spell {flag}; use `option` from core/option.hpp"
    has_a_header = path.suffix == ".cpp" and path.with_suffix(".hpp").exists()
    if not has_a_header and not text.startswith("// "):
        yield "it should open with a comment that gives its purpose"


def main() -> None:
    allowed = allowed_folders()
    paths = sorted(SOURCES.glob("*/**/*.[ch]pp"))
    sys.exit(
        "\n".join(f"src/{path.relative_to(SOURCES)}: {fault}" for path in paths for fault in faults_of(path, allowed))
        or 0
    )


if __name__ == "__main__":
    main()
