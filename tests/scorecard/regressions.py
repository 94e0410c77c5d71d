#!/usr/bin/python3
"""Scores `tagdepth compare`, and the odd drive of `recommend`, on shelves of simulated drives.

    tests/scorecard/regressions.py [--pairs N] [--first-seed N] [--drift SHARE] [--jitter US]

A shelf has twelve drives of two random models. It is swept with several seeds, and each sweep is
the baseline of some pairs and the new side of others. For each kind of fault, one drive of the new
side is then swept again with that fault. The exit status is 1 if a target is missed.
"""
from __future__ import annotations

import argparse
import itertools
import json
import math
import pathlib
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from random import Random
from typing import Any, Callable, NamedTuple

from drives import Drive, Keys, flash, least_age, mechanics
from program import PROGRAM, measure

DRIVES = 12
SWEEPS = 5  # of one shelf, which give ten pairs
MOST_FALSE, LEAST_CAUGHT = 0.01, 0.95


class Noise(NamedTuple):
    drift: float
    jitter: float


def model(random: Random, name: str, rpm: int) -> Drive:
    bus = random.choice(["scsi", "sata", "hba"])
    keys = mechanics(random, rpm, 32) if rpm else flash(random)
    if rpm:
        keys["age_ms"] = round(random.uniform(least_age(rpm, 32), 2500))
    return Drive(0, rpm, bus, 32, keys | {"model": name})


def twin(random: Random, of: Drive, number: int, noise: Noise) -> Drive:
    """Twins differ by a few percent, and a third of them drift or sit on a jittery host."""
    keys = of.keys | {"serial": f"S{number}",
                      "media_mb_s": float(of.keys["media_mb_s"]) * random.uniform(0.97, 1.03)}
    if random.random() < 1 / 3:
        keys["drift"] = random.uniform(0, noise.drift)
    if random.random() < 1 / 3:
        keys["jitter_us"] = round(random.uniform(0, noise.jitter) / (1 if of.rpm else 10))
    return replace(of, keys=keys)


def shelf(random: Random, noise: Noise) -> list[Drive]:
    """The last drive freezes for 1.5 s, about eight times a sweep."""
    models = [model(random, "FIRST", random.choice([0, 5400, 7200, 10000])),
              model(random, "SECOND", random.choice([5400, 7200, 15000]))]
    drives = [twin(random, models[2 * number // DRIVES], number, noise) for number in range(DRIVES)]
    drives[-1].keys |= {"stall_every_s": 4, "stall_s": 1.5}
    return drives


def scaled(drive: Drive, **factors: float) -> Drive:
    changed: Keys = {key: float(drive.keys[key]) * factor for key, factor in factors.items()}
    return replace(drive, keys=drive.keys | changed)


def slower(random: Random, drives: list[Drive]) -> tuple[int, Drive]:
    """Every part of the mechanism takes a quarter longer."""
    number = random.randrange(DRIVES)
    drive = drives[number]
    if drive.rpm:
        drive = scaled(drive, media_mb_s=0.8, stroke_ms=1.25, settle_ms=1.25, overhead_us=1.25)
        return number, replace(drive, rpm=round(drive.rpm * 0.8))
    drive = scaled(drive, media_mb_s=0.8, read_us=1.25)
    return number, replace(drive, keys=drive.keys | {"overhead_us": 50, "bus_mb_s": 440})


def longer_waits(random: Random, drives: list[Drive]) -> tuple[int, Drive]:
    number = random.choice([number for number, drive in enumerate(drives[:-1]) if drive.rpm])
    return number, scaled(drives[number], age_ms=2)


def longer_freezes(random: Random, drives: list[Drive]) -> tuple[int, Drive]:
    return DRIVES - 1, scaled(drives[-1], stall_s=2)


def errors(random: Random, drives: list[Drive]) -> tuple[int, Drive]:
    number = random.randrange(DRIVES)
    faults: list[Keys] = [{"link_error_rate": 0.001}, {"error_above": random.randint(2, 24)},
                          {"bad_from": 0.5, "bad_to": 0.51}]
    return number, replace(drives[number], keys=drives[number].keys | random.choice(faults))


FAULTS: dict[str, Callable[[Random, list[Drive]], tuple[int, Drive]]] = {
    "20% slower": slower, "waits twice as long": longer_waits,
    "freezes twice as long": longer_freezes, "new errors": errors}


def sweep(drive: Drive, seed: int) -> dict[str, Any]:
    return measure(["sweep", drive.name, "--seed", str(seed)])


def run(folder: pathlib.Path, command: str, *sides: list[dict[str, Any]]) -> Any:
    paths = [folder / f"{number}.json" for number in range(len(sides))]
    for path, side in zip(paths, sides):
        path.write_text("".join(json.dumps(result) + "\n" for result in side))
    done = subprocess.run([PROGRAM, command, *paths, "--json"], capture_output=True, text=True)
    if done.returncode not in (0, 1, 5):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def objections(comparison: Any) -> dict[str, str]:
    """The first objection to each drive that failed, by its id."""
    return {drive["id"]: drive["changes"][0]["summary"] for drive in comparison["drives"]
            if drive["grade"] == "fail"}


def odd_drives(folder: pathlib.Path, results: list[dict[str, Any]]) -> dict[str, str]:
    return {odd["id"]: odd["summary"] for row in run(folder, "recommend", results)["models"]
            for odd in row["odd_drives"]}


def score_shelf(seed: int, pairs: int, noise: Noise, folder: pathlib.Path) -> Counter[str]:
    random = Random(f"shelf {seed}")
    drives = shelf(random, noise)
    needed = min(SWEEPS, math.ceil((1 + math.sqrt(1 + 8 * pairs)) / 2))
    sweeps = [[sweep(drive, seed + n) for drive in drives] for n in range(needed)]
    score: Counter[str] = Counter()

    def count(row: str, happened: Any, wanted: bool) -> None:
        score[row] += bool(happened)
        if bool(happened) != wanted:
            print(f"shelf {seed}: {row}: {happened or 'no'}", file=sys.stderr)

    for results in sweeps:
        odd = odd_drives(folder, results)
        odd.pop(results[-1]["device"]["id"], None)  # it does freeze, and its twins do not
        score["shelves"] += 1
        count("healthy drive named", odd, False)
    for number, (old, new) in enumerate(list(itertools.combinations(sweeps, 2))[:pairs]):
        score["pairs"] += 1
        unchanged = run(folder, "compare", old, new)
        count("unchanged, failed", objections(unchanged), False)
        count("unchanged, inconclusive", unchanged["grade"] == "inconclusive" and [
            (drive["changes"][0]["summary"], drive["not_compared"]) for drive in unchanged["drives"]
            if drive["grade"] != "pass"], False)
        for name, fault in FAULTS.items():
            at, drive = fault(random, drives)
            result = sweep(drive, seed + SWEEPS + number)
            changed = new[:at] + [result] + new[at + 1:]
            [grade] = [row["grade"] for row in run(folder, "compare", old, changed)["drives"]
                       if row["id"] == result["device"]["id"]]
            score[name] += grade == "fail"
            if grade != "fail":
                print(f"shelf {seed}: {name}: {grade}: {drive.name}", file=sys.stderr)
            score["fault, inconclusive"] += grade == "inconclusive"
            if fault is slower:
                score["slower drive named"] += result["device"]["id"] in odd_drives(folder, changed)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--drift", type=float, default=0.1, help="the most that a drive drifts")
    parser.add_argument("--jitter", type=float, default=200,
                        help="the most that a disk's host is late on average, in microseconds")
    options = parser.parse_args()
    score: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(options.first_seed, 100):
            if score["pairs"] >= options.pairs:
                break
            score.update(score_shelf(seed, options.pairs - score["pairs"],
                                     Noise(options.drift, options.jitter), pathlib.Path(folder)))
    for row in ["unchanged, failed", "unchanged, inconclusive", *FAULTS, "fault, inconclusive",
                "slower drive named"]:
        print(f"{row:24} {score[row]:4} of {score['pairs']} pairs")
    row = "healthy drive named"
    print(f"{row:24} {score[row]:4} of {score['shelves']} shelves")
    if (score["unchanged, failed"] > MOST_FALSE * score["pairs"] or score[row]
            or min(score[name] for name in FAULTS) < LEAST_CAUGHT * score["pairs"]):
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
