"""What the module adds to the commands: Python's values in and out, errors, threads, and the manual's examples."""

import ast
import contextlib
import html
import importlib.util
import io
import json
import os
import pickle
import re
import signal
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import ROOT, Case, run

import vramplan

CONFIG = ROOT / "configs/params/smollm2-135m.json"
# It takes minutes.
ENDLESS = {"steps": [{"repeat": 10**9, "as": "i", "steps": [{"alloc": {"a": "1 + i % 1000"}}]}]}


class Config:
    """As much of a transformers config as the module uses."""

    def to_dict(self):
        return {**self.to_diff_dict(), "a_default": None}

    def to_diff_dict(self):
        return json.loads(CONFIG.read_text())


class Arguments(Case):
    def test_params_may_be_a_dict_a_config_or_an_open_file(self):
        def gpus(params):
            return vramplan.predict("hf-train", params=params, device="t4", no_advice=True).results[0].gpus

        expected = gpus(CONFIG)
        for params in (json.loads(CONFIG.read_text()), Config(), io.BytesIO(CONFIG.read_bytes())):
            with self.subTest(type(params).__name__):
                self.assertEqual(gpus(params), expected)

    def test_a_model_may_be_a_dict(self):
        report = vramplan.predict({"params": {"n": 1}, "buffers": {"a": "n * 1 GiB"}}, set={"n": 3}, device="t4")
        self.assertEqual(report.results[0].gpus[0].peak_allocated_bytes, 3 << 30)

    def test_a_log_may_be_a_text(self):
        pasted = vramplan.explain(io.StringIO(Path("train.log").read_text()))
        self.assertEqual(pasted.failures[0].cause, vramplan.explain("train.log").failures[0].cause)

    def test_a_name_need_not_be_utf_8(self):
        name = os.fsdecode(b"caf\xe9.yaml")
        Path(name).write_text("buffers: {a: 1 GiB}")
        self.assertTrue(vramplan.predict(name, device="t4").fits)

    def test_the_stubs_have_each_command_s_flags(self):
        package = Path(vramplan.__file__).parent
        classes = {one.name: one for one in ast.parse((package / "_keywords.pyi").read_text()).body if is_class(one)}

        def keywords_of(name):
            inherited = [keywords_of(base.id) for base in classes[name].bases if base.id in classes]
            return {one.target.id for one in classes[name].body if isinstance(one, ast.AnnAssign)}.union(*inherited)

        commands = set(re.findall(r"^  ([a-z][a-z-]*) ", run("--help").stdout.split("Example")[0], re.MULTILINE))
        self.assertIn("predict", commands)
        for command in sorted(commands - {"measure", "calibrate", "record", "help"}):
            with self.subTest(command):
                function = getattr(vramplan, "import_" if command == "import" else command.replace("-", "_"))
                stub = re.fullmatch(r"Unpack\[keywords\.(\w+)\]", function.__annotations__["options"])[1]
                flags = re.findall(r"^ {2,6}(?:-\w, ?)?--([a-z-]+)", run(f"{command} --help").stdout, re.MULTILINE)
                self.assertEqual(keywords_of(stub), {flag.replace("-", "_") for flag in flags} - {"help"})
                self.assertIn(function.__name__, vramplan.__all__)
        self.assertTrue((package / "py.typed").exists())


def is_class(node):
    return isinstance(node, ast.ClassDef)


class Results(Case):
    def test_it_prints_as_the_report(self):
        report = vramplan.predict("neuroevolution", device="gtx-1650")
        self.assertEqual(f"{report}\n", run("predict neuroevolution --device gtx-1650").stdout)
        self.assertEqual(report.render("csv"), run("predict neuroevolution --device gtx-1650 --format csv").stdout)

    def test_a_notebook_gets_the_page_in_a_frame(self):
        frame = vramplan.predict("starter", device="t4")._repr_html_()
        page = re.fullmatch(r'<iframe srcdoc="([^"<]*)"[^<]*></iframe>', frame)[1]
        self.assertEqual(html.unescape(page), run("predict starter --device t4 --format html").stdout)

    def test_a_change_to_its_dict_leaves_it_alone(self):
        report = vramplan.predict("starter", device="t4")
        report.to_dict()["results"].clear()
        report.results[0].to_dict()["gpus"].clear()
        self.assertEqual(len(report.results[0].gpus), 1)

    def test_an_unknown_field_is_no_attribute(self):
        with self.assertRaisesRegex(AttributeError, "peak"):
            _ = vramplan.predict("starter", device="t4").peak

    def test_a_sweep_has_flat_rows(self):
        rows = vramplan.sweep("stencil", vary={"n": [128, 2048]}, device="t4").rows
        cells = [(row["n"], row["device"], row["verdict"]) for row in rows]
        self.assertEqual(cells, [(128, "t4", "fits"), (2048, "t4", "does_not_fit")])

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_pandas_takes_the_rows(self):
        import pandas

        frame = pandas.DataFrame(vramplan.sweep("stencil", vary={"n": [128, 256, 2048]}, device="t4").rows)
        self.assertEqual(frame[frame.verdict == "fits"].n.max(), 256)


class Errors(Case):
    def error_of(self, *models, **options):
        with self.assertRaises(vramplan.Error) as raised:
            vramplan.predict(*models, **options)
        return raised.exception

    def test_an_error_has_its_place(self):
        Path("bad.yaml").write_text("params: {batch: 4}\nbuffers:\n  a: bacth * 4\n")
        error = self.error_of("bad.yaml", device="t4")
        self.assertEqual((error.file, error.line, error.column), ("bad.yaml", 3, 6))
        self.assertIn("bacth", error.message)
        self.assertIn("batch", error.hint)
        self.assertEqual(f"{error}\n", run("predict bad.yaml --device t4").stderr)

    def test_an_error_crosses_to_another_process(self):
        error = self.error_of({"buffers": {"a": "nothing"}}, device="t4")
        copy = pickle.loads(pickle.dumps(error))
        self.assertEqual((str(copy), copy.file, copy.line), (str(error), "<model>", 3))

    def test_an_unknown_keyword_is_refused(self):
        self.assertEqual(self.error_of("starter", devise="t4").message, "predict has no keyword 'devise'")

    def test_two_values_for_one_are_refused(self):
        self.assertIn("takes one margin", self.error_of("starter", device="t4", margin=["1%", "2%"]).message)

    def test_an_unknown_format_is_refused(self):
        with self.assertRaisesRegex(vramplan.Error, "jsno"):
            vramplan.predict("starter", device="t4").render("jsno")


class AssertFits(Case):
    def test_it_fails_with_the_report(self):
        self.assertIsNone(vramplan.assert_fits("stencil:n=128", device="t4"))
        report = vramplan.predict("stencil:n=2048", device="t4")
        for job, options in (("stencil:n=2048", {"device": "t4"}), (report, {})):
            with self.assertRaises(AssertionError) as raised:
                vramplan.assert_fits(job, **options)
            self.assertEqual(str(raised.exception).strip(), str(report))

    def test_tight_fails_only_if_strict(self):
        model = {"params": {"n": 1}, "buffers": {"a": "n * 1 MiB"}}
        largest = vramplan.solve(model, maximize="n", device="t4")
        report = vramplan.predict(model, set={"n": largest.results[0].value}, device="t4")
        self.assertEqual(report.results[0].verdict, "tight")
        vramplan.assert_fits(report)
        with self.assertRaises(AssertionError):
            vramplan.assert_fits(report, strict=True)

    def test_a_result_takes_no_keyword_that_would_be_ignored(self):
        with self.assertRaisesRegex(vramplan.Error, "device"):
            vramplan.assert_fits(vramplan.predict("starter", device="h200"), device="t4")

    def test_a_result_with_no_verdict_is_refused(self):
        with self.assertRaisesRegex(vramplan.Error, "does not say whether"):
            vramplan.assert_fits(vramplan.explain("train.log"))


class Threads(Case):
    def test_threads_get_their_own_answers(self):
        def answer(batch):
            options = {"params": "smollm2-135m", "set": {"batch": batch}, "device": "t4", "no_advice": True}
            return vramplan.predict("hf-train", **options).to_dict()

        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(answer, range(1, 9)))
        self.assertEqual(together, [answer(batch) for batch in range(1, 9)])

    def test_an_interrupt_stops_a_call(self):
        # A build tool may have started the tests with the signal ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        # The timer's thread runs only if the call has released the GIL.
        timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
        self.addCleanup(timer.cancel)
        start = time.monotonic()
        timer.start()
        with self.assertRaises(KeyboardInterrupt):
            vramplan.predict(ENDLESS, device=["t4", "l4"], max_events=10**10)
        self.assertLess(time.monotonic() - start, 10)
        self.assertTrue(vramplan.predict("starter", device="h200").fits)


class Manual(Case):
    def test_the_examples_run(self):
        for page in ("README.md", "docs/python.md"):
            names, printed = {}, io.StringIO()
            with self.subTest(page), contextlib.redirect_stdout(printed):
                for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
                    exec(compile(block, page, "exec"), names)
                for name in filter(lambda name: name.startswith("test_"), names):
                    names[name]()
                self.assertRegex(printed.getvalue(), r"\d")
