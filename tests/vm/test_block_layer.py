"""I/O through the block layer: what reaches the disk, and what is left behind."""
from harness import BRISK, Case, Drive, Step, steps

RUN = "tagdepth run /dev/sg0 --time 0.5 --json"
CONSENT = "--destroy-data SN0001"
QUEUE = "/sys/block/sda/queue"


class Paths(Case):
    disks = [Drive(**BRISK)]
    prepare = f"echo 2 >/proc/sys/kernel/io_uring_disabled || :; echo 512 >{QUEUE}/read_ahead_kb"

    @steps(f"{RUN} --via direct --depth 8")
    def test_direct_reads_reach_the_drive_as_they_are(self, done):
        [point] = done.result["points"]
        self.assertEqual((point["via"], point["drive_command_size"]), ("direct", 4096))
        self.assertLessEqual(max(done.record["arrivals_by_depth"]), 8)
        self.assertEqual(done.record["writes"], 0)
        path = done.result["path"]
        self.assertEqual((path["scheduler"], path["read_ahead_kb"]), ("mq-deadline", 512))
        self.assertGreater(path["nr_requests"], 0)

    # Seeks take 2 ms or more, so only the page cache could make these reads count as cached.
    @steps(*[Step(f"{RUN} --via buffered --workload read --size 8k --depth 8 --seed 1",
                  settle_ms=2, stroke_ms=15)] * 2)
    def test_a_buffered_reader_reads_ahead_and_finds_nothing_cached(self, *runs):
        for done in runs:
            [point] = done.result["points"]
            self.assertEqual((point["depth"], point["flags"].count("cached")), (1, 0))
            self.assertGreater(point["drive_command_size"], 8 * 8192)
            self.assertGreater(done.record["highest_lba"] * 512, point["trials"][0]["bytes"] / 2)

    @steps(f"""exec 3</dev/sda
               dd if=/dev/sda of=/dev/null bs=1M count=8 status=none
               dd if=/dev/sda of=/dev/null bs=1M count=8 skip=30000 status=none
               far() {{ dd if=/dev/sda of=/dev/null bs=1M count=4 skip=$1 status=none; }}
               reads() {{ awk '{{ print $3 }}' /sys/block/sda/stat; }}
               sleep 0.5; before=$(reads)
               {RUN} --via buffered --workload read --range 0:1GiB 3<&-
               echo ours=$(($(reads) - before))
               before=$(reads); far 30000; echo theirs=$(($(reads) - before))""")
    def test_only_the_trials_blocks_leave_the_page_cache(self, done):
        self.assertTrue(done.result["conditions"]["in_use"])
        trial = done.result["points"][0]["trials"][0]
        self.assertGreaterEqual(int(done.said["ours"]) * 512, trial["sent"] * 65536)
        self.assertEqual(done.said["theirs"], "0")

    @steps(*(f"{RUN} --via {via} --workload write --streams 2 --depth 4 {CONSENT} "
             f"--range 1049088:100MiB" for via in ("direct", "buffered")))
    def test_writes_are_verified_and_stay_in_the_range(self, *runs):
        for done in runs:
            [point] = done.result["points"]
            self.assertEqual(len(point["streams"]), 2)
            self.assertGreater(point["checked"], 0)
            first, last = done.record["written_range"]
            self.assertGreaterEqual(first * 512, 1049088)
            self.assertLess(last * 512, 100 << 20)

    @steps(Step(f"{RUN} --via direct --workload randwrite --depth 8 {CONSENT}", status=1,
                lose_write=1, one_in=3, wce=0))
    def test_a_lost_write_is_found(self, done):
        self.assertGreater(done.result["points"][0]["wrong"], 0)

    @steps(Step(f"{RUN} --via direct --workload write", status=3))
    def test_writes_need_consent(self, done):
        self.assertEqual(done.record["writes"], 0)

    @steps(Step(f"{RUN} --via direct --depth 4", status=1, bad_from=0.0001, bad_to=0.2))
    def test_bad_media_is_named(self, done):
        self.assertIn("bad-media", done.result["recommendation"]["alerts"])

    @steps("""set -e; fresh_scsi_debug dev_size_mb=1 delay=0
              for via in direct buffered; do
                  tagdepth run /dev/sg1 --time 0.5 --json --via $via --workload read
              done""")
    def test_a_buffered_reader_that_wraps_is_marked_as_cached(self, done):
        self.assertEqual([(each["rotating"], "cached" in each["points"][0]["flags"])
                          for each in done.results], [(False, False), (False, True)])


class Scratch(Case):
    prepare = """modprobe ext4
                 fresh_scsi_debug dev_size_mb=800 delay=0
                 mkfs.ext4 -q -m 0 -E lazy_itable_init=0,lazy_journal_init=0,nodiscard /dev/sda
                 mkdir -p /run/fs; mount /dev/sda /run/fs; seq 100000 >/run/fs/kept; sync"""
    STATE = "$(ls -A /run/fs | xargs) $(md5sum </run/fs/kept) $(stat -fc %f /run/fs)"
    WRITE = "tagdepth run --scratch /run/fs --workload randwrite --depth 4 --json"

    @steps(f"""echo before={STATE}; {WRITE} --time 0.5; sync; echo after={STATE}
               {WRITE} --time 100 & await_load 0 3000; kill -KILL $!; wait $!
               await_release 0; sync; echo killed={STATE}""")
    def test_nothing_is_left_behind(self, done):
        [point] = done.result["points"]
        self.assertEqual((point["via"], point["scratch"]), ("direct", True))
        self.assertGreater(point["checked"], 0)
        self.assertLessEqual(done.result["conditions"]["scratch_bytes"], 80 << 20)
        self.assertIn("a tenth of the free space", done.stderr)
        self.assertEqual({done.said["after"], done.said["killed"]}, {done.said["before"]})

    @steps(Step(f"fallocate -l 300M /run/fs/big; {WRITE}; s=$?; rm /run/fs/big; exit $s", status=3),
           Step("tagdepth sweep /dev/sg0 --scratch /run", status=2))
    def test_refusals(self, full, elsewhere):
        self.assertIn("needs 640 MiB free", full.stderr)
        self.assertIn("--scratch /run", elsewhere.stderr)
