"""Writes docs/runs.openapi.json."""

import json
from pathlib import Path

from workiq_mock.runs.api.openapi import description

PAGE = Path(__file__).parents[1] / "runs.openapi.json"


def render() -> str:
    return json.dumps(description(), indent=2) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
