"""What is known of each tensor's values. They lie in the pretend card's memory, which is really the host's."""

from __future__ import annotations

import ctypes
import enum
import math
from typing import Any

import torch

from vramplan_dry_run import standin

Tensor = Any

KIB = 1 << 10
MIB = 1 << 20
# The largest tensors that are computed. Bytes are pictures and quantised weights far more often than they are masks.
LARGEST_FLOATS = 64 * KIB
LARGEST_BYTES = MIB
LARGEST_WHOLE_NUMBERS = 64 * MIB
# Those above LARGEST_BYTES may take this much together.
LARGE_TENSORS_BUDGET = 128 * MIB


class Known(enum.IntEnum):
    """From the best known to the least. A result is known no better than any of its inputs."""

    UNWRITTEN = 0  # no operator has written it
    EXACT = 1
    UPPER_BOUND = 2  # a count of what floats select, taken to be all of them
    GUESSED = 3  # positions that floats decide, such as a top k, taken to be plausible ones
    SELECTED = 4  # a mask that floats decide, which is taken to be all true and is not stored; or what comes of one
    FLOATS = 5  # floats that nobody computed
    UNCOMPUTED = 6  # whole numbers that were too many, or that a kernel of the program's own wrote


LEVELS = tuple(Known)


def is_whole(tensor: Tensor) -> bool:
    return not (tensor.dtype.is_floating_point or tensor.dtype.is_complex)


def is_on_card(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.is_cuda and value.layout == torch.strided and not value.is_nested


def is_large_float(value: Any) -> bool:
    """On the card. Nothing is known of its values, and nothing is kept of them."""
    return is_on_card(value) and value.dtype.is_floating_point and value.nbytes > LARGEST_FLOATS


def is_plain(value: object) -> bool:
    """A tensor with memory of its own, and no subclass that stands for others."""
    return isinstance(value, torch.Tensor) and not torch._C._dispatch_keys(value).has(torch._C.DispatchKey.Python)


def block_of(tensor: Tensor) -> int:
    return int(tensor.data_ptr() - tensor.storage_offset() * tensor.element_size())


def span_of(tensor: Tensor) -> int:
    """The bytes from its first element to the end of its last."""
    if tensor.is_contiguous():
        return int(tensor.nbytes)
    last = sum((side - 1) * stride for side, stride in zip(tensor.shape, tensor.stride()))
    return int((last + 1) * tensor.element_size())


def block_size_of(tensor: Tensor) -> int:
    return span_of(tensor if tensor._base is None else tensor._base)


def limit_for(tensor: Tensor) -> int:
    if not is_whole(tensor):
        return LARGEST_FLOATS
    return LARGEST_BYTES if tensor.dtype in (torch.uint8, torch.int8) else LARGEST_WHOLE_NUMBERS


def can_hold(tensor: Tensor) -> bool:
    size = block_size_of(tensor)
    if size > limit_for(tensor):
        return False
    if size <= LARGEST_BYTES or Known.EXACT <= standin.knowledge_of(block_of(tensor)) < Known.SELECTED:
        return True
    return bool(standin.bytes_of_known_values() + size <= LARGE_TENSORS_BUDGET)


def level_of(tensor: Tensor) -> Known:
    whole = is_whole(tensor)
    if tensor.nbytes == 0:
        return Known.EXACT
    if not whole and tensor.nbytes > LARGEST_FLOATS:
        return Known.FLOATS
    level: Known = LEVELS[standin.knowledge_of(block_of(tensor))]
    if not whole:
        return level if level == Known.EXACT else Known.FLOATS
    if level in (Known.UNWRITTEN, Known.FLOATS):
        return Known.UNCOMPUTED
    return level if is_unstored(tensor, level) or tensor.nbytes <= LARGEST_WHOLE_NUMBERS else Known.UNCOMPUTED


def is_unstored(tensor: Tensor, level: Known) -> bool:
    return level > Known.SELECTED or (level == Known.SELECTED and tensor.dtype == torch.bool)


def mark(tensor: Tensor, level: Known) -> None:
    """Writing a part of a block leaves the rest as it was known."""
    if tensor.nbytes == 0:
        return
    block = block_of(tensor)
    size = block_size_of(tensor)
    if tensor.nbytes < size or tensor.storage_offset() > 0:
        level = max(level, LEVELS[standin.knowledge_of(block)])
    standin.set_knowledge(block, level, 0 if is_unstored(tensor, level) or size <= LARGEST_BYTES else size)


def overlay(tensor: Tensor) -> Tensor:
    """A CPU tensor over the same memory."""
    if tensor.nbytes == 0:
        return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
    memory = (ctypes.c_char * span_of(tensor)).from_address(tensor.data_ptr())
    plain = torch.frombuffer(memory, dtype=tensor.dtype).as_strided(tensor.shape, tensor.stride())
    plain = plain.conj() if tensor.is_conj() else plain
    return torch._neg_view(plain) if tensor.is_neg() else plain


def float_for(tensor: Tensor) -> float:
    """What a float that nobody computed is read as. It starts at 1, and falls with each backward pass as a loss should.

    It is still above 0.3 after a billion, so no target is reached, and it is safe to divide by.
    """
    return 1 / (1 + math.log1p(standin.passes_when_written(block_of(tensor))) / 10)


def value_of(tensor: Tensor) -> Tensor:
    """On the CPU."""
    level = level_of(tensor)
    if not is_unstored(tensor, level):
        return overlay(tensor)
    stand_in = float_for(tensor) if level == Known.FLOATS else int(level != Known.UNCOMPUTED)
    return torch.full((), stand_in, dtype=tensor.dtype, device="cpu").expand(tensor.shape)


def store(tensor: Tensor, value: Tensor, level: Known) -> None:
    if can_hold(tensor):
        overlay(tensor).copy_(value)
        mark(tensor, level)
    else:
        mark(tensor, Known.UNCOMPUTED)
