#!/usr/bin/python3
"""A mechanical disk with chosen firmware faults, served over iSCSI on the loopback address.

It gives `guest` a drive whose truth is known: it seeks, rotates, reorders and caches in real time,
and it records what really reached it.

    drive.py [NAME=VALUE]... -- COMMAND...

runs COMMAND with the first {} replaced by the drive's address, then prints the record as JSON on
standard error. The names are those in spindle/spec.py.

    drive.py write_cliff=2 -- guest -d raw:{} 'sg_inq /dev/sg0'
    drive.py serial=A -- drive.py serial=B -- guest -d raw:{} -d raw:{} 'sg_inq /dev/sg1'
"""
import json
import subprocess
import sys
from dataclasses import fields

from spindle.iscsi import serve
from spindle.mechanism import Drive
from spindle.spec import Spec


def parse_spec(words: list[str]) -> Spec:
    readers = {field.name: type(field.default) for field in fields(Spec)}
    values = {}
    for word in words:
        name, _, value = word.partition("=")
        if name not in readers:
            sys.exit(f"drive.py: '{name}' is not one of: {', '.join(readers)}")
        values[name] = int(value, 0) if readers[name] is int else readers[name](value)
    return Spec(**values)


def main() -> int:
    if "--" not in sys.argv:
        sys.exit(__doc__)
    split = sys.argv.index("--")
    drive = Drive(parse_spec(sys.argv[1:split]))
    command = "\0".join(sys.argv[split + 1 :]).replace("{}", serve(drive), 1).split("\0")
    status = subprocess.call(["setpriv", "--pdeathsig", "TERM", *command])  # ends when we do
    print(json.dumps(drive.report()), file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
