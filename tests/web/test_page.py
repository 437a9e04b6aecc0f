"""The page in a real Chromium, opened as a file. scripts/test-web runs this."""

import gzip
import json
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "build/web/index.html"
CONFIG = ROOT / "configs/params/qwen3-0.6b.json"
LOG = (
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.50 GiB. GPU 0 has a total capacity of 23.64 GiB "
    "of which 1.02 GiB is free. Including non-PyTorch memory, this process has 22.61 GiB memory in use. Of the "
    "allocated memory 16.10 GiB is allocated by PyTorch, and 6.05 GiB is reserved by PyTorch but unallocated."
)
expect.set_options(timeout=60_000)


def vramplan(*arguments, **options):
    return subprocess.run([ROOT / "build/vramplan", *arguments], capture_output=True, text=True, **options).stdout


def gguf_header():
    """Of a small Llama, whose tensors are all f32."""

    def text(value):
        return struct.pack("<Q", len(value)) + value.encode()

    width, words = 256, 1024
    keys = {"block_count": 1, "context_length": 512, "embedding_length": width, "feed_forward_length": width}
    keys |= {"attention.head_count": 4, "attention.head_count_kv": 4, "vocab_size": words}
    tensors = {"token_embd": [width, words], "output_norm": [width], "output": [width, words]}
    tensors |= {f"blk.0.{name}_norm": [width] for name in ("attn", "ffn")}
    tensors |= {f"blk.0.attn_{name}": [width, width] for name in ("q", "k", "v", "output")}
    tensors |= {f"blk.0.ffn_{name}": [width, width] for name in ("gate", "up", "down")}
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(keys) + 1)
    header += text("general.architecture") + struct.pack("<I", 8) + text("llama")
    header += b"".join(text(f"llama.{key}") + struct.pack("<II", 4, value) for key, value in keys.items())
    for index, (name, sides) in enumerate(tensors.items()):
        header += text(f"{name}.weight") + struct.pack(f"<I{len(sides)}QIQ", len(sides), *sides, 0, index << 20)
    return header


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        cls.addClassCleanup(cls.browser.close)

    def open(self, address=None, context=None, **question):
        """No request reaches the network: the Hub is a mock, and `self.requests` has what was asked of it."""
        self.requests, faults = [], []
        self.addCleanup(lambda: self.assertEqual(faults, []))

        def answer(route):
            self.requests.append(route.request.url)
            is_known = "/Qwen/Qwen3-0.6B/" in route.request.url
            headers = {"Access-Control-Allow-Origin": "*"}
            route.fulfill(status=200 if is_known else 401, body=CONFIG.read_text(), headers=headers)

        window = self.browser.new_context(**(context or {}))
        self.addCleanup(window.close)
        window.route(re.compile("^http"), answer)
        page = window.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address or f"{PAGE.as_uri()}#{urlencode(question, doseq=True)}")
        self.wait(page, "verdict")
        return page

    def wait(self, page, part):
        expect(page.locator(f"#{part}")).to_have_attribute("aria-busy", "false")

    def assert_agrees(self, page, folder=None):
        """The page comes to show the figures that the command line does, for the command that the page gives."""
        arguments = shlex.split(page.inner_text("#command"))[1:]
        report = vramplan(*arguments, "--no-advice", "--format", "html", cwd=folder)
        lines = page.evaluate(
            """html => [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("h1, dd")]
                         .map(part => part.textContent)""",
            report,
        )
        self.assertTrue(any("iB" in line for line in lines), report)
        for line in lines:
            expect(page.locator("#answer")).to_contain_text(line)

    def test_a_model_a_slider_advice_and_a_link(self):
        page = self.open(device="rtx-4070")
        page.select_option("#shape", "llama-3.2-3b")
        expect(page.locator("#verdict")).to_contain_text("DOES NOT FIT")
        self.assert_agrees(page)

        page.get_by_role("slider", name="sequence").press("ArrowRight")
        expect(page.locator("#command")).to_contain_text("--set sequence=1536")
        self.assert_agrees(page)
        expect(page.locator("#picture svg")).to_be_visible()

        self.wait(page, "advice")
        page.locator("#advice button", has=page.locator(".good")).first.press("Enter")
        expect(page.locator("#verdict h1 b")).to_have_text("FITS")
        self.assert_agrees(page)
        self.assertEqual(self.requests, [])

        shared = self.open(page.url)
        self.assertEqual(shared.inner_text("#verdict"), page.inner_text("#verdict"))
        self.assertEqual(shared.input_value("#set-sequence"), "1536")

    def test_the_largest_batch_and_the_cards_are_the_command_lines(self):
        page = self.open(params="qwen3-0.6b", device="rtx-4090", set="batch=2")
        job = ["hf-train", "--params", "qwen3-0.6b", "--format", "json"]
        solved = json.loads(vramplan("solve", *job, "--device", "rtx-4090", "--maximize", "batch"))["results"][0]
        expect(page.locator("#largest")).to_contain_text(re.compile(rf"batch\W+{solved['value']}\b"))
        for card in ("gtx-1650", "a100-40gb"):
            predicted = json.loads(vramplan("predict", *job, "--device", card, "--set", "batch=2", "--no-advice"))
            verdict = predicted["results"][0]["verdict"].replace("_", " ")
            expect(page.locator("#cards button", has_text=f"{card} (")).to_contain_text(f": {verdict}")

    def test_every_job_agrees(self):
        page = self.open(params="qwen3-0.6b", gpus=4)  # one example needs several
        for job in page.locator("#job option").evaluate_all("options => options.map(option => option.value)"):
            if job != "model.yaml":
                with self.subTest(job):
                    page.select_option("#job", job)
                    self.assert_agrees(page)

    def test_own_yaml(self):
        page = self.open(job="model.yaml")
        model = "params: {cells: 3000000000}\nbuffers: {grid: cells * 8}\n"
        page.fill("#yaml", model)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.yaml").write_text(model)
            self.assert_agrees(page, folder)
        expect(page.locator("#set-cells")).to_have_value("3000000000")
        page.fill("#yaml", "buffers: {grid: cell * 8}")
        expect(page.locator("#verdict")).to_contain_text("model.yaml:1:")

    def test_dropped_files(self):
        page = self.open(job="llama-cpp")
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "my model.gguf").open("wb") as file:
                file.write(gguf_header())
                file.truncate(5 << 30)  # more than the engine could hold
            shutil.copy(CONFIG, Path(folder, "config.json"))
            for name in ("my model.gguf", "config.json"):
                page.set_input_files("#file", Path(folder, name))
                expect(page.locator("#command")).to_contain_text(name)
                self.assert_agrees(page, folder)

    def test_the_hub_is_asked_only_on_request(self):
        page = self.open()
        page.fill("#hub-name", "meta-llama/gated")
        self.assertEqual(self.requests, [])
        page.press("#hub-name", "Enter")
        expect(page.locator("#model-problem")).to_contain_text("the Hub answered 401")
        page.fill("#hub-name", "Qwen/Qwen3-0.6B")
        page.press("#hub-name", "Enter")
        expect(page.locator("#command")).to_contain_text("--params Qwen/Qwen3-0.6B")
        self.assertEqual(self.requests[1:], ["https://huggingface.co/Qwen/Qwen3-0.6B/resolve/main/config.json"])
        self.wait(page, "verdict")
        self.assertEqual(self.open(page.url).inner_text("#verdict"), page.inner_text("#verdict"))
        self.assertEqual(self.requests, [])

    def test_a_pasted_error(self):
        page = self.open()
        page.fill("#log", LOG)
        heading = vramplan("explain", "-", input=LOG).split()[0]
        expect(page.locator("#explanation h1")).to_contain_text(heading)
        expect(page.locator("#explanation")).to_contain_text("expandable_segments")
        self.assertNotIn("CUDA", page.url)

    def test_text_from_a_link_stays_text(self):
        markup = "<img id=made src=x>'$(id)"
        model = json.dumps({"name": markup, "params": {"n": {"default": 1, "doc": markup}}, "buffers": {"a": "n"}})
        for question in ({"job": "model.yaml", "yaml": model}, {"params": markup, "set": markup, "device": markup}):
            page = self.open(**question)
            expect(page.locator("#verdict")).to_contain_text("<img id=made")
            self.assertEqual(page.locator("#made").count(), 0)
        self.assertEqual(shlex.split(page.inner_text("#command")).count(markup), 3)

    def test_wide_narrow_and_dark(self):
        for name, width, scheme in (("wide", 1280, "light"), ("narrow", 375, "dark")):
            context = {"viewport": {"width": width, "height": 900}, "color_scheme": scheme}
            page = self.open(context=context, params="llama-3.2-3b", device="rtx-4070")
            self.wait(page, "cards")
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
            is_white = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
            self.assertEqual(is_white, scheme == "light")
            page.screenshot(path=PAGE.with_name(f"{name}.png"), full_page=True)

    def test_its_size(self):
        self.assertLess(len(gzip.compress(PAGE.read_bytes())), 3_000_000)
