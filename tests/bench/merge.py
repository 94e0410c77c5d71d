#!/usr/bin/python3
"""Times the commands that read results on folders of them, beside Python's bare JSON parser.

    tests/bench/merge.py [--models N] [--all-formats] [COUNT]...

The results are default sweeps and hunts of simulated drives, a quarter of them faulty, each copied
under many drive ids. The exit status is 1 if a command on 1,000 results or more takes over five
times its files' size in memory.
"""
import argparse
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from typing import Any

PROGRAM = os.environ.get("TAGDEPTH", str(pathlib.Path(__file__).resolve().parents[2] / "tagdepth"))
RUNS = ["sweep sim:hdd", "sweep sim:sata", "sweep sim:ssd", "sweep sim:hdd,window=4",
        "sweep sim:hdd --destroy-data SIM0001", "hunt sim:sata", "sweep sim:hdd,read_cliff=5",
        "sweep sim:dcas --destroy-data SIM0001"]
FORMATS = {"report": "text csv html", "recommend": "text json udev freebsd linux csv html",
           "compare": "text json csv html"}
# The most results that a command takes, where it has a limit.
LIMITS = {"report text": 64, "report html": 64, "recommend html": 1000, "compare": 1000}
MOST_MEMORY = 5


def measure(run: str, seed: int) -> Any:
    done = subprocess.run([PROGRAM, *run.split(), f"--seed={seed}", "--json"], capture_output=True)
    return json.loads(done.stdout)


def fill(folder: pathlib.Path, results: list[Any], count: int, models: int) -> None:
    folder.mkdir()
    for number in range(count):
        result = results[number % len(results)]
        name = f"MODEL-{number // len(results) % models}"
        result["device"].update(id=f"{number:012x}", model=name, inquiry_model=name)
        (folder / f"{number}.json").write_text(json.dumps(result, separators=(",", ":")))


def parse_only(files: list[pathlib.Path]) -> float:
    start = time.process_time()
    for path in files:
        json.loads(path.read_bytes())
    return time.process_time() - start


def show_row(command: str, form: str, count: int, folders: list[pathlib.Path]) -> bool:
    """Returns whether the command kept within its memory."""
    files = [path for folder in folders for path in folder.iterdir()]
    # time(1), because a child's peak memory starts from that of the process that forked it.
    done = subprocess.run(["time", "-f", "%e %U %S %M", PROGRAM, command, f"--format={form}",
                           *folders], capture_output=True)
    assert done.returncode in (0, 1, 5), done.stderr
    if (command, form) == ("recommend", "json"):
        assert json.loads(done.stdout)["results"] == count
    seconds, user, system, kib = map(float, done.stderr.splitlines()[-1].split())
    size, peak = sum(path.stat().st_size for path in files) / 1e6, kib * 1024 / 1e6
    print(f"{command:9} {form:7} {count:7} {size:9.0f} {seconds:8.1f} {peak:8.1f}"
          f" {len(done.stdout) / 1e6:10.1f} {(user + system) / parse_only(files):23.1f}",
          flush=True)
    return count < 1000 or peak <= MOST_MEMORY * size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10000])
    parser.add_argument("--models", type=int, default=100, help="how many model names to use")
    parser.add_argument("--all-formats", action="store_true",
                        help="of report, recommend and compare, and not only recommend's JSON")
    options = parser.parse_args()
    formats = FORMATS if options.all_formats else {"recommend": "json"}
    sides = [[measure(run, seed) for run in RUNS] for seed in range(1, 2 + options.all_formats)]
    within = True
    print("command   format  results  files MB  seconds  peak MB  output MB"
          "  CPU against json.loads")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as name:
            folders = [pathlib.Path(name, str(side)) for side in range(len(sides))]
            for folder, results in zip(folders, sides):
                fill(folder, results, count, options.models)
            for command, forms in formats.items():
                for form in forms.split():
                    if count <= LIMITS.get(command, LIMITS.get(f"{command} {form}", count)):
                        within &= show_row(command, form, count,
                                           folders if command == "compare" else folders[:1])
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
