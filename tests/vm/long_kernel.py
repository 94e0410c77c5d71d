"""Kernel behaviour that docs/development.md relies on, and that no manual promises."""
from harness import BRISK, Case, Drive, Step, steps

READ = "sg_raw -r 512 -o /dev/null -t 60"
PLAIN, FORCED = "28 00 00 10 00 00 00 00 01 00", "28 08 00 10 00 00 00 00 01 00"
FPDMA = "85 19 0d 00 01 00 00 00 00 00 00 00 00 40 60 00"
TRY_QUEUED = f"""{READ} /dev/sg1 {FORCED}; echo forced=$?; {READ} /dev/sg1 {FPDMA}; echo fpdma=$?
                 say_depth depth 1"""
ILLEGAL_REQUEST = "5"


class Kernel(Case):
    disks = [Drive(**BRISK), Drive("sata", serial="SN0002", gigabytes=1, **BRISK)]

    @steps(Step(f"""{READ} /dev/sg0 {PLAIN} & set +m
                    await '(( $(<$(sysfs 0)/device_busy) ))'
                    kill -STOP $!; sleep 0.5; kill -CONT $!; wait $!""", spin_up_ms=4000))
    def test_restarted_sg_io_is_sent_again(self, done):
        self.assertEqual(done.record["opcodes"]["28"], 2)

    @steps("""fresh_scsi_debug add_host=2 vpd_use_hostno=0; mkswap -q /dev/sdc; swapon /dev/sdc
              for disk in sdc sdd; do wipefs -qa /dev/$disk; echo $disk=$?; done
              echo wwids=$(cat /sys/block/sd[cd]/device/wwid | uniq | wc -l)""")
    def test_a_claim_covers_one_path(self, done):
        self.assertEqual(done.said, {"sdc": "1", "sdd": "0", "wwids": "1"})

    @steps(TRY_QUEUED,
           Step(f"for try in {{1..6}}; do {READ} /dev/sg1 {PLAIN}; done; :",
                drive=1, bad_from=0.5, bad_to=0.6),
           TRY_QUEUED,
           f"echo 1 >$(sysfs 1)/queue_depth; echo 32 >$(sysfs 1)/queue_depth; {TRY_QUEUED}")
    def test_dropped_ncq_shows_only_in_refusals(self, before, failing, dropped, revived):
        self.assertIn("NCQ disabled", failing.log)
        for done, status in ((before, "0"), (dropped, ILLEGAL_REQUEST), (revived, "0")):
            self.assertEqual(done.said, {"forced": status, "fpdma": status, "depth": "32"})

    @steps(Step("tagdepth run /dev/sg1 --depth 4 --time 100 --json --trace /run/trace; status=$?; "
                "tail -n 4 /run/trace; exit $status", status=4, drive=1, stall_at=100,
                stall_ms=66000))
    def test_time_out_under_libata(self, done):
        self.assertIn("timed out", done.stderr)
        self.assertEqual(done.result["findings"][0]["reset_depth"], 4)
