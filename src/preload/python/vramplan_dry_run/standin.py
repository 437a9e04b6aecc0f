"""The stand-in's own functions, which src/preload/standin/api/python.cpp defines."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int, c_int64, c_void_p
from typing import Any

_library = ctypes.PyDLL("libcuda.so.1")  # its calls are short, so they keep the GIL


def _function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = getattr(_library, f"vramplan_{name}")
    function.restype = result
    function.argtypes = parameters
    return function  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=4096)  # most operators are placed as an earlier one was
def _encoded(texts: tuple[str, ...]) -> tuple[bytes, ...]:
    return tuple(text.encode(errors="replace") for text in texts)


def _taking_texts(name: str, count: int) -> Callable[..., None]:
    function = _function(name, None, *[c_char_p] * count)

    def call(*texts: str) -> None:
        function(*_encoded(texts))

    return call


class Census(ctypes.Structure):
    """As in census.hpp."""

    _numbers = ("allocated", "peak", "blocks", "tagged", "sizes", "places")
    _fields_ = [(name, c_int64) for name in _numbers] + [("tags", c_bool)]


_note = _function("note", None, *[c_char_p] * 4, c_int64)


def note(op: str, subject: object = "", name: str = "", size: int = -1, **detail: object) -> None:
    """Adds a row, as docs/formats.md describes them. A detail that is None or False is left out."""
    given = {key: 1 if value is True else value for key, value in detail.items() if value is not False}
    pairs = " ".join(f"{key}={value}" for key, value in given.items() if value is not None)
    _note(*(text.encode(errors="replace") for text in (op, str(subject), name, pairs)), size)


census = Census.in_dll(_library, "vramplan_census")
passes = c_int64.in_dll(_library, "vramplan_passes")  # backward ones, the skipped too
unplaced_rows = c_int.in_dll(_library, "vramplan_unplaced_rows")
launches = c_int64.in_dll(_library, "vramplan_launches")

expect_places = _function("expect_places", None)
place = _taking_texts("place", 4)  # file:line, category, step, phase
categorise = _function("categorise", None, c_void_p, c_char_p)
count_step = _function("count_step", None, c_bool)
sieve = _function("sieve", None, c_bool)
untag = _function("untag", None, c_void_p, c_int64)

doubt = _taking_texts("doubt", 2)  # direction, text
report_framework = _taking_texts("report_framework", 1)
refuses = _function("refuses", c_bool)

memset = _function("memset", None, c_void_p, c_int, c_int64)
blank = _function("blank", None, c_void_p, c_int64)
passes_when_written = _function("passes_when_written", c_int64, c_void_p)
knowledge_of = _function("knowledge_of", c_int, c_void_p)
set_knowledge = _function("set_knowledge", None, c_void_p, c_int, c_int64)
bytes_of_known_values = _function("bytes_of_known_values", c_int64)
vouch_for_reads = _function("vouch_for_reads", None, c_bool, c_int64)
