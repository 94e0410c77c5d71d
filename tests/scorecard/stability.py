#!/usr/bin/python3
"""Measures the same simulated drives with 20 seeds each, and counts how often the advice agrees.

Two runs agree if they change the same settings, and leave the drive at depths within one doubling.
An unconfirmed depth to try varies with how soon the one fault came, so all those at or under the
true edge agree.
The exit status is 1 if any drive has fewer than 19 runs that agree. The depth that a run reports,
which without a cap is where the gain ends, is counted likewise, and has no target.
"""
from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from drives import FAULTS, RARE_FAULTS, SERIAL, Drive, faulty_drive, healthy_drive
from program import measure

SEEDS, LEAST_AGREEING = 20, 19
Advice = tuple[tuple[str, ...], int]


def advice_of(result: dict[str, Any], edge: int) -> Advice:
    """The settings to change, and the depth afterwards, or 0 if there is no advice."""
    advice = result["recommendation"]
    values = {remedy["setting"]: remedy["value"] for remedy in advice["remedies"]}
    if not advice["depth"] and 0 < values.get("queue_depth", 0) <= edge:
        values["queue_depth"] = 1
    in_force = result["device"]["queue_depth"] if advice["depth"] else 0
    return tuple(values), values.get("queue_depth", in_force)


def most_agreeing(advice: list[Advice]) -> int:
    return max(sum(own == settings and least <= depth <= 2 * least for own, depth in advice)
               for settings, least in advice)


def words_for(drive: Drive, command: str, seed: int) -> list[str]:
    return [command, drive.name, f"--seed={seed}"] + [f"--destroy-data={SERIAL}"] * drive.writes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0, help="of the drives")
    parser.add_argument("--faulty", type=int, default=len(FAULTS), help="how many faulty drives")
    parser.add_argument("--healthy", type=int, default=8, help="how many healthy drives")
    parser.add_argument("--command", choices=("hunt", "sweep"), default="hunt")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    drives = [faulty_drive(options.first_seed + i) for i in range(options.faulty)]
    drives += [healthy_drive(options.first_seed + i) for i in range(options.healthy)]
    same_advice = same_depth = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for drive in drives:
            runs = [words_for(drive, options.command, seed) for seed in range(SEEDS)]
            results = list(pool.map(measure, runs))
            edge = max(int(drive.keys.get(key, 0)) for key in RARE_FAULTS)
            advice = [advice_of(result, edge) for result in results]
            depths: list[Advice] = [((), r["recommendation"]["depth"] or 0) for r in results]
            same_advice += most_agreeing(advice) >= LEAST_AGREEING
            same_depth += most_agreeing(depths) >= LEAST_AGREEING
            if min(most_agreeing(advice), most_agreeing(depths)) < LEAST_AGREEING:
                print(f"{drive.fault or 'healthy'}: advised", *(depth for _, depth in advice),
                      "\n    reported", *(depth for _, depth in depths),
                      "\n    tagdepth", *runs[0], file=sys.stderr)
    print(f"On {LEAST_AGREEING} or more of {SEEDS} seeds, {same_advice} of {len(drives)} drives "
          f"got the same advice, and {same_depth} the same reported depth.")
    return 0 if same_advice == len(drives) else 1


if __name__ == "__main__":
    sys.exit(main())
