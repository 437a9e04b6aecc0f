#!/usr/bin/env python3
"""build_page.py ENGINE PAGE: puts the engine and the files of src/web/page into one page."""

import base64
import hashlib
import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "src/web/page"
SCRIPTS = ["engine.js", "question.js", "controls.js", "answers.js", "main.js"]  # each uses only those before it
NOTICES = ["libyaml-cpp-dev", "libpugixml-dev", "libfmt-dev", "nlohmann-json3-dev", "libeigen3-dev"]


def names_in(folder: str) -> list[str]:
    return sorted(path.stem for path in (ROOT / folder).iterdir())


def report_style() -> str:
    """The style of the engine's HTML report, whose parts the page shows."""
    source = (ROOT / "src/report/html.cpp").read_text()
    return source.split('kPageStyle = R"(')[1].split('\n)";')[0]


def main() -> None:
    engine, page = map(Path, sys.argv[1:])
    built_in = {"shapes": names_in("configs/params"), "examples": names_in("models/examples")}
    script = "\n".join(
        [
            '"use strict";',
            f"const BUILT_IN = {json.dumps(built_in)};",
            *((SOURCES / name).read_text() for name in SCRIPTS),
        ]
    )
    notices = [Path("/usr/share/doc", package, "copyright") for package in NOTICES]
    parts = {
        "report_style": report_style(),
        "style": (SOURCES / "style.css").read_text(),
        "worker": engine.read_text() + (SOURCES / "worker.js").read_text(),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "notices": "\n".join(path.read_text() for path in notices if path.exists()).replace("<", "&lt;"),
    }
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(re.sub(r"\{\{(\w+)\}\}", lambda mark: parts[mark[1]], (SOURCES / "index.html").read_text()))
    print(page)


if __name__ == "__main__":
    main()
