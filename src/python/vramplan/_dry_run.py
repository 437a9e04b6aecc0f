"""Runs the installed command's `dry-run`, since a program cannot be confined from inside Python's own process."""

from __future__ import annotations

import importlib.metadata
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

from vramplan._errors import Error
from vramplan._request import OPTIONS, Request

EXTENSIONS = {"text": "txt", "json": "json", "csv": "csv", "markdown": "md", "junit": "xml", "html": "html"}
LINES_KEPT = 40


def find_program() -> str:
    """That of this package's own wheel, which need not be on the PATH; or else the PATH's."""
    for package in importlib.metadata.distributions(name="vramplan"):
        for file in package.files or []:
            if file.parts[-2:] == ("bin", "vramplan"):
                return str(file.locate())
    return shutil.which("vramplan") or "vramplan"


def words_of(request: Request, folder: Path) -> list[str]:
    for name, text in request.files.items():
        (folder / name).write_bytes(text)
    words = []
    for option in OPTIONS[request.command].values():
        for value in [] if option.is_operand else request.options.get(option.name, []):
            given = folder / value if value in request.files else value
            words.append(f"--{option.name}" if option.kind == "toggle" else f"--{option.name}={given}")
    return words


def run_to_end(command: list[str]) -> tuple[int, str, bytes]:
    """Its exit status, the end of what it said, and what it printed. What it says is passed on as it comes."""
    said: deque[str] = deque(maxlen=LINES_KEPT)
    with tempfile.TemporaryFile() as printed:
        with subprocess.Popen(command, stdout=printed, stderr=subprocess.PIPE, errors="replace") as process:
            try:
                for line in process.stderr or []:
                    said.append(line)
                    sys.stderr.write(line)
            except KeyboardInterrupt:
                process.send_signal(signal.SIGINT)
                process.communicate()
                raise
        printed.seek(0)
        return process.returncode, "".join(said), printed.read()


def error_in(said: str) -> Error:
    found = list(re.finditer(r"^(?:(.*):(\d+):(\d+): )?error: (.*)", said, re.MULTILINE))
    if not found:
        return Error(said.rstrip())
    description = said[found[-1].start() :].rstrip()
    file, line, column, message = found[-1].groups()
    hint = description.partition("\nhint: ")[2] or None
    return Error(description, message, hint, file, int(line) if line else None, int(column) if column else None)


def run(request: Request) -> tuple[Callable[[str], bytes], int]:
    """What gives its report in each format, and its exit status."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = {format: folder / f"report.{extension}" for format, extension in EXTENSIONS.items()}
        words = [*words_of(request, folder), *(f"--also={path}" for path in paths.values())]
        status, said, printed = run_to_end(
            [find_program(), "dry-run", *words, "--", *request.options.get("program", [])]
        )
        if not all(map(os.path.exists, paths.values())) or status > 1:
            raise error_in(said)
        reports = {format: path.read_bytes() for format, path in paths.items()}
    reports[""] = printed or reports["text"]
    reports.setdefault(request.options.get("format", ["text"])[-1], printed)

    def render(format: str) -> bytes:
        if format not in reports:
            raise Error(f"a dry run keeps {', '.join(EXTENSIONS)}; for {format}, give it format='{format}'")
        return reports[format]

    return render, status
