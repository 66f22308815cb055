"""`harness view REPORT`."""

from pathlib import Path

import pytest

from support.reports import of_every_status
from workiq_harness.evaluation.report_files import save_report

STORED = Path(__file__).parents[1] / "compatibility" / "format-1" / "report.json"


@pytest.fixture
def view(harness, tmp_path):
    def write(report):
        assert harness("view", report, "-o", tmp_path / "page.html").status == 0
        return tmp_path / "page.html"

    return write


def test_the_page_lists_tasks_by_status_and_keeps_their_text_as_text(view, tmp_path):
    save_report(tmp_path / "report.json", of_every_status('"><marquee>{{ 7 * 7 }}'))
    page = view(tmp_path / "report.json").read_text(encoding="utf-8")
    headings = ("Against the baseline", "Failed (1)", "Broken (1)", "Unfinished (1)", "Passed (1)")
    assert sorted(headings, key=page.index) == list(headings)
    assert "<marquee" not in page
    assert "&lt;marquee&gt;{{ 7 * 7 }}" in page


def test_a_report_that_ends_early_is_refused(harness, tmp_path):
    (tmp_path / "report.json").write_bytes(STORED.read_bytes()[:500])
    outcome = harness("view", tmp_path / "report.json", "-o", tmp_path / "page.html")
    assert (outcome.status, "ends early" in outcome.err) == (2, True)
