"""The depth reaches the drive. These run in real time."""
from harness import Case, Drive, Step, steps

SECONDS_AT = {1: 1, 2: 1, 17: 3, 32: 6, 100: 14}
# Leaves an emulated guest the time to replace each command before the next one finishes.
UNHURRIED = dict(settle_ms=4.0, media_mb_s=8.0)


class Depth(Case):
    disks = [Drive(), Drive("sata", "rotation_rate=7200", serial="SN0002")]

    @steps(*(Step(f"tagdepth run /dev/sg0 --depth {depth} --time {seconds} --json", **UNHURRIED)
             for depth, seconds in SECONDS_AT.items()))
    def test_depth_at_the_drive(self, *runs):
        for depth, done in zip(SECONDS_AT, runs):
            self.check_depth(done, depth)

    @steps(*(Step(f"tagdepth run /dev/sg1 --depth 32 --time 6 --commands {commands} --json",
                  drive=1, **UNHURRIED) for commands in ("scsi", "ata")))
    def test_ncq_depth_at_the_drive(self, *runs):
        for done in runs:
            self.check_depth(done, 32)

    @steps(Step("""tagdepth run /dev/sg0 --depth 32 --time 4 --json &
                   await "(( \\$(<$(sysfs 0)/queue_depth) < 128 ))" && echo lowered=yes
                   wait $!; say_depth after 0""", task_set=8))
    def test_hidden_retries(self, done):
        self.assertIn("task-set-full", done.result["points"][0]["flags"])
        self.assertEqual((done.said["lowered"], done.said["after"]), ("yes", "128"))
