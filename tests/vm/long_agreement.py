"""Two ways to measure one drive give one answer. These run in real time."""
import json

from harness import Case, Drive, Step, point_of, steps

DEPTHS, ODD = (1, 8, 16), (1, 2, 17, 32, 100)
SECONDS = 25
FIO = (f"fio --name=peer --filename=/dev/sg0 --ioengine=sg --direct=0 --rw=randread --bs=4k "
       f"--norandommap --time_based --ramp_time=1 --runtime={SECONDS} --output-format=json")


class Agreement(Case):
    disks = [Drive(), Drive("sata", "rotation_rate=7200", serial="SN0002")]

    @steps(*(f"tagdepth run /dev/sg0 --depth {depth} --time {2 + depth // 5}" for depth in ODD))
    def test_with_the_drive(self, *runs):
        print([f"{self.check_depth(done, depth):.3f}" for depth, done in zip(ODD, runs)], end=" ")

    @steps(*(script for depth in DEPTHS for script in (
        f"tagdepth run /dev/sg0 --depth {depth} --time {SECONDS} --json",
        f"{FIO} --iodepth={depth}")))
    def test_with_fio(self, *runs):
        for depth, own, peer in zip(DEPTHS, runs[::2], runs[1::2]):
            # fio warns that it caps this engine at depth 1, but does not.
            self.assertEqual(max(peer.record["arrivals_by_depth"]), depth)
            [job] = json.loads(peer.stdout[peer.stdout.index("{"):])["jobs"]
            ours, theirs = own.result["points"][0]["iops"], job["read"]["iops"]
            print(f"\ndepth {depth}: {ours:.1f} IOPS, and {theirs:.1f} by fio", end=" ")
            with self.subTest(depth=depth):
                self.assertAlmostEqual(ours / theirs, 1, delta=0.05)

    @steps(*(Step(f"tagdepth sweep /dev/sg1 --workload randread --depths 1,4,32 --json "
                  f"--commands {commands}", drive=1) for commands in ("scsi", "ata")))
    def test_scsi_with_ata_commands(self, scsi, ata):
        for depth, queuing in ((1, False), (1, True), (4, True), (32, True)):
            pair = [point_of(done.result, "randread", depth, queuing) for done in (scsi, ata)]
            intervals = [(point["iops_low"], point["iops_high"]) for point in pair]
            print(f"\ndepth {depth}, queuing {queuing}: {intervals}", end=" ")
            self.assertLessEqual(max(low for low, _ in intervals),
                                 min(high for _, high in intervals))
        for done in (scsi, ata):
            self.assertEqual(max(done.record["arrivals_by_depth"]), 32)
