#!/usr/bin/python3
"""Counts how often the 95% intervals of a sweep cover the rate that a long run gives.

The exit status is 1 unless, over all workloads, 90 to 99% do.
"""
from __future__ import annotations

import argparse
import functools
import sys
from collections import Counter

from program import measure

LEAST, MOST = 0.90, 0.99


@functools.cache
def long_run(drive: str, workload: str, depth: int) -> float:
    """Streams run for less time, because they must not leave the zone that a sweep measures."""
    seconds = 1000 if workload.startswith("rand") else 60
    [point] = measure(["run", drive, f"--workload={workload}", f"--depth={depth}",
                       f"--time={seconds}", "--seed=0"])["points"]
    return float(point["iops"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="how many sweeps")
    parser.add_argument("--drive", default="sim:hdd")
    options = parser.parse_args()

    intervals: Counter[str] = Counter()
    covering: Counter[str] = Counter()
    for seed in range(1, options.seeds + 1):
        for point in measure(["sweep", options.drive, f"--seed={seed}"])["points"]:
            if point["workload"] == "large-readers":  # only its wait is used, and `run` lacks it
                continue
            truth = long_run(options.drive, point["workload"], point["depth"])
            for name in (point["workload"], "all"):
                intervals[name] += 1
                covering[name] += point["iops_low"] <= truth <= point["iops_high"]
    for name in sorted(intervals, key=lambda name: name == "all"):
        print(f"{name:9} {covering[name] / intervals[name]:6.1%} of {intervals[name]} intervals")
    return 0 if LEAST <= covering["all"] / intervals["all"] <= MOST else 1


if __name__ == "__main__":
    sys.exit(main())
