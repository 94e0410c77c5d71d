"""On a mounted disk under libata, the first error ends the run, whatever hides it."""
from harness import BRISK, Case, Drive, Step, steps
from hunts import READS_SENSE

SWEEP = "tagdepth sweep /dev/sg0 --workload randread --depths 8,16 --json"


class InUse(Case):
    disks = [Drive("libata", gigabytes=1, autosense=1, **BRISK)]
    prepare = "mkfs.ext2 -qF /dev/sda 16M && mount /dev/sda /mnt"

    @steps(Step(SWEEP, status=4, crc_one_in=200))
    def test_a_link_error_is_no_reason_for_a_cap(self, done):
        advice = done.result["recommendation"]
        self.assertEqual((advice["cause"], advice["remedies"]), ("bad-link", []))
        self.assertNotIn("Queuing may harm", advice["reason"])
        self.assertEqual(done.record["events"]["crc_errors"], 1)

    @steps(Step(f"{SWEEP} --via direct", status=4, error_depth=8, one_in=300))
    def test_an_abort_with_sense_data(self, done):
        self.assertEqual(done.result["recommendation"]["cause"], "failed-command")
        self.assertEqual(done.record["events"]["queued_errors"], 1)
        self.assertEqual("Emask 0x400" in done.log, READS_SENSE)

    @steps("""(await_load 0 500; sg_raw /dev/sg0 85 06 0 0 0 0 0 0 0 0 0 0 0 40 0 0 2>/dev/null) &
              tagdepth run /dev/sg0 --via direct --depth 8 --time 3 --json""")
    def test_another_users_failed_query_is_no_error(self, done):
        self.assertEqual(done.record["opcodes"]["00"], 1)
        self.assertEqual(done.result["points"][0]["errors"], 0)
