#!/usr/bin/env python3
"""check_shell_files.py VRAMPLAN: the man page and the completions beside it have what --help has."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

BINARY = Path(sys.argv.pop()).resolve()


def help_of(*words):
    return subprocess.check_output([BINARY, *words, "--help"], text=True).split("Example")[0]


def completed(*words):
    script = 'source "$0"; COMP_WORDS=(vramplan "$@"); COMP_CWORD=$#; '
    script += '_vramplan "" "" "${COMP_WORDS[-2]}"; echo ${COMPREPLY[@]}'
    return subprocess.check_output(["bash", "-c", script, BINARY.with_name("vramplan.bash"), *words], text=True).split()


class ShellFiles(unittest.TestCase):
    def test_each_flag_is_there(self):
        man = BINARY.with_name("vramplan.1").read_text().replace("\\-", "-")
        zsh = BINARY.with_name("_vramplan").read_text()
        commands = re.findall(r"^  ([a-z][a-z-]*) ", help_of(), re.MULTILINE)
        self.assertLessEqual(set(commands), set(completed("")))
        for command in commands:
            flags = set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", help_of(command), re.MULTILINE))
            self.assertEqual(flags, set(completed(command, "--")))
            for flag in flags - {"--help"}:
                self.assertIn(flag, man.split(f".SS \\&{command}\n")[1].split(".SS")[0])
                self.assertIn(flag, zsh.split(f"  {command}) ")[1].split(";;")[0])

    def test_values_are_completed(self):
        self.assertEqual(completed("predict", "--format", "j"), ["json", "junit"])
        self.assertIn("a100-40gb", completed("solve", "--device", "a1"))
        self.assertIn("hf-train", completed("solve", "hf"))


unittest.main()
