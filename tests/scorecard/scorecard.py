#!/usr/bin/python3
"""Hunts seeded random simulated drives, and counts what each probe found, missed and made up.

Each mistake is listed on standard error, with the command that repeats it. The exit status is 1 if
a target is missed.
"""
from __future__ import annotations

import argparse
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from drives import (EMPTY_CLAIMS, FAULTS, KINDS, PROBES, SERIAL, Drive, faulty_drive,
                    healthy_drive)
from program import measure_and_print

LEAST_FOUND, LEAST_FOUND_OF_A_KIND, LEAST_EXACT = 0.99, 0.95, 0.9
LEAST_WITH_VERDICT = 0.97
MOST_LINES, SCREEN_WIDTH = 30, 100
EDGES = ("read-collapse", "write-collapse", "depth-ceiling")
COLUMNS = ("Faults", "Found", "Missed", "Exact depth", "Cured", "Not cured", "Healthy accused",
           "Blamed for another")


def words_for(drive: Drive) -> list[str]:
    words = ["hunt", drive.name, f"--seed={drive.seed}"]
    if "ncq_errors" in drive.keys:  # or else the hunt avoids losing NCQ
        words.append("--commands=scsi")
    if drive.writes:
        words.append(f"--destroy-data={SERIAL}")
    if drive.shingles_probed:
        words.append("--probe=" + ",".join(PROBES))
    return words


class Card:
    def __init__(self) -> None:
        self.rows: dict[str, Counter[str]] = {name: Counter() for name in (*FAULTS, "patterns")}
        self.kinds: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
        self.seconds: dict[bool, list[float]] = {False: [], True: []}
        self.actions: dict[str, Counter[str]] = {"healthy": Counter(), "faulty": Counter()}
        self.longest_text = 0

    def enter_text(self, drive: Drive, result: dict[str, Any], text: str) -> list[str]:
        """The name of a simulated drive can fill lines, so a real one's takes its place."""
        advice = result["recommendation"]
        self.actions["faulty" if drive.fault else "healthy"][advice["action"]] += 1
        named = re.sub(r"\s+sim:[^\s:]*(\s+(?=\(sd))?", " /dev/sg12 ", text)
        lines = sum(max(1, -(-len(line) // SCREEN_WIDTH)) for line in named.splitlines())
        self.longest_text = max(self.longest_text, lines)
        return [f"{lines} lines:\n{named}"] * (lines > MOST_LINES)

    def enter(self, drive: Drive, result: dict[str, Any]) -> list[str]:
        """Returns the mistakes of this hunt."""
        findings = {finding["probe"]: finding for finding in result["findings"]}
        others = [probe for probe, finding in findings.items()
                  if finding["verdict"] == "found" and probe != drive.probe]
        for probe in others:
            self.rows[probe]["Blamed for another" if drive.fault else "Healthy accused"] += 1
        if not drive.shingles_probed:
            self.seconds[drive.writes].append(result["seconds"])
        mistakes = [f"false {probe}: {findings[probe]['summary']}" for probe in others]
        if drive.fault:
            return self.enter_fault(drive, result, findings[drive.probe]) + mistakes
        if drive.probe:
            mistakes += self.enter_feature(drive, findings[drive.probe])
        return self.enter_healthy(drive, result["recommendation"], bool(others)) + mistakes

    def enter_feature(self, drive: Drive, finding: dict[str, Any]) -> list[str]:
        works = finding["cause"] in drive.causes
        self.kinds[drive.kind].update(Claims=1, Clear=works,
                                      Denied=finding["verdict"] == "observed")
        return [f"healthy {drive.kind} ({finding['cause']}): {finding['summary']}"] * (not works)

    def enter_healthy(self, drive: Drive, advice: dict[str, Any], found: bool) -> list[str]:
        # A drive that the noise freezes is rightly said to freeze.
        blamed = bool(advice["remedies"] or set(advice["alerts"]) - {"freezes"})
        has_stalls = "stall_every_s" in drive.keys
        blamed |= advice["action"] != "keep" and not has_stalls and advice["depth"] is not None
        has_verdict = advice["verdict"] != "inconclusive"
        self.kinds[drive.kind].update(Drives=1, Accused=found or blamed, Verdict=has_verdict)
        if has_verdict and not blamed:
            return []
        return [f"healthy {drive.kind} ({advice['cause']}): {advice['reason']}"]

    def enter_fault(self, drive: Drive, result: dict[str, Any],
                    finding: dict[str, Any]) -> list[str]:
        row = self.rows[drive.fault]
        found = finding["cause"] in drive.causes if drive.causes else finding["verdict"] == "found"
        if FAULTS[drive.fault] in EMPTY_CLAIMS:
            advice = result["recommendation"]
            found &= not advice["remedies"] and advice["action"] != "return"
        if finding["verdict"] == "inconclusive":
            found &= bool(result["recommendation"]["remedies"])
        row.update(["Faults", "Found" if found else "Missed"])
        if not found:
            return [f"missed {drive.fault} ({finding['cause']}): {finding['summary']}"]
        mistakes = self.enter_remedy(row, result["recommendation"])
        if drive.depth is None:
            return mistakes
        row["Exact depth"] += finding["depth"] == drive.depth
        return mistakes + [f"{drive.fault} at {finding['depth']}, not {drive.depth}: "
                           + finding["summary"]] * (finding["depth"] != drive.depth)

    def enter_remedy(self, row: Counter[str], advice: dict[str, Any]) -> list[str]:
        """Counts what the test through the simulated block layer made of the remedy."""
        refuted = any(test["outcome"] == "fails" for test in advice.get("tests", []))
        row["Cured"] += any(remedy["tested"] for remedy in advice["remedies"])
        row["Not cured"] += refuted
        return [f"not cured: {advice['reason']}"] * refuted

    def shortfalls(self) -> list[str]:
        rows, total = self.rows.items(), sum(self.rows.values(), Counter[str]())
        healthy = sum(self.kinds.values(), Counter[str]())
        undecided = healthy["Verdict"] < LEAST_WITH_VERDICT * healthy["Drives"]
        too_few = total["Found"] < LEAST_FOUND * total["Faults"]
        return ([f"under {LEAST_FOUND:.0%} found"] * too_few
                + [f"{probe}: under {LEAST_FOUND_OF_A_KIND:.0%} found" for probe, row in rows
                   if row["Found"] < LEAST_FOUND_OF_A_KIND * row["Faults"]]
                + [f"{probe}: under {LEAST_EXACT:.0%} exact" for probe, row in rows
                   if probe in EDGES and row["Exact depth"] < LEAST_EXACT * row["Found"]]
                + [f"a hunt printed over {MOST_LINES} lines"] * (self.longest_text > MOST_LINES)
                + ["a feature that works was said not to"] * bool(healthy["Denied"])
                + ["a healthy drive was accused"] * bool(healthy["Accused"])
                + [f"under {LEAST_WITH_VERDICT:.0%} of healthy drives got a verdict"] * undecided)

    def show(self) -> None:
        print("| Fault              | " + " | ".join(COLUMNS) + " |")
        print("| ------------------ | " + " | ".join("-" * (len(c) - 1) + ":" for c in COLUMNS),
              "|")
        for probe, row in self.rows.items():
            cells = ("" if name == "Exact depth" and name not in row else str(row[name])
                     for name in COLUMNS)
            print(f"| {f'`{probe}`':18} |",
                  " | ".join(cell.rjust(len(name)) for cell, name in zip(cells, COLUMNS)), "|")
        print("\n| Healthy drive    | Drives | Accused | Verdict |")
        print("| ---------------- | -----: | ------: | ------: |")
        for kind, row in self.kinds.items():
            print(f"| {f'`{kind}`':16} | {row['Drives']:6} | {row['Accused']:7} |",
                  f"{row['Verdict']:7} |")
        healthy = sum(self.kinds.values(), Counter[str]())
        print(f"\n{healthy['Accused']} of {healthy['Drives']} healthy drives got a finding, and "
              f"{healthy['Verdict']} a verdict.")
        print(f"Of {healthy['Claims']} with a working feature, {healthy['Clear']} were clear of "
              f"it, and {healthy['Denied']} were said to lack it.")
        for which, actions in self.actions.items():
            print(f"Actions for the {which} drives:",
                  ", ".join(f"{count} {action}" for action, count in actions.most_common()) + ".")
        print(f"The longest output had {self.longest_text} lines.")
        for writes, seconds in self.seconds.items():
            if seconds:
                print(f"A hunt {'with' if writes else 'without'} writes took a median of "
                      f"{sorted(seconds)[len(seconds) // 2]:.0f} s of drive time, and at most "
                      f"{max(seconds):.0f} s.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--faulty", type=int, default=1020, help="how many faulty drives")
    parser.add_argument("--healthy", type=int, default=1000, help="how many healthy drives")
    parser.add_argument("--only", choices=FAULTS, action="append", help="leave out other faults")
    parser.add_argument("--kind", choices=KINDS, action="append",
                        help="leave out other healthy drives")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    faulty = (faulty_drive(options.first_seed + i) for i in range(options.faulty))
    drives = [drive for drive in faulty if drive.fault in (options.only or FAULTS)]
    healthy = (healthy_drive(options.first_seed + i) for i in range(options.healthy))
    drives += [drive for drive in healthy if drive.kind in (options.kind or KINDS)]
    card = Card()
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = pool.map(measure_and_print, map(words_for, drives))
        for drive, (result, text) in zip(drives, runs):
            if mistakes := card.enter(drive, result) + card.enter_text(drive, result, text):
                print(*mistakes, "    tagdepth " + " ".join(words_for(drive)), sep="\n",
                      file=sys.stderr, flush=True)
    card.show()
    for shortfall in card.shortfalls():
        print("Target missed:", shortfall)
    return 1 if card.shortfalls() else 0


if __name__ == "__main__":
    sys.exit(main())
