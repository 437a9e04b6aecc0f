"""Gives an operator's outputs their values: computed on the CPU where its inputs are known, and otherwise guessed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import torch

from vramplan_dry_run import guesses, known, reads, standin
from vramplan_dry_run.call import BELOW_THE_HOOK, Call, Operator, tensors_in
from vramplan_dry_run.known import Known, Tensor

MAX_FRESH_ZEROS = 16
# These need more than `run_on_large_floats` does.
PARTICULAR = frozenset(["resize_", "zero_", "fill_", "_local_scalar_dense", "equal", *reads.SIZED_BY_VALUES])


class FreshZeros:
    """Zeros that no operator has read yet. A kernel of the program's own that follows may have counted into them."""

    def __init__(self) -> None:
        self.is_mask: dict[int, bool] = {}  # by block, the oldest first

    def note(self, call: Call, outputs: list[Tensor]) -> None:
        if self.is_mask:
            for tensor in (*call.inputs, *outputs):
                self.is_mask.pop(known.block_of(tensor), None)
        if call.is_clearing():
            self.is_mask[known.block_of(outputs[0])] = outputs[0].dtype == torch.bool
            for block in list(self.is_mask)[:-MAX_FRESH_ZEROS]:
                self.is_mask.pop(block, None)

    def distrust(self) -> None:
        blocks, self.is_mask = self.is_mask, {}
        for block, is_mask in blocks.items():
            if standin.knowledge_of(block) == Known.EXACT:
                standin.set_knowledge(block, Known.SELECTED if is_mask else Known.UNCOMPUTED, 0)


class ThisThread(threading.local):
    is_in_collective = False


fresh_zeros = FreshZeros()
this_thread = ThisThread()
collectives_run = 0


def give_up_on(outputs: list[Tensor]) -> None:
    for tensor in outputs:
        if known.is_whole(tensor) or tensor.nbytes <= known.LARGEST_FLOATS:
            known.mark(tensor, Known.UNCOMPUTED)


def is_worth_computing(call: Call, outputs: list[Tensor], level: Known) -> bool:
    """Floats are computed only from what is exact, and never drawn at random."""
    if level > Known.SELECTED:
        return False
    has_floats = not all(map(known.is_whole, outputs))
    if has_floats and (level != Known.EXACT or call.operator.is_random):
        return False
    return all(map(known.can_hold, outputs))


def store_computed(compute: Callable[[], list[Tensor]], outputs: list[Tensor], level: Known) -> None:
    try:
        values = compute()
    except (RuntimeError, IndexError):  # the CPU lacks the operator, or a guessed index is out of range
        values = []
    if [value.shape for value in values] != [tensor.shape for tensor in outputs]:
        return give_up_on(outputs)
    for tensor, value in zip(outputs, values):
        is_guessed_mask = level != Known.EXACT and tensor.dtype == torch.bool
        known.store(tensor, value, Known.GUESSED if is_guessed_mask else level)


def run_collective(call: Call) -> Any:
    """The stand-in's NCCL really passes small messages. Other ranks' are taken to be as well known as ours."""
    global collectives_run
    collectives_run += 1
    tensors = list(tensors_in(call.args))
    written = [one for one in tensors if standin.knowledge_of(known.block_of(one)) != Known.UNWRITTEN]
    level = max(map(known.level_of, written), default=Known.EXACT)
    is_receipt = call.operator.name.startswith(("broadcast", "recv", "scatter"))
    this_thread.is_in_collective = True  # its own copies are real too, but are of buffers that no operator wrote
    try:
        result = call.run()
    finally:
        this_thread.is_in_collective = False
    for tensor in tensors:
        passes = tensor.nbytes <= min(known.limit_for(tensor), known.LARGEST_BYTES)
        is_trusted = bool(written) or (is_receipt and known.is_whole(tensor))
        known.mark(tensor, level if passes and is_trusted else Known.UNCOMPUTED)
    return result


def run_clearing(call: Call, tensor: Tensor) -> Any:
    """The stand-in's memset gives the host its pages back, so zeros cost neither time nor memory."""
    result = call.run()
    fresh_zeros.note(call, [tensor])
    if known.can_hold(tensor):
        standin.memset(tensor.data_ptr(), 0, tensor.nbytes)
        known.mark(tensor, Known.EXACT)
    else:
        give_up_on([tensor])
    return result


def run_resize(call: Call, tensor: Tensor) -> Any:
    """It may move to a new block, and the stand-in makes the copy if that is small."""
    was_moved_whole = 0 < known.block_size_of(tensor) <= known.LARGEST_BYTES
    level = known.level_of(tensor)
    result = call.run()
    if was_moved_whole and level == Known.EXACT and known.can_hold(tensor):
        known.mark(tensor, level)
    return result


def least_known(call: Call) -> Known:
    return max(map(known.level_of, call.inputs), default=Known.EXACT)


def give_values(call: Call, outputs: list[Tensor], level: Known, compute: Callable[[], list[Tensor]] | None) -> None:
    fresh_zeros.note(call, outputs)
    if not outputs or guesses.guess(call, outputs, level):
        return
    if not call.is_in_place() and is_worth_computing(call, outputs, level):
        compute = call.prepared_for_cpu()
    if compute is None:
        give_up_on(outputs)
    else:
        store_computed(compute, outputs, level)


def run(call: Call) -> Any:
    if this_thread.is_in_collective:
        return call.run()
    if call.operator.is_collective:
        return run_collective(call)
    if call.operator.name == "_amp_foreach_non_finite_check_and_unscale_":  # nothing overflows, so its flag stays 0
        return call.run()
    if call.operator.name == "resize_" and call.written:
        return run_resize(call, call.written[0])
    level = least_known(call)
    if (read := reads.reader_for(call)) is not None:
        fresh_zeros.note(call, [])
        return read(call, level)

    if call.is_clearing() and call.written[0].is_contiguous():
        return run_clearing(call, call.written[0])

    # An operator may be made of others, whose values are stored as it runs. So what it changes is copied first.
    compute = call.prepared_for_cpu() if call.is_in_place() and is_worth_computing(call, call.written, level) else None
    result = call.run()
    give_values(call, call.outputs(result), level, compute)
    return result


def starts_with_large_float(operator: Operator, args: tuple[Any, ...]) -> bool:
    is_usual = not operator.is_collective and operator.name not in PARTICULAR
    return is_usual and bool(args) and known.is_large_float(args[0]) and not this_thread.is_in_collective


def run_on_large_floats(operator: Operator, keys: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Most of a network's operators take large floats and give them, so this does as `run` does with less work."""
    result = operator.overload.redispatch(keys & BELOW_THE_HOOK, *args, **kwargs)
    if fresh_zeros.is_mask or not known.is_large_float(result):
        call = Call(operator, keys, args, kwargs)
        give_values(call, call.outputs(result), least_known(call), None)
    return result
