#!/usr/bin/python3
"""Hunts drives whose fault is rare, twice each, and checks the depths that are advised or exported.

Each depth above the true edge is listed on standard error. The exit status is 1 if over 1% of the
depths to try, or any cap, is above it.
"""
from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from drives import RARE_FAULTS, Drive, rare_fault_drive
from program import PROGRAM, measure

MOST_TOO_DEEP = 0.01
COLUMNS = ("Drives", "Hunts that met it", "Depths to try", "Too deep", "Exported caps", "Too high")


def score(drive: Drive) -> Counter[str]:
    assert drive.depth
    row = Counter(Drives=1)
    hunts = [["hunt", drive.name, f"--seed={2 * drive.seed + run}"] for run in range(2)]
    results = [measure(words) for words in hunts]
    merged = subprocess.run([PROGRAM, "recommend", "--json", "-"], text=True, check=True,
                            input="".join(map(json.dumps, results)), stdout=subprocess.PIPE)
    caps = [limit["depth"] for limit in json.loads(merged.stdout)["models"][0]["limits"]
            if "depth" in limit]
    for result in results:
        row["Hunts that met it"] += any(p["errors"] or p.get("wrong") for p in result["points"])
        for remedy in result["recommendation"]["remedies"]:
            if remedy["setting"] == "queue_depth" and not remedy["confirmed"]:
                row["Depths to try"] += 1
                row["Too deep"] += remedy["value"] > drive.depth
    row["Exported caps"] += bool(caps)
    row["Too high"] += min(caps, default=0) > drive.depth
    if row["Too deep"] or row["Too high"]:
        print(*("tagdepth " + " ".join(words) for words in hunts), sep="\n", file=sys.stderr)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--drives", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    drives = [rare_fault_drive(options.first_seed + i) for i in range(options.drives)]
    rows: dict[str, Counter[str]] = {fault: Counter() for fault in RARE_FAULTS}
    with ThreadPoolExecutor(options.jobs) as pool:
        for drive, row in zip(drives, pool.map(score, drives)):
            rows[str(drive.fault)].update(row)
    rows["all"] = total = sum(rows.values(), Counter[str]())
    print("| Fault          | " + " | ".join(COLUMNS) + " |")
    print("| -------------- | " + " | ".join("-" * (len(c) - 1) + ":" for c in COLUMNS), "|")
    for fault, row in rows.items():
        print(f"| {f'`{fault}`':14} |", " | ".join(str(row[c]).rjust(len(c)) for c in COLUMNS), "|")
    return int(total["Too deep"] > MOST_TOO_DEEP * total["Depths to try"] or total["Too high"] > 0)


if __name__ == "__main__":
    sys.exit(main())
