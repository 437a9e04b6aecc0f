"""Each function answers as its command does, and its result has the fields that its type declares."""

import contextlib
import io
import json
import shutil
import sys
from pathlib import Path

from support import ROOT, Case, run

import vramplan

RUNS = ["solver-64.csv:n=64", "solver-100.csv:n=100", "solver-128.csv:n=128"]
SMI = "index, name, memory.total [MiB], memory.used [MiB]\n0, Tesla T4, 15360 MiB, 900 MiB\n"
TAKE = """import ctypes, sys
print("taking", sys.argv[1])
size = ctypes.c_size_t(int(sys.argv[1]) << 30)
sys.exit(ctypes.CDLL("libcuda.so.1").cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), size))
"""


def declared_fields(kind):
    for base in kind.__mro__:
        yield from vars(base).get("__annotations__", {}).items()


class Commands(Case):
    def assert_same(self, report, line):
        super().assert_same(report, line)
        self.assert_declared(type(report), report)

    def assert_declared(self, kind, record):
        for name, annotation in declared_fields(kind):
            self.assertTrue(hasattr(record, name), f"{kind.__name__} has no {name}")
            value = getattr(record, name)
            types = annotation.split(" | ")
            if value is None:
                self.assertTrue({"None", "Any"} & set(types), f"{kind.__name__}.{name} is None")
                continue
            inner = getattr(vramplan.results, types[0].removeprefix("list[").removesuffix("]"), None)
            if isinstance(inner, type) and issubclass(inner, vramplan.results.Record):
                for one in value if isinstance(value, list) else [value]:
                    self.assert_declared(inner, one)
            elif types[0] in ("int", "str", "bool"):
                self.assertIn(type(value).__name__, types, f"{kind.__name__}.{name}")

    def test_predict(self):
        report = vramplan.predict("stencil", device=["rtx-3060", "40GB"], set={"n": 900}, margin="5%")
        self.assert_same(report, "predict stencil --device rtx-3060 --device 40GB --set n=900 --margin 5%")
        self.assertEqual(report.results[0].verdict, "does_not_fit")
        self.assertFalse(report.ok)

    def test_predict_with_toggles_and_lists(self):
        report = vramplan.predict("pipeline:layers=8", device="t4", gpus=2, layers=[3, 5], no_advice=True, strict=False)
        self.assert_same(report, "predict pipeline:layers=8 --device t4 --gpus 2 --layers 3,5 --no-advice")

    def test_solve(self):
        report = vramplan.solve("stencil", maximize={"n": range(64, 1025, 64)}, device="t4")
        self.assert_same(report, "solve stencil --maximize n=64..1024:64 --device t4")

    def test_sweep(self):
        report = vramplan.sweep("stencil", vary={"n": range(256, 900, 256), "dtype": ["f32", "f64"]}, device="t4")
        self.assert_same(report, "sweep stencil --vary n=256,512,768 --vary dtype=f32,f64 --device t4")

    def test_split(self):
        self.assert_same(vramplan.split("pipeline", device="t4", gpus=4), "split pipeline --device t4 --gpus 4")

    def test_place(self):
        self.assert_same(vramplan.place("starter", "fft", node="busy-2080-ti"), "place starter fft --node busy-2080-ti")

    def test_compare(self):
        shutil.copy(ROOT / "models/measurements/stencil-h100.json", "measured.json")
        report = vramplan.compare("stencil", Path("measured.json"), tolerance="4MiB")
        self.assert_same(report, "compare stencil measured.json --tolerance 4MiB")

    def test_replay(self):
        Path("trace.csv").write_text("op,id,bytes\nalloc,a,5000000\nalloc,b,100\nfree,a,\n")
        self.assert_same(vramplan.replay("trace.csv", allocator="pytorch"), "replay trace.csv --allocator pytorch")

    def test_explain(self):
        self.assert_same(vramplan.explain("train.log"), "explain train.log")

    def test_diff(self):
        old = vramplan.predict("stencil", device="t4", output="old.json")
        new = vramplan.predict("stencil:n=576", device="t4", output="new.json")
        report = vramplan.diff("old.json", "new.json", max_growth="5%")
        self.assert_same(report, "diff old.json new.json --max-growth 5%")
        self.assertEqual(vramplan.diff(old, new, max_growth="5%").results, report.results)

    def test_params(self):
        self.assert_same(vramplan.params("hf-train"), "params hf-train")

    def test_devices(self):
        self.assert_same(vramplan.devices("12GB"), "devices 12GB")

    def test_learn(self):
        learned, ran = vramplan.learn(*RUNS), run("learn --format json", *RUNS)
        self.assertEqual(learned.text, ran.stdout)
        self.assertEqual(learned.to_dict(), json.loads(ran.stderr[ran.stderr.index("{") :]))
        self.assert_declared(type(learned), learned)

    def test_learn_to_a_file(self):
        learned = vramplan.learn(*RUNS, output="solver.yaml")
        self.assertEqual(learned.text, Path("solver.yaml").read_text())
        self.assert_same(learned, f"learn {' '.join(RUNS)} -o solver.yaml")

    def test_import(self):
        Path("smi.csv").write_text(SMI)
        imported = vramplan.import_("smi.csv", output="ours.yaml")
        self.assert_same(imported, "import smi.csv")
        run("import smi.csv -o theirs.yaml")
        theirs = Path("theirs.yaml").read_text()
        self.assertIn("device: t4", theirs)
        self.assertEqual([imported.text, imported.render("text"), Path("ours.yaml").read_text()], [theirs] * 3)

    def test_what_was_made_stands_in_for_its_file(self):
        model = vramplan.learn(*RUNS, output="solver.yaml")
        node = vramplan.import_(io.StringIO(SMI), output="node.yaml")
        [ours] = vramplan.predict(model, node=node).results
        [theirs] = vramplan.predict("solver.yaml", node="node.yaml").results
        self.assertEqual(ours.gpus[0].breakdown, theirs.gpus[0].breakdown)
        self.assertEqual(ours.gpus[0].occupied_bytes, theirs.gpus[0].occupied_bytes)

    def test_init(self):
        self.assertEqual(vramplan.init("stencil"), run("init stencil").stdout)
        self.assertEqual(vramplan.init(schema="model"), run("init --schema model").stdout)

    def test_version(self):
        self.assertIn(vramplan.__version__, run("--version").stdout.split())


class DryRuns(Case):
    def setUp(self):
        super().setUp()
        Path("take.py").write_text(TAKE)
        self.said = io.StringIO()

    def dry_run(self, *program, **options):
        with contextlib.redirect_stderr(self.said):
            return vramplan.dry_run(*program, **options)

    def test_it_answers_as_the_command_does(self):
        report = self.dry_run([sys.executable, "take.py", "1"], device="t4")
        theirs = json.loads(run("dry-run --device t4 --format json --", sys.executable, "take.py", "1").stdout)
        self.assertEqual(report.to_dict()["results"][0]["gpus"], theirs["results"][0]["gpus"])
        self.assertEqual(report.results[0].gpus[0].peak_allocated_bytes, 1 << 30)
        self.assertTrue(str(report).startswith("FITS"))
        self.assertIn("taking 1", self.said.getvalue())

    def test_a_program_that_does_not_fit_is_a_result(self):
        report = self.dry_run(f"{sys.executable} take.py {{size}}", set={"size": 20}, device="t4", no_advice=True)
        self.assertEqual((report.ok, report.results[0].verdict), (False, "does_not_fit"))

    def test_bad_input_raises(self):
        with self.assertRaises(vramplan.Error) as raised:
            self.dry_run("true", device="rtx-3O60")
        self.assertIn("rtx-3O60", raised.exception.message)
        self.assertIn("rtx-3060", raised.exception.hint)
