"""Takes a batch, or a call's arguments, apart into a form and the sizes that fill it."""

from __future__ import annotations

import dataclasses
import enum
import numbers
import re
from collections.abc import Mapping
from typing import Any

import torch

from vramplan_dry_run import known, standin
from vramplan_dry_run.known import Known, Tensor

Sizes = tuple[int, ...]

LONGEST_LIST = 4096
MOST_NAMED = 6

largest_batch = 0


def outline(value: object) -> object:
    """As much of a plain value as can choose a path. A float may change with each step, so only its sign counts."""
    if isinstance(value, float):
        return float, value > 0, value < 0
    return value


def is_plain_value(value: object) -> bool:
    return value is None or isinstance(value, (numbers.Number, str, enum.Enum, torch.dtype, torch.device))


def has_padding(rows: Tensor) -> bool:
    """Any zero of a mask. Among tokens, one in the middle of a row is a word like any other."""
    if rows.count_nonzero() == rows.numel():
        return False
    is_mask = rows.dtype == torch.bool or rows.max() <= 1
    return bool(is_mask or not rows[:, 0].all() or not rows[:, -1].all())


class Shapes:
    """A batch's own numbers and texts are data, and a call's are part of its form."""

    def __init__(self, value: object, is_batch: bool) -> None:
        self.is_batch = is_batch
        self.is_understood = True
        self.tensors: list[Tensor] = []
        self.names: list[str] = []
        self.form = self.form_of(value, "")
        self.sides: Sizes = tuple(side for tensor in self.tensors for side in tensor.shape)
        self.known_sizes: dict[bool, Sizes] = {}

    def form_of(self, value: Any, name: str) -> object:
        if isinstance(value, torch.Tensor):
            self.is_understood &= known.is_plain(value) and value.layout == torch.strided and not value.is_nested
            if not self.is_understood:
                return None
            self.tensors.append(value)
            self.names.append(name)
            return value.dtype, value.device, value.dim(), value.requires_grad, value.is_contiguous()
        if is_plain_value(value):
            return type(value) if self.is_batch else outline(value)
        if isinstance(value, Mapping):
            return tuple((key, self.form_of(one, str(key))) for key, one in value.items())
        if isinstance(value, (list, tuple)) and len(value) <= LONGEST_LIST:
            if self.is_batch and all(map(is_plain_value, value)):  # such as the files' names
                return list
            return tuple(self.form_of(one, name) for one in value)
        if dataclasses.is_dataclass(value):
            return tuple(self.form_of(getattr(value, one.name), one.name) for one in dataclasses.fields(value))
        self.is_understood = False
        return None

    def is_measurable(self) -> bool:
        """Otherwise its sizes are hidden, as in texts that are yet to be tokenised."""
        return self.is_understood and any(tensor.dim() > 1 for tensor in self.tensors)

    def whole_numbers(self) -> list[Tensor]:
        """The values of those tensors that may be masks, labels or lengths."""
        small = [one for one in self.tensors if known.is_whole(one) and 0 < one.nbytes <= known.LARGEST_BYTES]
        computed = [one for one in small if one.is_cpu or (one.is_cuda and known.level_of(one) == Known.EXACT)]
        return [one if one.is_cpu else known.overlay(one) for one in computed]

    def sizes(self, with_counts: bool) -> Sizes:
        """The sides, and what the values decide: padding needs a mask, and some models size their work by counts."""
        if with_counts in self.known_sizes:
            return self.known_sizes[with_counts]
        sizes = list(self.sides)
        for values in self.whole_numbers():
            if values.dim() == 2:
                sizes.append(int(has_padding(values)))
            if with_counts:
                sizes.append(int((values > 0).sum() if values.dim() > 1 else values.sum()))
        return self.known_sizes.setdefault(with_counts, tuple(sizes))

    def note_as_batch(self) -> None:
        global largest_batch
        size = sum(tensor.nbytes for tensor in self.tensors)
        if size > largest_batch:
            largest_batch = size
            shapes = [
                (re.sub(r"\W", "_", name) + "=" if name else "") + "x".join(map(str, tensor.shape))
                for name, tensor in zip(self.names, self.tensors)
                if tensor.dim() > 0
            ]
            standin.note("batch", name=" ".join(shapes[:MOST_NAMED]), size=size)


def is_within(sizes: Sizes, bounds: Sizes) -> bool:
    return len(sizes) == len(bounds) and all(size <= bound for size, bound in zip(sizes, bounds))


class Records:
    """The sizes that nothing else has exceeded in every dimension, for each form."""

    def __init__(self) -> None:
        self.fronts: dict[object, list[Sizes]] = {}

    def covering(self, form: object, sizes: Sizes) -> list[Sizes]:
        return [record for record in self.fronts.get(form, []) if is_within(sizes, record)]

    def add(self, form: object, sizes: Sizes) -> bool:
        """Returns whether it has set a record."""
        if self.covering(form, sizes):
            return False
        self.fronts[form] = [sizes, *(old for old in self.fronts.get(form, []) if not is_within(old, sizes))]
        return True
