#!/usr/bin/python3
"""Times `tagdepth recommend` on folders of distinct results, beside Python's bare JSON parser.

    tests/bench/merge.py [--models N] [COUNT]...

The results are default sweeps and hunts of simulated drives, a quarter of them faulty, each copied
under many drive ids.
"""
import argparse
import json
import os
import pathlib
import subprocess
import tempfile
import time
from typing import Any

PROGRAM = os.environ.get("TAGDEPTH", str(pathlib.Path(__file__).resolve().parents[2] / "tagdepth"))
RUNS = ["sweep sim:hdd", "sweep sim:sata", "sweep sim:ssd", "sweep sim:hdd,window=4",
        "sweep sim:hdd --destroy-data SIM0001", "hunt sim:sata", "sweep sim:hdd,read_cliff=5",
        "sweep sim:dcas --destroy-data SIM0001"]


def measure(run: str) -> Any:
    done = subprocess.run([PROGRAM, *run.split(), "--seed", "1", "--json"], capture_output=True)
    return json.loads(done.stdout)


def fill(folder: pathlib.Path, results: list[Any], count: int, models: int) -> None:
    for number in range(count):
        result = results[number % len(results)]
        name = f"MODEL-{number // len(results) % models}"
        result["device"].update(id=f"{number:012x}", model=name, inquiry_model=name)
        (folder / f"{number}.json").write_text(json.dumps(result, separators=(",", ":")))


def merge(folder: pathlib.Path, count: int) -> tuple[float, float, float]:
    """Returns the seconds, the CPU seconds and the peak memory in MB."""
    start = time.monotonic()
    # time(1), because a child's peak memory starts from that of the process that forked it.
    done = subprocess.run(["time", "-f", "%U %S %M", PROGRAM, "recommend", "--json", folder],
                          capture_output=True, check=True)
    seconds = time.monotonic() - start
    assert json.loads(done.stdout)["results"] == count
    user, system, kib = map(float, done.stderr.split())
    return seconds, user + system, kib * 1024 / 1e6


def parse_only(folder: pathlib.Path) -> float:
    start = time.process_time()
    for path in folder.iterdir():
        json.loads(path.read_bytes())
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10000])
    parser.add_argument("--models", type=int, default=100, help="how many model names to use")
    options = parser.parse_args()
    results = [measure(run) for run in RUNS]
    print("results  files MB  seconds  CPU seconds  peak MB  CPU against json.loads")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            fill(folder, results, count, options.models)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            seconds, cpu, peak = merge(folder, count)
            print(f"{count:7} {size:9.0f} {seconds:8.1f} {cpu:12.1f} {peak:8.1f}"
                  f" {cpu / parse_only(folder):23.1f}", flush=True)


if __name__ == "__main__":
    main()
