"""An evaluation's report in headless Chromium."""

from pathlib import Path

import pytest

from support.reports import of_every_status
from workiq_harness.evaluation.report_files import save_report

pytestmark = pytest.mark.slow


def test_a_failure_opens_into_its_calls(show):
    page = show(Path(__file__).parents[1] / "compatibility" / "format-1" / "report.json")
    task = page.locator(".task[data-status=failed]")
    assert not task.locator(".row").is_visible()
    task.locator("> summary").click()
    assert task.locator(".answer").inner_text() == "A crow."
    task.locator(".row > summary").click()
    task.locator(".row .card").wait_for()
    assert "Alex" in task.locator(".row .card").inner_text()


def test_markup_in_a_report_stays_text_and_fits_a_phone(show, tmp_path):
    text = "</script><img src=x onerror=alert(1)> [a](javascript:alert(1))"
    save_report(tmp_path / "report.json", of_every_status(text))
    page = show(tmp_path / "report.json")
    page.set_viewport_size({"width": 400, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.locator(".row .body").last.wait_for()
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 400
