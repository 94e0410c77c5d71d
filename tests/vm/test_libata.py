"""A short form of long_libata_*.py: errors and hangs under the real libata."""
import hangs
import hunts
from harness import BRISK, Case, Drive, Step, steps

HUNTED = ["media", "link", "aborts", "ncq_off"]
HUNG = [hangs.Run("direct", killed, drops_ncq=True, depth=4) for killed in (False, True)]
DIRECT = "tagdepth run /dev/sg2 --via direct --json"


class Hunts(Case):
    disks = hunts.drives(HUNTED, **BRISK)

    @steps(hunts.hunt_all(HUNTED, hunts.SCSI, "--probe queued-errors --depths 8,16 --time 30"))
    def test_by_scsi_commands(self, done):
        hunts.check_all(self, HUNTED, hunts.SCSI, done)


class BlockLayer(Case):
    disks = [*hangs.drives(HUNG), Drive("libata", gigabytes=1, **BRISK)]

    @steps(hangs.hang_all(HUNG))
    def test_what_a_hang_leaves(self, done):
        hangs.check_all(self, HUNG, done)

    @steps(Step(f"{DIRECT} --workload read --range 0:4MiB --time 1", status=1, drive=2,
                bad_block=4096, bad_ms=1200))
    def test_a_slow_bad_sector_is_no_time_out(self, done):
        self.assertEqual(done.result["recommendation"]["alerts"], ["bad-media"])
        self.assertGreater(done.result["points"][0]["errors"], 0)

    @steps(Step(f"{DIRECT} --workload randwrite --fua --range 0:16MiB --time 0.5 "
                "--destroy-data SN0001", drive=2))
    def test_writes_with_imitated_fua_are_counted(self, done):
        self.assertGreaterEqual(done.record["opcodes"]["e7"], done.record["writes"])
        self.assertEqual(done.result["points"][0]["drive_command_size"], 4096)
