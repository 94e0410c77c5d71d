"""Results that have a real disk's names and path, and made-up measurements."""
import json
import shlex


def backlog(via, depth, wait_ms, **settings):
    """A made-up test of a remedy, in which a reader beside a stream waits this long."""
    waits = {key: 1000 * wait_ms for key in ("mean", "p50", "p99", "max")}
    stream = {"share": 0.5, "iops": 50, "bytes_per_second": 1e6, "latency_us": waits}
    trial = {"confirming": True, "commands": 100, "bytes": 1 << 20, "seconds": 1}
    return {"workload": "bystander", "size": 65536, "stream_count": 2, "via": via, "depth": depth,
            "queuing": True, "settings": settings, "iops": 100, "streams": [stream] * 2,
            "latency_us": waits, "trials": [dict(trial, round=n) for n in range(3)]}


STALLS = {"probes": [], "conditions": {"max_latency_us": 250000},
          "remedy_points": [backlog("buffered", 2, 900), backlog("direct", 32, 90),
                            backlog("buffered", 2, 90, read_ahead_kb=64)]}
TOO_LARGE = {"recommendation": {"verdict": "helps", "depth": 32},
             "findings": [{"probe": "size-fault", "verdict": "found", "fix": "size",
                           "size": 65536}]}


def save(disk, keys):
    """Saves the only result: one with the disk's real names and path, and made-up findings."""
    head = json.dumps({"format": 1, "complete": True, "points": [], **keys})[:-1] + ","
    return f"""{{ echo {shlex.quote(head)}
                  tagdepth list --json | grep '"block":"{disk}"' | cut -c2-; }} >results/disk.json
            """
