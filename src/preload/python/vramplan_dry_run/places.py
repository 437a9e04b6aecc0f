"""Finds the line of the user's own code that is running."""

from __future__ import annotations

import functools
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

WORKING_FOLDER = os.path.join(os.getcwd(), "")
OWN_FOLDER = os.path.dirname(__file__)
LIBRARY_MARKS = ("/site-packages/", "/dist-packages/", "/torchinductor")

steady_site: str | None = None  # set while a model runs that has none of the user's code, since the search is slow


@functools.cache
def is_the_users(file: str) -> bool:
    if file.startswith("<"):
        return file in ("<string>", "<stdin>")
    is_pythons = file.startswith((os.path.dirname(os.__file__), OWN_FOLDER))
    return not is_pythons and not any(mark in file for mark in LIBRARY_MARKS) and file.endswith(".py")


def is_the_users_function(function: Any) -> bool:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and is_the_users(code.co_filename)


def site_of(file: str, line: int) -> str:
    return f"{file.removeprefix(WORKING_FOLDER).rpartition('-packages/')[2]}:{line}"


def variables_of(frame: FrameType) -> dict[str, Any]:
    """Before Python 3.13 a function's frame keeps the copy that it gives, and that would keep tensors alive."""
    given = frame.f_locals
    variables = dict(given)
    if frame.f_code.co_flags & inspect.CO_OPTIMIZED and isinstance(given, dict):
        given.clear()
    return variables


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    """But for our own. One that held itself would keep its callers' tensors until the next collection."""
    while frame is not None:
        if not frame.f_code.co_filename.startswith(OWN_FOLDER):
            yield frame
        frame = frame.f_back


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def main_threads_frame() -> FrameType | None:
    """None on the main thread itself. The backward pass runs on another, for a line of the main thread's."""
    return None if is_main_thread() else sys._current_frames().get(threading.main_thread().ident or 0)


def frames() -> Iterator[FrameType]:
    """Keep no frame of ours in a variable here. The caller's frame holds this generator, so that would be a cycle."""
    yield from outwards(sys._getframe())
    yield from outwards(main_threads_frame())


def users_site_from(frame: FrameType | None) -> str | None:
    while frame is not None:  # `outwards` would be several times as slow, and this runs for most operators
        if is_the_users(frame.f_code.co_filename):
            return site_of(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return None


def users_site() -> str | None:
    return users_site_from(sys._getframe(1)) or users_site_from(main_threads_frame())


def current_site() -> str:
    """As file:line. A program that is all library, such as `trl sft`, gets its innermost line outside PyTorch."""
    if (site := steady_site or users_site()) is not None:
        return site
    for frame in frames():
        file = frame.f_code.co_filename.rpartition("-packages/")[2]
        if not file.startswith(("torch/", "/", "<")):
            return f"{file}:{frame.f_lineno}"
    return ""
