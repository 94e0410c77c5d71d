#!/usr/bin/python3
"""A mechanical disk with chosen firmware faults, served on the loopback address.

It gives `guest` a drive whose truth is known: it seeks, rotates, reorders and caches in real time,
and it records what really reached it. It speaks ATA on the bus `libata`, and SCSI on any other.

    drive.py [NAME=VALUE]... -- COMMAND...

runs COMMAND with the first BUS:{} replaced by BUS and the drive's address, then prints the record
as JSON on standard error. The names are those in spindle/spec.py.

    drive.py write_cliff=2 -- guest -d raw:{} 'sg_inq /dev/sg0'
    drive.py serial=A -- drive.py serial=B -- guest -d raw:{} -d libata:{} 'sg_inq /dev/sg1'

With `--serve BUS` in place of the command, it prints its address and runs until it is killed.
"""
import json
import re
import signal
import subprocess
import sys

from spindle.mechanism import Drive
from spindle.server import serve
from spindle.spec import parse_spec


def main() -> int:
    split = next((at for at, word in enumerate(sys.argv[:-1]) if word in ("--", "--serve")), None)
    if split is None:
        sys.exit(__doc__)
    try:
        drive = Drive(parse_spec(sys.argv[1:split]))
    except ValueError as error:
        sys.exit(f"drive.py: {error}")
    if sys.argv[split] == "--serve":
        print(serve(drive, sys.argv[split + 1]), flush=True)
        signal.pause()
    command = re.sub(r"(\w+):\{\}", lambda match: f"{match[1]}:{serve(drive, match[1])}",
                     "\0".join(sys.argv[split + 1 :]), count=1).split("\0")
    status = subprocess.call(["setpriv", "--pdeathsig", "TERM", *command])  # ends when we do
    print(json.dumps(drive.report()), file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
