"""Hangs, bad sectors and FUA through the block layer, under the real libata."""
import hangs
from harness import BRISK, Case, Drive, Step, steps

HUNG = [hangs.Run("direct", killed, drops_ncq=True, depth=4) for killed in (False, True)]
DIRECT = "tagdepth run /dev/sg2 --via direct --json"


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
