"""Runs the built program: the one that $TAGDEPTH names, or else the one at the top of the tree."""
from __future__ import annotations

import json
import os
import pathlib
import subprocess
import tempfile
from typing import Any

PROGRAM = os.path.abspath(os.environ.get("TAGDEPTH")
                          or pathlib.Path(__file__).resolve().parents[2] / "tagdepth")


def measure_and_print(words: list[str]) -> tuple[dict[str, Any], str]:
    """The result of a measuring command, whether or not it found trouble, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:  # for the files that a fault leaves
        saved = pathlib.Path(folder, "result.json")
        done = subprocess.run([PROGRAM, *words, "--output", saved], capture_output=True, text=True,
                              cwd=folder)
        if done.returncode not in (0, 1, 4, 5) or not saved.exists():
            raise SystemExit(f"tagdepth {' '.join(words)} exited with {done.returncode}\n"
                             + done.stderr)
        return json.loads(saved.read_text()), done.stderr + done.stdout


def measure(words: list[str]) -> dict[str, Any]:
    return measure_and_print(words)[0]
