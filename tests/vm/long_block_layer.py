"""Advice that holds through the block layer, as fio sees it. These run in real time."""
from documents import finding_of, remedies
from harness import Case, Drive, Step, steps
from peer import fio, reader_p99, speed
from rules import APPLY, START_UDEV

QUEUE = "/sys/block/sda/queue"
DEPTH = "/sys/block/sda/device/queue_depth"
AS_IN_THE_FIELD = f"echo 32 >{DEPTH}; echo 2048 >{QUEUE}/read_ahead_kb; mkdir results"
SETTINGS = f"""echo settings=$(cat {DEPTH} {QUEUE}/{{max_sectors_kb,read_ahead_kb,nr_requests}} \
                               {QUEUE}/iosched/*; grep -o '\\[.*\\]' {QUEUE}/scheduler)"""
LOADS = "copy", "stream", "random-reads"


def sweep(options, status=0, **faults):
    return Step(f"""tagdepth sweep /dev/sg0 {options} --output results/disk.json >&2
                    status=$?; cat results/disk.json; exit $status""", status, 900, **faults)


def run_commands(label):
    """Runs the commands that the report gives under this label, as a user would."""
    return f"""set -e; tagdepth report results/disk.json | sed -n 's/^ *{label}:* *//p' >commands
               cat commands >&2; . ./commands; {SETTINGS}"""


def tests_of(done):
    return {row["figure"]: row for row in done.result["recommendation"]["tests"]}


def stall_test(status):
    @steps(*(fio(load, 12) for load in LOADS), SETTINGS, sweep("--max-latency 250ms", status),
           SETTINGS, run_commands("now"), *(fio(load, 20) for load in LOADS), run_commands("undo"),
           "set -e" + START_UDEV + APPLY + SETTINGS)
    def test(self, *done):
        before, (found, swept, left, applied), after = done[:3], done[3:7], done[7:10]
        undone, by_udev = done[10:]
        print(f"\n{swept.seconds:.0f} s: {remedies(swept.result)}")
        rows = tests_of(swept)
        for load, old, new in zip(LOADS, before, after):
            stated, seen = rows[load]["ratio"]["value"], speed(new) / speed(old)
            print(f"{load}: {stated - 1:+.0%} stated, {seen - 1:+.0%} by fio")
            with self.subTest(price=load):
                self.assertAlmostEqual(stated, seen, delta=0.10)
        for load, old, new in zip(LOADS[:2], before, after):
            stated = rows["p99-beside-" + load]["after"]["value"] / 1e6
            print(f"p99 beside the {load}: {stated:.3f} s stated; "
                  f"fio {reader_p99(old):.3f} s before, {reader_p99(new):.3f} s after")
            with self.subTest(p99=load):
                self.assertGreater(reader_p99(old), 0.25)
                self.assertLessEqual(reader_p99(new), 0.25)
        self.assertLessEqual(swept.seconds, 300)
        self.assertTrue(all(r["tested"] for r in swept.result["recommendation"]["remedies"]))
        self.assertEqual([left.said, undone.said], [found.said] * 2)
        self.assertEqual(by_udev.said, applied.said)

    return test


class StallsOfDesktopDisk(Case):
    disks = [Drive()]
    prepare = AS_IN_THE_FIELD
    test_cure = stall_test(0)


class StallsOfSlowSataDisk(Case):
    disks = [Drive("sata", "rotation_rate=5400", rpm=5400, media_mb_s=16, settle_ms=1.5,
                   stroke_ms=22, age_ms=1200)]
    prepare = AS_IN_THE_FIELD
    test_cure = stall_test(0)


class StallsOfServerDisk(Case):
    disks = [Drive(rpm=15000, media_mb_s=20, settle_ms=0.5, stroke_ms=7, age_ms=800, window=16)]
    prepare = AS_IN_THE_FIELD
    test_cure = stall_test(0)


class WriteCliff(Case):
    disks = [Drive(write_cliff=2)]
    prepare = AS_IN_THE_FIELD

    @steps(sweep("--workload randread,write --destroy-data SN0001", 1), fio("write"),
           run_commands("now"), fio("write"))
    def test_the_remedy_wins_back_the_loss(self, swept, before, _, after):
        [remedy] = swept.result["recommendation"]["remedies"]
        self.assertEqual((remedy["value"], remedy["tested"]), (2, True))
        stated, seen = tests_of(swept)["speed"]["ratio"]["value"], speed(after) / speed(before)
        print(f"\n{swept.seconds:.0f} s: {stated:.2f} times stated; fio {speed(before) / 1e6:.1f} "
              f"to {speed(after) / 1e6:.1f} MB/s, {seen:.2f} times")
        self.assertGreater(speed(after), 0.9 * 24e6)
        self.assertGreater(min(stated, seen), 0.57 ** -0.5)


class OtherFaults(Case):
    disks = [Drive(cache_kib=512)]
    prepare = AS_IN_THE_FIELD
    HUNT = "tagdepth hunt /dev/sg0 --json --depths 1,2,4,8 --probe"

    def check_cure(self, done, setting, value):
        [remedy] = done.result["recommendation"]["remedies"]
        self.assertEqual((remedy["setting"], remedy["value"], remedy["tested"]),
                         (setting, value, True))
        return done.result["remedy_points"]

    @steps(Step("tagdepth sweep /dev/sg0 --json --workload read --depths 1,4,8", 1, error_depth=4,
                one_in=10))
    def test_errors_are_not_provoked_again(self, done):
        for point in self.check_cure(done, "queue_depth", 4):
            self.assertEqual((point["settings"], point["errors"]), ({"queue_depth": 4}, 0))

    @steps(Step("tagdepth sweep /dev/sg0 --json --workload write --depths 1,8 "
                "--destroy-data SN0001", 1, lose_write=1, one_in=5))
    def test_lost_writes(self, done):
        [point] = self.check_cure(done, "queue_depth", 1)
        self.assertGreater(point["checked"], 0)

    @steps(Step(f"{HUNT} size-fault", 1, size_limit_kib=128, one_in=1))
    def test_large_commands(self, done):
        [point] = self.check_cure(done, "max_sectors_kb", 128)
        self.assertLessEqual(point["drive_command_size"], 128 << 10)

    @steps(Step(f"{HUNT} early-ack --destroy-data SN0001", 1, ignore_fua=1))
    def test_early_completion(self, done):
        self.check_cure(done, "cache_type", "write through")
        self.assertEqual(done.record["wce"], 1)

    @steps("tagdepth sweep /dev/sg0 --suite lmdd --size 8k --depths 1,2; :")
    def test_lmdd_has_a_buffered_row(self, done):
        print("\n" + done.stdout)
        self.assertRegex(done.stdout, r"\nbuffered +\*?\d+ .*% +\*?\d+ ")


def beside_fio(workload, size, depth, seconds):
    return (f"tagdepth run /dev/sg0 --via direct --workload {workload} --depth {depth} "
            f"--time {seconds} --json",
            fio(f"--name=load --rw={workload} --bs={size} --direct=1 --norandommap "
                f"--ioengine=libaio --iodepth={depth}", seconds))


class Paths(Case):
    disks = [Drive()]
    prepare = AS_IN_THE_FIELD

    @steps(*beside_fio("randread", "4k", 1, 20), *beside_fio("randread", "4k", 16, 20),
           *beside_fio("read", "64k", 8, 5))
    def test_direct_agrees_with_fio(self, *runs):
        for own, peer in zip(runs[::2], runs[1::2]):
            [point] = own.result["points"]
            ratio = point["bytes_per_second"] / speed(peer)
            print(f"\n{point['workload']} at {point['depth']}: {ratio:.3f} of fio", end=" ")
            with self.subTest(depth=point["depth"]):
                self.assertAlmostEqual(ratio, 1, delta=0.05)
                self.assertAlmostEqual(point["drive_depth"] / point["depth"], 1, delta=0.2)

    @steps(sweep("--via sg,direct,buffered --workload read --depths 1,4,32", None, read_cliff=5))
    def test_a_cliff_is_in_the_drives_path(self, done):
        self.assertEqual(finding_of(done.result, "block-layer")["cause"], "loss-below-block-layer")

    @steps(f"echo 4 >{QUEUE}/max_sectors_kb; {SETTINGS}",
           sweep("--via sg,direct,buffered", 1, overhead_us=200), SETTINGS)
    def test_split_requests_are_in_the_block_layer(self, before, done, after):
        finding = finding_of(done.result, "block-layer")
        print(f"\n{done.seconds:.0f} s: {finding['summary']}")
        self.assertEqual((finding["verdict"], finding["layer"]), ("found", "block-layer"))
        self.assertIn("max_sectors_kb is 4", finding["summary"])
        self.assertNotEqual(done.result["recommendation"]["verdict"], "harms")
        self.assertEqual(after.said, before.said)


class HiddenFaults(Case):
    """libata resets the link after a time-out and sends the command again, which then succeeds."""

    disks = [Drive("sata", "rotation_rate=7200")]
    prepare = "echo 2 >/sys/block/sda/device/timeout"

    @steps(Step("""exec 3</dev/sda
                   tagdepth run /dev/sg0 --via direct --depth 8 --time 60 --json 3<&-; exit $?""",
                status=4, error_depth=4, one_in=20))
    def test_repeated_commands_stop_the_load_on_a_disk_in_use(self, done):
        self.assertEqual(done.result["failure"]["cause"], "failed-command")
        self.assertNotIn("NCQ disabled", done.log)
        self.assertLess(done.seconds, 30)

    @steps(Step("tagdepth run /dev/sg0 --via direct --time 60 --json", status=4, stall_at=30,
                stall_ms=4000))
    def test_a_time_out_ends_the_run(self, done):
        self.assertEqual(done.result["failure"]["cause"], "time-out")
        self.assertLess(done.seconds, 40)


class Restoring(Case):
    """The mounted disk is SATA, where a depth of 1 also turns NCQ off."""

    disks = [Drive("sata", "rotation_rate=7200")]
    prepare = AS_IN_THE_FIELD + f"""
        echo 100 >{QUEUE}/iosched/read_expire; echo 48 >{QUEUE}/nr_requests
        modprobe ext4; mkfs.ext4 -q -O ^has_journal -E nodiscard /dev/sda 64M
        mkdir /run/fs; mount -o ro /dev/sda /run/fs"""
    SHORT = "--workload randread --depths 1,2,32 --max-latency 250ms --allow-stalls"

    @steps(SETTINGS, sweep(SHORT))
    def test_a_disk_in_use_is_left_alone(self, before, done):
        self.assertNotIn("remedy_points", done.result)
        self.assertFalse(any(r["tested"] for r in done.result["recommendation"]["remedies"]))
        self.assertIn("--try-settings", done.stderr)

    @steps(SETTINGS, Step(f"""tagdepth sweep /dev/sg0 {SHORT} --try-settings &
        until grep -q '\\[bfq' {QUEUE}/scheduler && [ $(<{DEPTH}) != 32 ]; do
            kill -0 $! || exit; sleep 0.2
        done
        kill -KILL $!; wait $!; await_release 0; {SETTINGS}; tagdepth info /dev/sg0 --json""",
                          limit=600))
    def test_settings_come_back_after_sigkill(self, before, after):
        self.assertEqual(after.said, before.said)
        self.assertTrue(after.result["path"]["ncq"])
