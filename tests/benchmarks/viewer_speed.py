"""Times `harness view` and its page with 10,000 calls of about 4 KB. Needs chromium on PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from large_cassettes import CALLS, searches
from playwright.sync_api import sync_playwright


@contextmanager
def timed(what):
    began = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - began:.2f} s")


def measure(folder):
    cassette, html = folder / "large.json", folder / "large.html"
    cassette.write_text(json.dumps({"format": 1, "calls": searches()}), encoding="utf-8")
    for command in (["check", "--report"], ["view", "-o", html]):
        with timed(f"harness {command[0]}"):
            argv = [sys.executable, "-m", "workiq_harness", *command, cassette]
            subprocess.run(argv, check=True, capture_output=True)
    print(
        f"cassette {cassette.stat().st_size / 1e6:.0f} MB, page {html.stat().st_size / 1e6:.0f} MB"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with timed("load"):
            page.goto(html.as_uri())
        with timed("search"):
            page.fill("#words", f"kestrel{CALLS - 1}x")
            page.wait_for_selector(f"#call-{CALLS}")
        with timed("open a call"):
            page.click(f"#call-{CALLS} > summary")
            page.wait_for_selector(".card")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
