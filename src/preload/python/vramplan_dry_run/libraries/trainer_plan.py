"""Chooses which of a Trainer's batches are run."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

from vramplan_dry_run import reads, standin
from vramplan_dry_run.skipping import model_state, models, ranks
from vramplan_dry_run.skipping.pace import FIRST_PASSES, pace
from vramplan_dry_run.skipping.shapes import Records, Shapes

RISES_THAT_SHOW_GROWTH = 4


class Planner:
    def __init__(self, module: Any) -> None:
        self.module = weakref.ref(module)
        self.state = model_state.ModelState(module)
        self.conditions: object = None
        self.records = Records()
        self.real_steps = 0  # under those conditions
        self.sizes_by_values = False
        self.shapes_vary = False
        self.sides: object = None  # of the latest batch
        self.has_run_a_batch = False  # in this step
        self.at_end: tuple[int, int, object] = (0, 0, None)  # of the latest real step: its blocks, bytes and sides
        self.rises = 0  # in a row

    def sets_record(self, shapes: Shapes, position: int) -> bool:
        """A step's first batch runs beside no gradients, and the first step beside no optimiser state."""
        if not shapes.is_measurable():
            return True
        self.shapes_vary |= self.sides not in (None, shapes.sides)
        self.sides = shapes.sides
        sizes = *shapes.sizes(self.sizes_by_values), min(position, 1), min(self.real_steps, 1)
        return self.records.add(shapes.form, sizes)

    def is_in_charge(self) -> bool:
        """Not where memory grows, or the model does more than compute."""
        model = models.model_of(self.module())
        is_opaque = model is not None and model.is_opaque and model.is_the_users
        return pace.is_allowed and self.rises < RISES_THAT_SHOW_GROWTH and not is_opaque

    def plan(self, batches: list[Shapes], optimiser: int) -> list[bool]:
        """Whether to run each batch of a step. Empty where each call of the model must be judged by itself."""
        conditions = self.state.trainable(), model_state.blurred(self.state.variables()), optimiser
        if conditions != self.conditions:
            self.conditions, self.records, self.real_steps = conditions, Records(), 0
        records = [self.sets_record(shapes, position) for position, shapes in enumerate(batches)]
        has_settled = self.real_steps >= FIRST_PASSES and self.rises == 0
        if ranks.all_agree(self.is_in_charge() and has_settled and not any(records) and pace.may_skip(True)):
            return [False] * len(batches)
        if ranks.are_several():
            return [True] * len(batches)
        if not self.is_in_charge():
            return []
        # A later batch runs beside the first one's gradients. Until memory has settled, two are run in any case.
        always = 1 if has_settled else 2
        return [is_record or position < always for position, is_record in enumerate(records)]

    @contextlib.contextmanager
    def watching_a_batch(self) -> Iterator[None]:
        sizes_read = reads.sizes_read
        yield
        self.has_run_a_batch = True
        self.sizes_by_values |= reads.sizes_read != sizes_read

    def end_step(self) -> None:
        if not self.has_run_a_batch:
            return
        self.has_run_a_batch = False
        self.real_steps += 1
        blocks, allocated, sides = self.at_end
        census = standin.census
        has_risen = census.blocks > blocks or (census.allocated > allocated and sides == self.sides)
        self.rises = self.rises + 1 if has_risen and self.real_steps > 1 else 0
        self.at_end = census.blocks, census.allocated, self.sides
