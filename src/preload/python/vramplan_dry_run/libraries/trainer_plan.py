"""Chooses which of a Trainer's batches are run."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

from vramplan_dry_run import reads, standin
from vramplan_dry_run.skipping import model_state, models, ranks
from vramplan_dry_run.skipping.pace import FIRST_PASSES, PASSES_AFTER_NEWS, pace
from vramplan_dry_run.skipping.shapes import Records, Shapes

RISES_THAT_SHOW_GROWTH = 4
# Of the peak. Gradients as small as an adapter's cannot move it far, wherever in the pool they lie.
SHARE_OF_SMALL_GRADIENTS = 0.05


class Planner:
    def __init__(self, module: Any) -> None:
        self.module = weakref.ref(module)
        self.state = model_state.ModelState(module)
        self.conditions: object = None
        self.records = Records()
        self.real_steps = 0  # under those conditions
        self.sizes_by_values = False
        self.shapes_vary = False
        self.sides: object = None  # of the latest batch that was judged
        self.has_run_a_batch = False  # in this step
        self.runs_records_alone = False  # in this step
        # The blocks, bytes and sides at the end of the latest real step, by whether its last batch was run: that
        # leaves its loss behind.
        self.at_end: dict[bool, tuple[int, int, object]] = {}
        self.rises = 0  # in a row

    def sets_record(self, shapes: Shapes, position: int) -> bool:
        """A step's first batch runs beside no gradients, and the first step beside no optimiser state."""
        if not shapes.is_measurable():
            return True
        self.shapes_vary |= self.sides not in (None, shapes.sides)
        self.sides = shapes.sides
        sizes = *shapes.sizes(self.sizes_by_values), min(position, 1), min(self.real_steps, 1)
        return self.records.add(shapes.form, sizes)

    def records_among(self, batches: list[Shapes]) -> list[bool]:
        """The largest are judged first, so that one is no record where another of its step covers it."""
        positions = sorted(range(len(batches)), key=lambda position: -sum(batches[position].sides))
        records = {position for position in positions if self.sets_record(batches[position], position)}
        return [position in records for position in range(len(batches))]

    def is_in_charge(self) -> bool:
        """Not where memory grows, or the model does more than compute."""
        model = models.model_of(self.module())
        is_opaque = model is not None and model.is_opaque and model.is_the_users
        return pace.is_allowed and self.rises < RISES_THAT_SHOW_GROWTH and not is_opaque

    def has_small_gradients(self) -> bool:
        size = sum(parameter.nbytes for parameter in self.state.parameters() if parameter.requires_grad)
        return bool(size < SHARE_OF_SMALL_GRADIENTS * standin.census.peak)

    def plan(self, batches: list[Shapes], optimiser: int) -> list[bool]:
        """Whether to run each batch of a step. Empty where each call of the model must be judged by itself."""
        conditions = self.state.trainable(), model_state.blurred(self.state.variables()), optimiser
        if conditions != self.conditions:
            self.conditions, self.records, self.at_end = conditions, Records(), {}
            self.real_steps = self.rises = 0
        records = self.records_among(batches)
        has_settled = self.real_steps >= FIRST_PASSES and self.rises == 0
        self.runs_records_alone = False
        if ranks.all_agree(self.is_in_charge() and has_settled and not any(records) and pace.may_skip(True)):
            return [False] * len(batches)
        if ranks.are_several():
            return [True] * len(batches)
        if not self.is_in_charge():
            return []
        self.runs_records_alone = has_settled and len(batches) > 1 and any(records) and self.has_small_gradients()
        if self.runs_records_alone:
            return records
        # A later batch runs beside the first one's gradients. Until memory has settled, two are run in any case.
        always = 1 if has_settled or any(records[1:]) else 2
        return [is_record or position < always for position, is_record in enumerate(records)]

    @contextlib.contextmanager
    def watching_a_batch(self) -> Iterator[None]:
        sizes_read = reads.sizes_read
        pace.passes_after_news = 1 if self.runs_records_alone else PASSES_AFTER_NEWS
        try:
            yield
        finally:
            pace.passes_after_news = PASSES_AFTER_NEWS
        self.has_run_a_batch = True
        self.sizes_by_values |= reads.sizes_read != sizes_read

    def end_step(self, ran_last_batch: bool) -> None:
        if not self.has_run_a_batch:
            return
        self.has_run_a_batch = False
        self.real_steps += 1
        census = standin.census
        if (earlier := self.at_end.get(ran_last_batch)) is not None:
            blocks, allocated, sides = earlier
            has_risen = census.blocks > blocks or (census.allocated > allocated and sides == self.sides)
            self.rises = self.rises + 1 if has_risen else 0
        self.at_end[ran_last_batch] = census.blocks, census.allocated, self.sides
