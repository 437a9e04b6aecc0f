"""The results' types, for editors and checkers. docs/formats.md says what each field means."""

from __future__ import annotations

from typing import Any, Literal

from vramplan._reports import Made, Record, Report

Verdict = Literal["fits", "tight", "does_not_fit"]


class Row(Record):
    name: str
    category: str
    bytes: int
    requested_bytes: int | None
    stale_bytes: int
    arithmetic: str
    basis: str | None


class Call(Record):
    routine: str
    file: str
    line: int | None


class Moment(Record):
    file: str | None
    line: int | None
    step: str | None
    calls: list[Call]


class Peak(Moment):
    requested_bytes: int
    allocated_bytes: int
    reserved_unused_bytes: int
    outside_pool_bytes: int


class Failure(Moment):
    kind: str
    gpu: int
    requested_bytes: int
    process: str | None
    reason: str


class Managed(Record):
    bytes: int
    resident_bytes: int
    spilled_bytes: int


class Gpu(Record):
    index: int
    uuid: str | None
    mig_instance: int | None
    device: str
    verdict: Verdict
    processes: int
    capacity_bytes: int
    occupied_bytes: int
    margin_bytes: int
    required_bytes: int | None
    headroom_bytes: int | None
    peak_bytes: int
    peak_low_bytes: int
    peak_high_bytes: int
    peak_allocated_bytes: int
    peak_reserved_bytes: int
    managed: Managed | None
    at_peak: Peak
    categories: dict[str, int]
    breakdown: list[Row]


class Doubt(Record):
    direction: str
    text: str
    file: str | None
    line: int | None


class Advice(Record):
    change: str
    flags: str | None
    saved_bytes: int | None
    verdict: Verdict
    cost: str | None


class Prediction(Record):
    device: str
    model: str
    params: list[str]
    settings: dict[str, Any]
    verdict: Verdict
    failure: Failure | None
    warnings: list[str]
    doubts: list[Doubt]
    outputs: dict[str, Any]
    command: str | None
    nodes: int | None
    advice: list[Advice]
    gpus: list[Gpu]


class Limit(Record):
    value: Any
    failure: Failure


class Solution(Record):
    device: str
    parameter: str
    value: Any
    nodes: int | None
    at_bound: bool
    exhaustive: bool
    verdict: Verdict
    safe_value: Any
    failing_values: list[Any]
    flags: str | None
    limited_by: Limit | None
    warnings: list[str]
    prediction: Prediction | None


class Cell(Record):
    device: str
    values: dict[str, Any]
    verdict: Verdict | None
    failure: str | None
    peak_bytes: int | None
    required_bytes: int | None
    headroom_bytes: int | None
    note: str | None
    warnings: list[str]


class Split(Prediction):
    layers: list[int]
    flags: str


class Placement(Record):
    device: str
    fits: bool
    exhaustive: bool
    warnings: list[str]
    jobs: list[Any]
    evictions: list[Any]
    jobs_after_evictions: list[Any]
    prediction: Prediction | None


class Comparison(Record):
    model: str
    file: str
    device: str
    agrees: bool
    tolerance: str
    predicted_peak_bytes: int
    measured_peak_bytes: int
    checks: list[Any]
    parts: list[Any]
    notes: list[str]


class Difference(Record):
    device: str
    gpu: Any
    passed: bool
    reason: str | None
    old_verdict: Verdict
    new_verdict: Verdict
    old_required_bytes: int | None
    new_required_bytes: int | None
    growth_bytes: int | None
    allowed_bytes: int | None
    categories: list[Any]
    rows: list[Any]


class ExplainedFailure(Record):
    framework: str
    gpu: int | None
    cause: str
    explanation: str
    remedies: list[str]
    where: str | None
    times: int
    details: list[Any]
    notes: list[str]
    requested_bytes: int | None
    total_bytes: int | None
    free_bytes: int | None
    allocated_bytes: int | None
    reserved_unused_bytes: int | None
    process_bytes: int | None
    other_processes_bytes: int | None
    limit_bytes: int | None
    needed_bytes: int | None


class Parameter(Record):
    name: str
    default: Any
    default_rule: str | None
    choices: list[str]
    min: float | None
    max: float | None
    also: list[str]
    doc: str | None
    main: bool


class Device(Record):
    name: str
    product: str
    sold_as: str | None
    compute_capability: str
    os: str
    sms: int
    total_bytes: int
    context_bytes: int
    figures: dict[str, Any]


class Predictions(Report):
    fits: bool
    results: list[Prediction]


class Solutions(Report):
    results: list[Solution]


class DryRuns(Report):
    results: list[Any]  # of Prediction, or with `maximize` of Solution


class Sweep(Report):
    doubts: list[Doubt]
    results: list[Cell]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each cell, as `pandas.DataFrame` takes them."""
        return [{**cell.pop("values"), **cell} for cell in self.to_dict()["results"]]


class Splits(Report):
    results: list[Split]


class Placements(Report):
    results: list[Placement]


class Comparisons(Report):
    agrees: bool
    results: list[Comparison]


class Differences(Report):
    passed: bool
    results: list[Difference]


class Replay(Report):
    rows: int
    refused: int
    first_refused_row: int | None
    peak_allocated_bytes: int
    peak_reserved_bytes: int


class Diagnosis(Report):
    failures: list[ExplainedFailure]
    gpus: list[Any]
    prediction: Prediction | None


class Parameters(Report):
    model: str
    params: list[Parameter]


class Devices(Report):
    devices: list[Device]


class Learning(Made):
    model: str
    quantity: str
    allocations: int
    reliable: bool
    left_out_error: float | None
    runs: list[Any]
    unsettled: list[Any]
    further_run: str | None


class Import(Made):
    kind: str

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> None:
        return None
