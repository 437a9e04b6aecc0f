"""Whether the program is being run in full just now, or skipped through. It counts in backward passes."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from vramplan_dry_run import known, setup, standin

FIRST_PASSES = 3  # the first makes the optimiser's state, and the third shows whether memory has settled
# The pool itself may take longer to settle, as a ResNet's did until its sixth step. So more are run if they are cheap.
FIRST_CHEAP_PASSES = 8
LAUNCHES_OF_CHEAP_PASSES = 12_000
# A pool that puts the same blocks in other places at each pass is still drifting, as a ResNet's was when it ran out in
# its 14th step. So passes are run until it repeats itself, up to these limits.
MOST_DRIFTING_PASSES = 40
LAUNCHES_OF_DRIFTING_PASSES = 40_000
PASSES_AFTER_NEWS = 2
# Skipping widens the bounds, so a short run is left whole. A loop with no DataLoader must first prove to be long.
SHORT_STEP_LIMIT = 100
LAUNCHES_BEFORE_SKIPPING = 20_000
LAUNCHES_BEFORE_SKIPPING_BATCHES = 500
# An evaluation is run whole, unless this many of its calls have only repeated earlier ones.
REPEATS_OF_AN_EVALUATION = 128


def slack() -> int:
    """A rise below this is not worth a step's time. What is let pass widens the bounds."""
    return max(int(standin.census.peak) // 100, known.MIB)


class Pace:
    def __init__(self) -> None:
        is_short = setup.step_limit is not None and setup.step_limit <= SHORT_STEP_LIMIT
        self.is_allowed = not setup.runs_every_step and not is_short
        self.is_skipping = False
        self.has_loader = False
        self.models_running = 0
        self.passes_to_run = FIRST_PASSES
        self.passes_after_news = PASSES_AFTER_NEWS
        self.next_check = 0  # the pass that is run in any case, for changes that cannot be seen from outside a model
        self.repeats = 0
        self.owed_bytes: Callable[[], int] = lambda: 0  # that skipped work would be holding
        self.on_waking: list[Callable[[], None]] = []  # each makes up for some of that, once
        self.open_calls: weakref.WeakSet[Any] = weakref.WeakSet()  # skipped ones, whose backward pass is to come
        self.unplanned_bytes = 0  # taken beside those
        self.operators: dict[tuple[str, str], tuple[int, int]] = {}  # the largest rise and level of each
        self.tolerated = 0
        self.said: set[Any] = set()
        self.layouts: dict[int, set[int]] = {}  # for the sizes of a pass's blocks, the places that they have had

    def level(self) -> int:
        """What would be allocated, had nothing been skipped."""
        return int(standin.census.allocated) + self.owed_bytes()

    def may_skip(self, is_training: bool) -> bool:
        passes = standin.passes.value
        least_launches = LAUNCHES_BEFORE_SKIPPING_BATCHES if self.has_loader else LAUNCHES_BEFORE_SKIPPING
        has_pool = standin.census.peak > 0
        if not self.is_allowed or not has_pool or standin.launches.value < least_launches:
            return False
        if passes in setup.kept_passes or (is_training and passes >= self.next_check):
            self.wake()
        elif not is_training:
            self.repeats += 1
        return self.passes_to_run == 0 or (not is_training and self.repeats > REPEATS_OF_AN_EVALUATION)

    def skip(self, shapes_vary: bool) -> None:
        if shapes_vary not in self.said:
            self.said.add(shapes_vary)
            standin.note("skipping", varied=shapes_vary)
        self.is_skipping = True
        standin.sieve(True)

    def resume(self) -> None:
        """For work that is run in full."""
        if not self.is_skipping:
            return
        self.is_skipping = False
        standin.sieve(False)
        debts, self.on_waking = self.on_waking, []
        for pay in debts:
            pay()

    def wake(self, passes: int = PASSES_AFTER_NEWS) -> None:
        """For something new, which what follows may build on."""
        self.passes_to_run = max(self.passes_to_run, passes)
        self.next_check = 2 * (standin.passes.value + FIRST_PASSES)
        self.resume()

    def wake_for_whole_evaluation(self) -> None:
        self.repeats = 0
        self.wake()

    def forbid(self) -> None:
        self.is_allowed = False
        self.wake()

    def has_drifted(self) -> bool:
        """Whether this pass has asked for the blocks of an earlier one, and has had them in new places."""
        census = standin.census
        sizes, places, census.sizes, census.places = census.sizes, census.places, 0, 0
        earlier = self.layouts.setdefault(sizes, set())
        is_new = bool(earlier) and places not in earlier
        earlier.add(places)
        return is_new

    def count_pass(self) -> None:
        standin.passes.value += 1
        passes, launches = standin.passes.value, standin.launches.value
        self.passes_to_run = max(self.passes_to_run - 1, 0)
        is_cheap = passes < FIRST_CHEAP_PASSES and launches < LAUNCHES_OF_CHEAP_PASSES
        follows_drift = (
            not self.is_skipping and passes < MOST_DRIFTING_PASSES and launches < LAUNCHES_OF_DRIFTING_PASSES
        )
        if follows_drift and self.has_drifted():
            self.passes_to_run = max(self.passes_to_run, PASSES_AFTER_NEWS + 1)  # a step may have several
        if is_cheap:
            self.passes_to_run = max(self.passes_to_run, 1)
        self.unplanned_bytes = 0

    def tolerate(self, excess: int) -> None:
        """For a skipped step that has a little more in use than any that was run."""
        if excess > self.tolerated:
            self.tolerated = min(2 * excess, slack())
            standin.note("skipping", size=max(self.tolerated, excess))

    def meet_unplanned(self, size: int) -> None:
        """New work in the middle of a skipped step has missed that step's activations. The run is then made again."""
        self.wake(self.passes_after_news)
        if not self.open_calls:
            return
        self.unplanned_bytes += size
        if self.unplanned_bytes <= slack():
            return self.tolerate(self.unplanned_bytes)
        passes = f"{min(call.first_pass for call in self.open_calls)}-{standin.passes.value}"
        if passes not in self.said:
            self.said.add(passes)
            standin.note("missed", passes)

    def check_operator(self, operator: tuple[str, str], rise: int) -> None:
        """For one outside any model, by its line and its name."""
        level = standin.census.allocated
        is_new = operator not in self.operators
        largest_rise, highest_level = self.operators.get(operator, (0, 0))
        if self.is_skipping or self.open_calls:
            if not is_new and rise <= largest_rise + slack() and level <= highest_level + slack():
                return
            self.meet_unplanned(max(rise, 0))
        self.operators[operator] = max(rise, largest_rise), max(level, highest_level)


pace = Pace()
