"""Under libata: the baseline's setting comes back, and a disk in use is left alone."""
from harness import BRISK, Case, Drive, Step, point_of, steps

SWEEP = "tagdepth sweep /dev/sg0 --workload randread --json"
TRACING = "/sys/kernel/tracing"
MOUNT = "mkfs.ext2 -qF /dev/sda 16M && mount /dev/sda /mnt"


def signalled_in_the_baseline(signal, status):
    """The program is held still while the setting is checked, so it cannot move on meanwhile."""
    return Step(f"""{SWEEP} --depths 1,2 & set +m; depth=$(sysfs 0)/queue_depth
                    await "(( \\$(<$depth) == 1 )) && kill -STOP $! &&
                           {{ (( \\$(<$depth) == 1 )) || ! kill -CONT $!; }}"
                    say_depth during 0; kill -{signal} $!; kill -CONT $!
                    wait $!; status=$?; await_release 0; say_depth after 0; exit $status""",
                status)


def traced(script):
    """Lists the opcodes that the kernel dispatched, and the ATA commands that libata issued."""
    return f"""cd {TRACING}; : >trace; echo 1 >tracing_on
               {script}
               status=$?; echo 0 >tracing_on
               echo scsi=$(grep -oP 'raw=\\K..' trace | sort -u)
               echo ata=$(grep -oP 'cmd=ATA_CMD_\\K\\w+' trace | sort -u); exit $status"""


class Sata(Case):
    disks = [Drive("sata", "serial=A1", gigabytes=1, **BRISK)]
    # Queued SCSI reads and writes are left out, because there are too many to format.
    prepare = f"""mount -t tracefs none {TRACING}; cd {TRACING}; echo 0 >tracing_on
                  echo 'opcode!=0x28 && opcode!=0x2a' >events/scsi/scsi_dispatch_cmd_start/filter
                  echo 'cmd!=0x60 && cmd!=0x61' >events/libata/ata_qc_issue/filter
                  echo scsi_dispatch_cmd_start ata_qc_issue >set_event"""

    @steps(traced(f"{SWEEP} --depths 1,32 --time 4; say_depth after 0"))
    def test_baseline_ends_normally(self, done):
        self.assertGreater(point_of(done.result, "randread", 1, queuing=False)["iops"], 0)
        self.assertGreater(point_of(done.result, "randread", 1)["iops"], 0)
        self.assertEqual(done.said["after"], "32")
        self.assertIn("85", done.said["scsi"].split())
        self.assertIn("READ", done.said["ata"].split())

    @steps(signalled_in_the_baseline("INT", 130), signalled_in_the_baseline("TERM", 143),
           signalled_in_the_baseline("KILL", 137))
    def test_baseline_ends_by_signal(self, interrupted, terminated, killed):
        for done in (interrupted, terminated, killed):
            self.assertEqual((done.said["during"], done.said["after"]), ("1", "32"))
        self.assertFalse(interrupted.result["complete"] or terminated.result["complete"])

    @steps("""echo 1 >$(sysfs 0)/queue_depth
              for raise in '' --raise-depth; do
                  tagdepth run /dev/sg0 --commands ata --depth 8 --time 0.3 --json $raise || exit
              done
              say_depth after 0; echo 32 >$(sysfs 0)/queue_depth""")
    def test_lowered_depth_is_raised_only_on_request(self, done):
        self.assertEqual([(p["depth"], p["queuing"], p["errors"])
                          for result in done.results for p in result["points"]],
                         [(1, False, 0), (8, True, 0)])
        self.assertEqual(done.said["after"], "1")

    @steps(MOUNT,
           traced(f"""while sleep 2; do date >/mnt/log; sync /mnt/log; done &
                      tagdepth info /dev/sg0 --json && {SWEEP} --time 6; kill $!"""),
           Step("tagdepth run /dev/sg0 --commands ata", status=3),
           Step("""while :; do dd if=/dev/zero of=/mnt/busy bs=4k count=2000 oflag=direct; done \\
                       2>/dev/null &
                   await_load 0; SECONDS=0
                   tagdepth sweep /dev/sg0 --workload randread --depths 1,2 --time 10; status=$?
                   echo seconds=$SECONDS; kill -- -$!; exit $status""", status=4),
           "await umount /mnt")
    def test_disk_in_use(self, _, quiet, ata, busy, __):
        info, sweep = quiet.results
        self.assertEqual((info["users"], info["device"]["ncq_depth"]), ("mounted on /mnt", 32))
        self.assertTrue(sweep["complete"] and all(point["queuing"] for point in sweep["points"]))
        self.assertGreater(quiet.record["writes"], 0)
        self.assertIn("12", quiet.said["scsi"].split())
        self.assertFalse({"15", "55"} & set(quiet.said["scsi"].split()))
        self.assertLessEqual(set(quiet.said["ata"].split()),
                             {"FLUSH", "FLUSH_EXT", "CHK_POWER", "SMART"})
        self.assertIsNotNone(info["health"]["overall"])
        self.assertIsNotNone(sweep["health_before"]["overall"])
        self.assertIn("mounted on /mnt", ata.stderr)
        self.assertRegex(busy.stderr, "spoiled every trial.*mounted on /mnt")
        self.assertLessEqual(int(busy.said["seconds"]), 15)

    @steps(Step("tagdepth run /dev/sg0 --depth 4 --time 5", status=4, bad_from=0.5, bad_to=0.52),
           f"{SWEEP} --time 2 --raise-depth; tagdepth info /dev/sg0 --json; say_depth after 0")
    def test_ncq_that_libata_dropped_stays_off(self, failing, later):
        self.assertIn("NCQ disabled due to excessive errors", failing.log)
        self.assertIn("libata turned NCQ off", failing.stderr)
        sweep, info = later.results
        self.assertEqual([(p["depth"], p["queuing"]) for p in sweep["points"]], [(1, False)])
        self.assertEqual((info["path"]["ncq"], later.said["after"]), (False, "32"))

    @steps(Step("""echo 1 >$(sysfs 0)/queue_depth; echo 2 >$(sysfs 0)/queue_depth
                   tagdepth run /dev/sg0 --depth 4 --raise-depth --time 5
                   tagdepth info /dev/sg0 --json; say_depth after 0""", bad_from=0.5, bad_to=0.52))
    def test_restoring_a_raised_depth_does_not_revive_ncq(self, done):
        self.assertIn("queue_depth is left at 1, not 2", done.stderr)
        self.assertEqual((done.result["path"]["ncq"], done.said["after"]), (False, "1"))
