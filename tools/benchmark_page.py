#!/usr/bin/env python3
"""The page's size, and the time from a slider's move to its verdict. Run scripts/test-web first."""

import gzip
import importlib
import shutil
import statistics
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
PAGE = BUILD / "web/index.html"
SLIDERS = {"hf-train": "sequence", "hf-generate": "sequence", "vllm": "max_model_len", "llama-cpp": "ctx_size"}
TIME_OF_A_MOVE = """async (slider, by) => {
  const start = performance.now();
  slider.valueAsNumber += by;
  slider.dispatchEvent(new Event("input"));
  while (document.getElementById("verdict").ariaBusy === "true") await new Promise((go) => setTimeout(go, 1));
  return performance.now() - start;
}"""


def main() -> None:
    sys.path.append(str(BUILD / "python-browser"))
    print(f"| the page, compressed with gzip | {len(gzip.compress(PAGE.read_bytes())) / 1e6:.2f} MB |")
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for job, parameter in SLIDERS.items():
            for card in ("h200", "rtx-4090"):
                page = browser.new_page()
                page.goto(f"{PAGE.as_uri()}#job={job}&params=llama-3.1-8b&device={card}")
                page.wait_for_selector("#verdict[aria-busy=false]")
                slider = page.get_by_role("slider", name=parameter)
                times = [slider.evaluate(TIME_OF_A_MOVE, by) for by in (-1, 1) * 8]
                print(f"| `{job}` for 8B on `{card}`, moving `{parameter}` | {statistics.median(times):.0f} ms |")
                page.close()


if __name__ == "__main__":
    main()
