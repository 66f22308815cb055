import json
import sys
from pathlib import Path

import pytest


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    """Writes tasks.toml in a fresh working folder. Each task wants to hear of a heron."""
    monkeypatch.chdir(tmp_path)

    def write(*prompts, top=""):
        entries = [
            f'[[task]]\nid = "t{number}"\ncategory = "{"odd" if number % 2 else "even"}"\n'
            f'prompt = {json.dumps(prompt, ensure_ascii=False)}\nfacts = ["heron"]\n'
            for number, prompt in enumerate(prompts, 1)
        ]
        text = "\n".join(["format = 1", "scale = 0", top, *entries])
        Path("tasks.toml").write_text(text, encoding="utf-8")
        return "tasks.toml"

    return write


@pytest.fixture
def program():
    """The end of a command line, for a program that does as its prompt's first word says."""
    return ["--", sys.executable, str(Path(__file__).with_name("obedient_program.py"))]
