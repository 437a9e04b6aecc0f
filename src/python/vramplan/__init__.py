"""Predicts a GPU program's peak memory without a GPU, and says whether it fits a card.

There is a function for each command that needs no GPU. Its keywords are the flags' long names, and its result has the
fields of the command's JSON. Wherever a file is named, a dict or an open file will do.
"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vramplan._errors import Error

try:
    from vramplan import _engine
except ImportError as error:
    raise ImportError(
        "only the `vramplan` command was installed: the module needs Python 3.9 or later, and its headers to build"
    ) from error

from vramplan import _dry_run, _reports, results
from vramplan._request import OPTIONS, Request, request_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from vramplan import _keywords as keywords
    from vramplan._keywords import File

Answer = TypeVar("Answer", bound=_reports.Report)

__version__ = _engine.version
__all__ = [
    "Error", "assert_fits", "compare", "devices", "diff", "dry_run", "explain", "import_", "init", "learn", "params",
    "place", "predict", "replay", "results", "solve", "split", "sweep",
]  # fmt: skip

_WITH_VERDICTS = (
    results.Predictions, results.Solutions, results.Sweep, results.Splits, results.Placements, results.DryRuns,
)  # fmt: skip


def _report(kind: type[Answer], request: Request) -> Answer:
    outcome = request.call()
    return kind(outcome.render, outcome.exit_code)


def predict(*models: File, **options: Unpack[keywords.Predict]) -> results.Predictions:
    return _report(results.Predictions, request_of("predict", options, model=models))


def solve(*models: File, **options: Unpack[keywords.Solve]) -> results.Solutions:
    return _report(results.Solutions, request_of("solve", options, model=models))


def sweep(*models: File, **options: Unpack[keywords.Sweep]) -> results.Sweep:
    return _report(results.Sweep, request_of("sweep", options, model=models))


def split(model: File | None = None, **options: Unpack[keywords.Planning]) -> results.Splits:
    return _report(results.Splits, request_of("split", options, model=model))


def place(*models: File, **options: Unpack[keywords.Planning]) -> results.Placements:
    return _report(results.Placements, request_of("place", options, model=models))


def compare(model: File | None = None, *measurements: File, **options: Unpack[keywords.Compare]) -> results.Comparisons:
    return _report(results.Comparisons, request_of("compare", options, model=model, measurement=measurements))


def replay(trace: File | None = None, **options: Unpack[keywords.Replay]) -> results.Replay:
    return _report(results.Replay, request_of("replay", options, trace=trace))


def explain(log: File | None = None, **options: Unpack[keywords.Explain]) -> results.Diagnosis:
    return _report(results.Diagnosis, request_of("explain", options, log=log))


def diff(*reports: File, **options: Unpack[keywords.Diff]) -> results.Differences:
    return _report(results.Differences, request_of("diff", options, report=reports))


def params(model: File | None = None, **options: Unpack[keywords.Reporting]) -> results.Parameters:
    return _report(results.Parameters, request_of("params", options, model=model))


def devices(*names: File, **options: Unpack[keywords.Devices]) -> results.Devices:
    return _report(results.Devices, request_of("devices", options, name=names))


def learn(*runs: File, **options: Unpack[keywords.Learn]) -> results.Learning:
    outcome = request_of("learn", options, run=runs).call()
    model = outcome.printed or Path(options["output"]).read_bytes()
    return results.Learning(outcome.render, outcome.exit_code, lambda: model)


def import_(file: File | None = None, **options: Unpack[keywords.Import]) -> results.Import:
    # What was read needs no card to be settled, and the file does. So the file is made only when it is wanted.
    request = request_of("import", options, file=file)
    if "output" in request.options:
        request.call()
    plain = {name: values for name, values in request.options.items() if name not in ("output", "format")}
    read = Request("import", {**plain, "format": ["json"]}, request.files).call()

    def render(format: str) -> bytes:
        outcome = read if format == "json" else Request("import", plain, request.files).call()
        return outcome.render(format)

    return results.Import(render, read.exit_code, lambda: render("text"))


def init(example: str | None = None, **options: Unpack[keywords.Init]) -> str:
    return request_of("init", options, example=example).call().printed.decode()


def dry_run(*program: keywords.Words, **options: Unpack[keywords.DryRun]) -> results.DryRuns:
    words = shlex.split(program[0]) if len(program) == 1 and isinstance(program[0], str) else program
    return results.DryRuns(*_dry_run.run(request_of("dry-run", options, program=words)))


def assert_fits(*job: File | _reports.Report, **options: Unpack[keywords.Predict]) -> None:
    """Fails a test with the report unless the job fits. It takes what `predict` does, or a result with a verdict."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if job and isinstance(job[0], _reports.Report):
        report = job[0]
        if not isinstance(report, _WITH_VERDICTS):
            raise Error(f"a {type(report).__name__} does not say whether a job fits")
        if len(job) > 1 or options.keys() - {"strict"}:
            raise Error("assert_fits takes a result alone, or with `strict`: its job and its device are settled")
    else:
        report = predict(*job, **options)
    is_tight = any(one.get("verdict") == "tight" for one in report.to_dict().get("results", []))
    if not report.ok or (is_tight and options.get("strict")):
        raise AssertionError(f"\n{report}")


def _document() -> None:
    """Each function's help is its command's."""
    for command, (summary, _) in _engine.commands().items():
        function = globals().get("import_" if command == "import" else command.replace("-", "_"))
        if function is not None:
            function.__doc__ = "\n".join(
                [summary + ".", "", *(f"{key}: {one.help}" for key, one in OPTIONS[command].items())]
            )


_document()
