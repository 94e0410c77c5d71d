"""Two ways to measure one drive give one answer. These run in real time."""
from harness import Case, Drive, Step, point_of, steps

DEPTHS, ODD = (1, 8, 16), (1, 2, 17, 32, 100)
SECONDS = 25
FIO = (f"fio --name=peer --filename=/dev/sg0 --ioengine=sg --direct=0 --rw=randread --bs=4k "
       f"--norandommap --time_based --ramp_time=1 --runtime={SECONDS} --minimal")


class Agreement(Case):
    disks = [Drive(), Drive("sata", "rotation_rate=7200", serial="SN0002")]

    @steps(*(f"tagdepth run /dev/sg0 --depth {depth} --time {2 + depth // 5}" for depth in ODD))
    def test_with_the_drive(self, *runs):
        print([f"{self.check_depth(done, depth):.3f}" for depth, done in zip(ODD, runs)], end=" ")

    @steps(*(f"""tagdepth run /dev/sg0 --depth {depth} --time {SECONDS} --json &&
                 echo fio=$({FIO} --iodepth={depth} | cut -d';' -f7)""" for depth in DEPTHS))
    def test_with_fio(self, *runs):
        for depth, done in zip(DEPTHS, runs):
            ours, theirs = done.result["points"][0]["iops"], int(done.said["fio"]) / 4
            print(f"\ndepth {depth}: {ours:.1f} IOPS, and {theirs:.1f} by fio", end=" ")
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
