"""Skips the steps of transformers' Trainer whole, which is ten times as quick as skipping inside its model.

Its loop still runs, with the scheduler, the callbacks, logging, evaluation and saving.
"""

from __future__ import annotations

import copy
import itertools
import sys
import weakref
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import torch

from vramplan_dry_run import patching, places, setup, standin, training
from vramplan_dry_run.libraries.trainer_plan import Planner
from vramplan_dry_run.skipping import gradients, loaders
from vramplan_dry_run.skipping.pace import pace
from vramplan_dry_run.skipping.shapes import Shapes


class Drawn:
    """A batch that stays on the CPU, since accelerate moves only what it knows."""

    def __init__(self, batch: Any, shapes: Shapes) -> None:
        self.batch = batch
        self.shapes = shapes

    def __contains__(self, name: str) -> bool:
        return False


class NoLoss:
    """Stands for a skipped batch's loss, in `isnan(loss)` and `total += loss`."""

    def __init__(self, device: Any) -> None:
        self.device = device

    @classmethod
    def __torch_function__(cls, function: Any, _types: Any, args: tuple[Any, ...], _kwargs: Any = None) -> Any:
        return False if function in (torch.isnan, torch.isinf) else args[0]


class ThisStep:
    """A step is a group of batches, whose gradients are accumulated."""

    to_run: list[bool] = []  # for each batch that is left; empty where the Trainer is left alone
    is_skipped = False  # the whole of it, until its gradients would have been cleared
    is_in_batch = False
    ran_latest_batch = False
    unmoved: list[weakref.ref[Drawn]] = []
    device: Any = None


this_step = ThisStep()
planners: weakref.WeakKeyDictionary[Any, Planner] = weakref.WeakKeyDictionary()
wrapped_classes: set[type] = set()


def on_card(batch: Any) -> Any:
    """Some kinds of batch are moved in place, and this one may be given again."""
    return sys.modules["accelerate.utils"].send_to_device(copy.copy(batch), this_step.device)


def move_skipped_batches() -> None:
    """They would be on the card during an evaluation that follows."""
    for reference in this_step.unmoved:
        if (drawn := reference()) is not None:
            drawn.batch = on_card(drawn.batch)


def draw(trainer: Any, batches: Iterator[Any], count: int) -> list[Drawn]:
    is_stream = isinstance(trainer.train_dataset, torch.utils.data.IterableDataset)  # accelerate looks into its batches
    loaders.taker = (lambda batch, _: batch) if is_stream else Drawn
    try:
        drawn = list(itertools.islice(batches, count))
    finally:
        loaders.taker = None
    return [one if isinstance(one, Drawn) else Drawn(one, Shapes(one, is_batch=True)) for one in drawn]


def has_the_users_own_step(trainer: Any) -> bool:
    functions = [getattr(trainer, name, None) for name in ("training_step", "compute_loss", "compute_loss_func")]
    return any(map(places.is_the_users_function, functions))


def get_batch_samples(
    original: Callable[..., Any], trainer: Any, batches: Iterator[Any], count: int, *args: Any
) -> Any:
    this_step.is_skipped, this_step.to_run, this_step.device = False, [], trainer.args.device
    if setup.runs_every_step or has_the_users_own_step(trainer):
        return original(trainer, batches, count, *args)
    if type(trainer) not in wrapped_classes:
        wrapped_classes.add(type(trainer))
        patching.wrap(type(trainer), "training_step", training_step)
    if trainer not in planners:
        planners[trainer] = Planner(trainer.model)
    group = draw(trainer, batches, count)
    this_step.to_run = planners[trainer].plan([drawn.shapes for drawn in group], id(trainer.optimizer))
    this_step.is_skipped = bool(this_step.to_run) and not any(this_step.to_run)
    counts_tokens = trainer.args.include_num_input_tokens_seen not in (False, "no")
    if not this_step.is_skipped:
        this_step.unmoved = []
        if this_step.to_run:
            pace.resume()
        return original(trainer, (on_card(drawn.batch) for drawn in group), count, *args)
    this_step.unmoved = list(map(weakref.ref, group))
    if move_skipped_batches not in pace.on_waking:
        pace.on_waking.append(move_skipped_batches)
    return [drawn.batch for drawn in group] if counts_tokens else group, None


def training_step(original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
    if this_step.is_in_batch or not this_step.to_run:  # a subclass's calls its base's
        return original(trainer, *args, **kwargs)
    this_step.ran_latest_batch = this_step.to_run.pop(0)
    if not this_step.ran_latest_batch:
        pace.skip(planners[trainer].shapes_vary)
        if planners[trainer].runs_records_alone and any(this_step.to_run):
            gradients.after_omitted_pass(planners[trainer].state)
        pace.count_pass()
        return NoLoss(this_step.device)
    pace.wake(passes=1)
    this_step.is_in_batch = True
    try:
        with planners[trainer].watching_a_batch():
            return original(trainer, *args, **kwargs)
    finally:
        this_step.is_in_batch = False


def end_step(original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
    if trainer in planners:
        planners[trainer].end_step(this_step.ran_latest_batch)
    this_step.is_skipped = False
    return original(trainer, *args, **kwargs)


def unless_skipped(stand_in: Callable[[], Any]) -> Callable[..., Any]:
    return lambda original, *args, **kwargs: stand_in() if this_step.is_skipped else original(*args, **kwargs)


def evaluation_loop(original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
    gathers_logits = not (kwargs.get("prediction_loss_only") or trainer.args.prediction_loss_only)
    if gathers_logits and trainer.args.eval_accumulation_steps is None:
        standin.note("remedy", "eval_accumulation_steps")
        if setup.remedy == "eval_accumulation_steps":
            trainer.args.eval_accumulation_steps = 1
    return original(trainer, *args, **kwargs)


def watch(module: ModuleType) -> None:
    if "accelerate" not in sys.modules:
        return
    accelerate = sys.modules["accelerate"]
    patching.wrap(module.Trainer, "get_batch_samples", get_batch_samples)
    patching.wrap(module.Trainer, "_maybe_log_save_evaluate", end_step)
    patching.wrap(module.Trainer, "evaluation_loop", evaluation_loop)
    patching.wrap(module.Trainer, "floating_point_ops", unless_skipped(lambda: 0))
    patching.wrap(accelerate.Accelerator, "clip_grad_norm_", unless_skipped(lambda: 1.0))
    patching.wrap(accelerate.optimizer.AcceleratedOptimizer, "step", unless_skipped(lambda: training.count_step(True)))
    patching.wrap(torch.nn.Module, "zero_grad", unless_skipped(lambda: None))
