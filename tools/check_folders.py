#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders that the table in docs/architecture.md gives it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each of these libraries stays inside one folder.
OWNERS = {"yaml-cpp/": "yaml", "pugixml": "read", "Eigen/": "learn", "CLI/": "cli", "cupti": "gpu", "cuda.h": "gpu"}


def allowed_uses() -> dict[str, set[str]]:
    table = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    everything = {folder for folder, _ in table}
    return {
        folder: everything if uses.strip() == "all" else {folder, "core", *re.findall(r"\w+", uses)}
        for folder, uses in table
    }


def faults() -> list[str]:
    allowed = allowed_uses()
    found = []
    for path in sorted(ROOT.glob("src/*/**/*.[ch]pp")):
        folder = path.relative_to(ROOT / "src").parts[0]
        for bracket, header in re.findall(r'^#include (["<])(.*)[">]', path.read_text(), re.MULTILINE):
            own_is_barred = bracket == '"' and header.split("/")[0] not in allowed.get(folder, set())
            if own_is_barred or any(header.startswith(name) and folder != owner for name, owner in OWNERS.items()):
                found.append(f"{path.relative_to(ROOT)}: {folder} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
