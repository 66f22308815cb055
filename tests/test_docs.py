"""The manual says what the product does."""

import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from workiq_harness.cli.app import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("name", ["cli_reference", "cassette_schema", "runs_openapi"])
def test_generated_files_are_fresh(name):
    script = runpy.run_path(str(ROOT / f"docs/generate/{name}.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), f"run {name}.py"


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_in_the_manual_parses():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    for page in PAGES:
        lines += re.findall(r"^\$ (harness [^|>\n]*)$", "".join(blocks(page, "console")), re.M)
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("harness ")
    ]
    assert len([parse(command) for command in commands]) > 20


def test_ci_runs_the_readmes_test_command():
    (command,) = [block for block in blocks("README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8")


def test_the_five_lines_are_an_example_that_runs():
    (five_lines,) = blocks("README.md", "python")
    assert five_lines in (ROOT / "docs/examples/test_official_client.py").read_text(
        encoding="utf-8"
    )


def test_the_vitest_test_is_an_example_that_runs():
    (shown,) = blocks("docs/any-language.md", "ts")
    example = (ROOT / "docs/examples/vitest/agent.test.ts").read_text(encoding="utf-8")
    assert textwrap.indent(shown, "  ") in example


def test_the_hand_written_cassette_answers(harness, tmp_path):
    (path := tmp_path / "my.json").write_text(blocks("docs/cassettes.md", "json")[0])
    outcome = harness(
        "call", "ask", '{"question": "Which date is the launch?"}', "--cassette", path
    )
    assert outcome.out == "It moved to 3 May.\n"


@pytest.mark.slow
def test_getting_started_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # or syrupy prints no summary
    page = "docs/getting-started.md"
    (tmp_path / "test_agent.py").write_text(blocks(page, "python")[0], encoding="utf-8")
    modules = {"harness": "workiq_harness", "pytest": "pytest"}
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        typed, *shown = step.splitlines()
        program, *arguments = shlex.split(typed)
        if "serve" in arguments:  # which would never end
            continue
        command = [sys.executable, "-m", modules[program], *arguments]
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        for line in shown:
            assert line.removesuffix("...").strip("- ") in ended.stdout + ended.stderr, typed


def test_the_python_example_runs():
    (example,) = blocks("docs/agent.md", "python")
    assert b"[1]" in subprocess.check_output([sys.executable, "-X", "utf8", "-c", example])
