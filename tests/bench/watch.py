"""Sets the cost of `watch` beside that of blktrace, in a guest that counts instructions.

Prints a table of docs/figures.md, and exits with 1 if `watch` adds more.
"""
import json
import sys

from bench import heading, row
from harness import Step, boot
from watches import SHELL

SCHEDULERS = "none", "mq-deadline"
# Each recorder empties its buffers several times in this long.
LOAD = "load sda 16 2 --ramp_time=500ms --output-format=json; cat /run/fio.sda >&2"
RECORDERS = {
    "alone": LOAD,
    "blktrace": f"""blktrace -d /dev/sda -D /run/blktrace >/dev/null &
                    await 'grep -qs . /sys/kernel/debug/block/sda/dropped'; sleep 1
                    {LOAD}; kill -TERM $!; wait; rm -r /run/blktrace""",
    "watch": f"start_watch; {LOAD}; stop_watch 2>/dev/null",
    "requests": f"start_watch --max-latency 1s; {LOAD}; stop_watch 2>/dev/null",
}


def instructions(done):
    [job] = json.loads(done.stderr[done.stderr.index("{"):])["jobs"]
    return 1e9 / job["read"]["iops"]


def main():
    script = {"prepare": """modprobe scsi_debug delay=0 fake_rw=1 dev_size_mb=512
                            mount -t debugfs none /sys/kernel/debug; uname -r"""}
    for scheduler in SCHEDULERS:
        for name, text in RECORDERS.items():
            script[scheduler, name] = f"echo {scheduler} >/sys/block/sda/queue/scheduler; {text}"
    done = boot([], {name: Step(SHELL + text, limit=100000) for name, text in script.items()},
                qemu="-icount shift=0,sleep=off")
    for step in done.values():
        if step.status:
            sys.exit(str(step))
    print("Emulated: instructions for each of fio's reads;", done["prepare"].stdout.strip())
    heading("Scheduler", "fio alone", "blktrace adds", "watch adds", "Of blktrace",
            "With requests traced")
    met = True
    for scheduler in SCHEDULERS:
        alone, peer, ours, most = (instructions(done[scheduler, name]) for name in RECORDERS)
        row(scheduler, alone, peer - alone, ours - alone, f"{(ours - alone) / (peer - alone):.2f}",
            most - alone)
        met &= ours <= peer and not done[scheduler, "watch"].result["lost_events"]
    return 0 if met else "watch costs more than blktrace, or lost events."


if __name__ == "__main__":
    sys.exit(main())
