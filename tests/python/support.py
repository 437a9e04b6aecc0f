"""The command that the module is held to. VRAMPLAN names it, and otherwise it is the PATH's."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.path.abspath(shutil.which(os.environ.get("VRAMPLAN", "vramplan")))


def run(line, *words):
    environment = {name: value for name, value in os.environ.items() if name != "COLUMNS"}
    return subprocess.run([COMMAND, *line.split(), *words], capture_output=True, text=True, env=environment)


class Case(unittest.TestCase):
    """Each test runs in a folder of its own, with the tutorial's files."""

    maxDiff = 2000

    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        shutil.copytree(ROOT / "docs/tutorial", folder, dirs_exist_ok=True)
        stack.callback(os.chdir, os.getcwd())
        os.chdir(folder)

    def assert_same(self, report, line):
        ran = run(f"{line} --format json")
        self.assertEqual(report.exit_code, ran.returncode, ran.stderr)
        self.assertEqual(report.to_dict(), json.loads(ran.stdout))
