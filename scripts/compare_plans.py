#!/usr/bin/env python3
"""Sets the times that `spillway plan` gives for the examples beside those of their runs:

compare_plans.py build/spillway [MOST_SECONDS [TRIES]]

A run that is planned to take longer than that is cut short, and so is its plan. Of the tries, the
one with the middle ratio is shown.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

INPUTS = Path(__file__).parent.parent / "inputs"
SMALLER = {"large": ["--set=parameters.n=160"]}


def plan_of(program: str, deck: Path, options: list[str]) -> Any:
    words = [program, "plan", str(deck), "--json", *options]
    return json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))


def compare(program: str, deck: Path, most_seconds: float) -> tuple[float, str]:
    options = SMALLER.get(deck.stem, [])
    plan = plan_of(program, deck, options)
    if plan["expected_seconds"] > most_seconds:
        steps = round(plan["steps"] * most_seconds / plan["expected_seconds"])
        options = [*options, f"--set=run.steps={steps}"]
        plan |= {"steps": steps, "expected_seconds": most_seconds}
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        words = [program, "run", str(deck), "--output", folder, *options]
        subprocess.run(words, capture_output=True, check=False)
        wall = time.monotonic() - start
        summary = json.loads((Path(folder) / "summary.json").read_text())
    planned = plan.get("setup_seconds", 0) + plan["expected_seconds"]
    guess = "a guess" if plan["steps_are_a_guess"] else ""
    return planned / wall, (
        f"{deck.stem:20} {summary['mlups'] / plan['expected_mlups']:9.2f}"
        f" {planned:7.2f} {wall:7.2f} {planned / wall:6.2f}  {guess}"
    )


def main() -> None:
    most_seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 3
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 3
    print(f"{'example':20} step time planned    wall  ratio  steps")
    for deck in sorted(INPUTS.glob("*.toml")):
        tries = sorted(compare(sys.argv[1], deck, most_seconds) for _ in range(count))
        print(tries[count // 2][1], flush=True)


if __name__ == "__main__":
    main()
