"""Hunts several libata drives at once, each with its own fault, and checks every answer."""
import dataclasses

from documents import finding_of, found
from harness import KERNEL, Drive, Step

SCSI, ATA, BLOCK = "", "--commands ata", "--via direct"
# Linux 6.1 reads the sense data of queued commands only from zoned drives.
READS_SENSE = KERNEL != "linux-image-amd64"


@dataclasses.dataclass
class Fault:
    """`diagnosis` is the first cause that diagnose should name, and `depth` the hunt's cap."""

    spec: dict
    cause: str
    diagnosis: str | None
    status: int = 1
    depth: int | None = None


FAULTS = {
    "healthy": Fault({}, "gain", None, status=0),
    "media": Fault(dict(bad_from=0.5, bad_to=0.505, bad_ms=1500), "bad-media", "media"),
    "link": Fault(dict(crc_one_in=400), "bad-link", "link"),
    "aborts": Fault(dict(error_depth=8), "errors-when-queued", "queuing", depth=8),
    "aborts_with_sense": Fault(dict(error_depth=8, autosense=1), "errors-when-queued", "queuing",
                               depth=8),
    "hang": Fault(dict(hang_depth=8, hang_all=1), "time-out", "queuing", status=4, depth=8),
    "ncq_off": Fault(dict(error_depth=8, one_in=20), "ncq-dropped", "queuing", status=4, depth=8),
}

# libata does not count the aborts of ATA PASS-THROUGH, so another program has to provoke it.
# The hunt is held still meanwhile, so that the errors are not its own.
PROVOKE = """await_load $node 100; kill -STOP $!
             await "sgp_dd if=/dev/sg$node of=/dev/null bs=512 bpt=1 count=256 thr=16 coe=1 \\
                        &>/dev/null; dmesg | grep -q 'ata$((node + 1)).00: NCQ disabled'"
             kill -CONT $!"""


def drives(names, **spec):
    return [Drive("libata", serial=name, **spec, **FAULTS[name].spec) for name in names]


def hunt_all(names, path, words):
    """Prints three documents for each drive: its result, and the diagnoses of it and of the log."""
    script = ["for node in $(seq 0 %d); do replug $node; done" % (len(names) - 1),
              # Pass-through has a time-out of its own, which takes a minute.
              "for file in /sys/block/sd*/device/timeout; do echo 4 >$file; done"]
    for node, name in enumerate(names):
        # Without being told to keep to SCSI commands, a hunt avoids losing NCQ.
        options = path or "--commands scsi" * (name == "ncq_off")
        script.append(f"""(set +m; node={node}
                           tagdepth hunt /dev/sg$node {options} {words} --json >/run/hunt$node &
                           {PROVOKE if (name, path) == ("ncq_off", ATA) else ""}
                           wait $!; echo {name}=$?) &""")
    script.append("wait")
    # In one log, the same fault on several ports would rightly be laid to their adapter.
    for node in range(len(names)):
        script.append(f"""cat /run/hunt{node}; tagdepth diagnose /dev/sg{node} --json
                          dmesg | awk '/^\\[/ {{ own = / (ata{node + 1}[.:]|sd {node}:)/ }} own' |
                              tagdepth diagnose --log - --json""")
    return Step("\n".join(script) + "; :")


def expected(name, path):
    fault = FAULTS[name]
    # The block layer cannot avoid libata's count of aborts, and only sense data keeps one out.
    if path == BLOCK and (name == "aborts" or (name == "aborts_with_sense" and not READS_SENSE)):
        return FAULTS["ncq_off"]
    return dataclasses.replace(fault, depth=None) if (name, path) == ("ncq_off", ATA) else fault


def first_cause(diagnosis, node):
    causes = [cause["cause"] for disk in diagnosis["disks"] for cause in disk["causes"]
              if disk["name"] == f"ata{node + 1}.00"]
    return causes[0] if causes else None


def check_all(case, names, path, done):
    for node, name in enumerate(names):
        fault = expected(name, path)
        result, live, logged = done.results[3 * node : 3 * node + 3]
        advice = result["recommendation"]
        with case.subTest(name, errors=finding_of(result, "queued-errors")["summary"],
                          notes=result["notes"], ended=result.get("ended")):
            case.assertEqual((advice["cause"], int(done.said[name])), (fault.cause, fault.status))
            case.assertLessEqual(set(advice["alerts"]), {fault.cause})
            case.assertLessEqual({f["cause"] for f in found(result).values()}, {fault.cause})
            # A fault that ends the hunt may leave too few commands to call any depth clean.
            if fault.depth:
                case.assertIn(finding_of(result, "queued-errors")["depth"],
                              range(1 if fault.status == 4 else fault.depth, fault.depth + 1))
            if fault.cause == "ncq-dropped" and not fault.depth:
                case.assertEqual(advice["remedies"], [])
                case.assertFalse(any(point["errors"] for point in result["points"]))
            case.assertEqual([first_cause(live, node), first_cause(logged, node)],
                             [fault.diagnosis] * 2)
            case.assertEqual(bool(result.get("kernel_events")), bool(fault.diagnosis))
            case.assertEqual(f"ata{node + 1}.00: NCQ disabled" in done.log,
                             fault.cause == "ncq-dropped")
