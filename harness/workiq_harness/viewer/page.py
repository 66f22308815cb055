"""Fills a template, and seals the page with a Content-Security-Policy."""

import base64
import hashlib
from html.entities import name2codepoint
from importlib.resources import files
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from workiq_harness.viewer.records import Record
from workiq_harness.viewer.rows import credit_range
from workiq_mock.terminal import counted, duration, printable

_STYLES = ("base.css", "rows.css", "records.css", "review.css", "report.css")
_SCRIPTS = (
    *("dom.js", "values.js", "markdown.js", "html_text.js", "graph_items.js", "folds.js"),
    *("cards.js", "marks.js", "records.js", "search.js", "review.js", "main.js"),
)
_RECORDS_GO_HERE = Markup("<records>")  # no escaped text can spell it


class _Records:
    """One line of JSON each, so that the script parses only those that it needs."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []

    def add(self, record: Record) -> int:
        # With no `<` in it, the text can neither end its element nor open a comment.
        self.lines.append(msgspec.json.encode(record).replace(b"<", b"\\u003c") + b"\n")
        return len(self.lines) - 1


def render(template: str, **context: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, credit_range=credit_range, duration=duration)
    records = environment.globals["records"] = _Records()  # global, so that macros see it
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    page = environment.get_template(template).render(
        context,
        style=style,
        script=script,
        policy=_policy(style, script),
        entities=name2codepoint | {"apos": ord("'")},
        records_go_here=_RECORDS_GO_HERE,
    )
    # The records are most of a large page, and are spared the template's copying.
    before, _, after = page.encode(errors="backslashreplace").partition(_RECORDS_GO_HERE.encode())
    return b"".join([before, *records.lines, after])


def _without_controls(value: Any) -> Any:
    return printable(value) if type(value) is str and not value.isprintable() else value


def _joined(names: tuple[str, ...]) -> Markup:
    folder = files(__package__) / "static"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


def _policy(style: str, script: str) -> str:
    """Only our own style and script run, nothing loads, and no string can become HTML."""
    return (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
