"""The gradients of a skipped backward pass. Each is its parameter's own memory, until a step is run in full again."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import torch

from vramplan_dry_run import categories, known, patching
from vramplan_dry_run.known import Tensor
from vramplan_dry_run.skipping.model_state import ModelState
from vramplan_dry_run.skipping.pace import pace

reached: list[ModelState] = []  # by the backward pass that is under way
ever_given: set[int] = set()  # the ids of the parameters that a real pass has given a gradient
aliases: dict[int, tuple[weakref.ref[Tensor], Tensor, int]] = {}  # by the parameter's id: it, its alias, its bytes


def lent() -> list[tuple[Tensor, int]]:
    """The parameters whose gradient is now an alias, with their sizes."""
    pairs = [(parameter(), alias, size) for parameter, alias, size in list(aliases.values())]
    return [(parameter, size) for parameter, alias, size in pairs if parameter is not None and parameter.grad is alias]


def make_real() -> None:
    borrowers = [parameter for parameter, _ in lent()]
    aliases.clear()
    pace.models_running += 1  # these are no news
    try:
        with torch.inference_mode(False):
            for parameter in borrowers:
                parameter.grad = torch.empty_like(parameter)
    finally:
        pace.models_running -= 1
    categories.categorise([parameter.grad for parameter in borrowers], b"gradients")


def lend(parameter: Tensor) -> None:
    key = id(parameter)
    if key not in aliases:
        aliases[key] = weakref.ref(parameter, lambda _: aliases.pop(key, None)), parameter.data, parameter.nbytes
    parameter.grad = aliases[key][1]


def learn_from_real_pass() -> None:
    given = [one for one in list(categories.parameters.values()) if one.is_leaf and one.grad is not None]
    ever_given.update(map(id, given))
    if any(one.grad.layout != torch.strided or not known.is_plain(one.grad) for one in given):
        pace.forbid()


def after_backward(accumulates: bool, asks_for_parameters: bool) -> None:
    models = reached.copy()
    reached.clear()
    if asks_for_parameters:  # a skipped call's graph does not lead to them
        pace.forbid()
    if accumulates:
        for model in models:
            for parameter in model.parameters():
                if parameter.grad is None and parameter.requires_grad and id(parameter) in ever_given:
                    lend(parameter)
    if not pace.is_skipping:
        make_real()
        learn_from_real_pass()
    elif make_real not in pace.on_waking:
        pace.on_waking.append(make_real)


def after_omitted_pass(model: ModelState) -> None:
    """For one of which not even a skipped call was made."""
    reached.append(model)
    after_backward(accumulates=True, asks_for_parameters=False)


def clip(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if pace.is_skipping and (borrowers := lent()):
        return torch.empty((), device=borrowers[0][0].device)
    return original(*args, **kwargs)


def watch() -> None:
    pace.owed_bytes = lambda: sum(size for _, size in lent())
    patching.wrap(torch.nn.utils, "clip_grad_norm_", clip)
