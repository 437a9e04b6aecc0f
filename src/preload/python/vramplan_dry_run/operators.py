"""Stands between PyTorch's dispatcher and each operator's code for the card.

The hook is on the BackendSelect key, which is below autograd, autocast and the composite operators. So it is on every
thread, it sees the operators that others call from C++, and it changes no path that PyTorch takes. A mode would.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from typing import Any

import torch

from vramplan_dry_run import blanks, phases, places, standin, training, values
from vramplan_dry_run.call import BELOW_THE_HOOK, Call, Operator
from vramplan_dry_run.loops import marks
from vramplan_dry_run.skipping import models
from vramplan_dry_run.skipping.pace import pace

CUDA = torch._C.DispatchKey.CUDA
# These have code for the card, but write no values.
PASSED_OVER = frozenset(
    ["as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex", "set_", "is_set_to"]
    + ["record_stream", "is_pinned", "_pin_memory"]
)
# PyTorch calls these with a number that it has wrapped on the card, which it cannot hand to Python.
UNHOOKABLE = frozenset(["aten::pow.Tensor_Tensor_out", "aten::isin.Tensor_Tensor_out"])
ALLOCATING = ("empty.memory_format", "empty_strided")

libraries: list[Any] = []  # a registration lasts as long as its library


class ThisThread(threading.local):
    depth = 0  # of operators inside each other


this_thread = ThisThread()
launches_seen = 0


def place_blocks(name: str, rise: int) -> None:
    """After an operator that has allocated, and has left `rise` more bytes in use."""
    site = places.current_site()
    is_the_loops_own = not pace.models_running and not training.backward_passes and not training.stepping
    if is_the_loops_own and not models.find_running_model():
        phases.enter_for_operator()
    standin.place(site, training.usual_category(), name, phases.current)
    if is_the_loops_own:
        pace.check_operator((site, name), rise)
        marks.passing(site, name)


def inside_operator(name: str, work: Callable[..., Any], *given: Any) -> Any:
    global launches_seen
    if this_thread.depth > 0:
        return work(*given)
    if standin.launches.value != launches_seen:
        values.fresh_zeros.distrust()
    allocated = standin.census.allocated
    this_thread.depth += 1
    try:
        return work(*given)
    except torch.cuda.OutOfMemoryError:
        marks.at_refusal()
        raise
    finally:
        this_thread.depth -= 1
        launches_seen = standin.launches.value
        if standin.unplaced_rows.value:
            place_blocks(name, standin.census.allocated - allocated)


def hook_for(full_name: str) -> Callable[..., Any]:
    operator: Operator | None = None  # most are never called

    def hook(keys: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal operator
        operator = operator or Operator(full_name)
        with torch._C.DisableTorchFunction():
            args = operator.with_tensors_for_numbers(args)
            if not keys.has(CUDA):
                if args and (spared := blanks.spare(operator, args, kwargs, this_thread.depth > 0)) is not None:
                    return spared
                return operator.overload.redispatch(keys & BELOW_THE_HOOK, *args, **kwargs)
            if values.starts_with_large_float(operator, args):
                return inside_operator(operator.name, values.run_on_large_floats, operator, keys, args, kwargs)
            return inside_operator(operator.name, values.run, Call(operator, keys, args, kwargs))

    return hook


def allocating_hook_for(name: str) -> Callable[..., Any]:
    """These have a BackendSelect of their own, and need a hook only so that `torch.empty` gets its own line."""
    own_code = torch.library.get_kernel(f"aten::{name}", "CUDA")

    def hook(keys: Any, *args: Any, **kwargs: Any) -> Any:
        return inside_operator("empty", lambda: own_code.call_boxed(keys, *args, **kwargs))

    return hook


def hide_from_dynamo(hook: Callable[..., Any]) -> None:
    """Or torch.compile would compile the hook, wherever an operator runs between two graphs."""
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(hook.__code__, frames._FrameExecStrategy(skip, skip))
    else:
        frames.skip_code(hook.__code__)


def watch() -> None:
    registered = torch._C._dispatch_get_registrations_for_dispatch_key
    names = {"aten::copy_", *registered("CUDA")} - set(registered("BackendSelect")) - UNHOOKABLE
    by_namespace = {namespace: torch.library.Library(namespace, "IMPL") for namespace in ("aten", "c10d")}
    libraries.extend(by_namespace.values())
    for full_name in names:
        namespace, _, name = full_name.partition("::")
        if namespace in by_namespace and name.partition(".")[0] not in PASSED_OVER:
            by_namespace[namespace].m.impl(name, "BackendSelect", hook_for(full_name), True)
    hide_from_dynamo(hook_for(""))
    if not hasattr(torch.library, "get_kernel"):  # before PyTorch 2.9
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that an operator is overridden
        for name in ALLOCATING:
            hook = allocating_hook_for(name)
            hide_from_dynamo(hook)
            by_namespace["aten"].m.impl(name, "CUDA", hook, True)
