"""What the tests of `tagdepth apply` share."""
import json
import shlex

from made_results import STALLS, backlog
from rules import START_UDEV

RULE = "/etc/udev/rules.d/99-tagdepth-apply.rules"
RECORD = "/var/lib/tagdepth-apply/record.json"
# The distribution's own rules would only cost time here.
BARE_UDEV = "\nmount -t tmpfs none /lib/udev/rules.d" + START_UDEV
# A plan of depth 2, bfq, commands of 128 KiB and a read-ahead of 64 KiB.
PLAN = dict(queue_depth=2, scheduler="bfq", max_sectors_kb=128)
EVERYTHING = dict(STALLS, remedy_points=[backlog("direct", 32, 90, **PLAN),
                                         backlog("buffered", 2, 90, read_ahead_kb=64, **PLAN)])

FUNCTIONS = r"""
    # The name of the disk with this serial number.
    disk() { grep -la "$1" /sys/block/sd*/device/vpd_pg80 | cut -d/ -f4; }
    values() {
        for serial; do
            local at=/sys/block/$(disk $serial)
            echo $(<$at/device/queue_depth) $(<$at/queue/max_sectors_kb) \
                 $(grep -o '\[.*]' $at/queue/scheduler) $(<$at/queue/read_ahead_kb)
        done | paste -sd,
    }
    unplug() { echo 1 >/sys/block/$(disk $1)/device/delete; }
    # Takes a SCSI address. Once sg has the disk, udev has been told of it.
    plug() {
        echo ${1#*:} | tr : ' ' >/sys/class/scsi_host/host${1%%:*}/scan
        await "[ -e /sys/class/scsi_device/$1/device/block/*/holders ]"; udevadm settle
    }
    address() { basename $(realpath /sys/block/$(disk $1)/device); }
    # Plugs the disks in again in the given order, in which they get their names.
    plug_again() {
        local addresses=$(for serial; do address $serial; done)
        for serial; do unplug $serial; done
        for each in $addresses; do plug $each; done
    }
    refused() { local status=0; "$@" || status=$?; echo status=$status; }
    files() { echo $(ls -A /etc/udev/rules.d /{var/lib,run}/tagdepth-apply 2>&- | grep -v :$); }
"""
PREPARE = (f"echo {shlex.quote(FUNCTIONS)} >functions; . ./functions\n"
           "mkdir -p /etc/udev/rules.d; mount -t tmpfs -o size=1m none /etc/udev/rules.d\n")


def depth(limit, scope="model"):
    return {"recommendation": {"verdict": "harms", "depth": limit, "change": True, "scope": scope}}


def result(name, serial, keys):
    """Saves NAME.json, which has the disk's real names and path, and made-up findings."""
    head = json.dumps({"format": 1, "complete": True, "points": [], **keys})[:-1] + ","
    return f"""{{ echo {shlex.quote(head)}
                  tagdepth list --json | grep '"block":"'$(disk {serial})'"' | cut -c2-
               }} >{name}.json
            """


def script(text):
    """A step that has those functions, and ends at the first failure."""
    return ". ./functions; set -e\n" + text


def depths(text):
    """The depths in what `values` printed."""
    return [int(each.split()[0]) for each in text.split(",")]
