"""Drives whose advice is easy to get wrong, with the right answer as cause codes and numbers."""
import json

from harness import finding_of, found, point_of, remedies, slow
from saved import CONSENT, SavedCase, active, real


class Advice(SavedCase):
    def advice(self, *words, **how):
        self.last = self.result(*words, **how)
        return self.last["recommendation"]

    def test_a_cap_is_the_last_good_depth_everywhere(self):
        result = real("sweep", "sim:hdd,read_cliff=8", "--workload=read")
        self.assertEqual(finding_of(result, "read-collapse")["depth"], 8)
        self.assertEqual(result["recommendation"]["depth"], 8)
        self.assertEqual(remedies(result), {"queue_depth": 8})
        self.assert_has(self.row(result), depth=8,
                        limits=[{"depth": 8, "tested": True, "scope": "model"}])

    def test_what_a_run_does_not_advise_is_not_exported(self):
        for words in (("sweep", "sim:hdd,bus=uas,task_set=8"), ("hunt", "sim:hdd,window=1"),
                      ("sweep", "sim:dcas")):
            with self.subTest(words):
                rules = self.export("udev", real(*words))
                self.assertEqual((remedies(real(*words)), active(rules)), ({}, []))
                self.assertNotIn("usb-storage.quirks", rules)

    def test_a_write_cliff_at_several_sizes(self):
        advice = self.advice("sweep", "sim:sata,write_cliff=2", CONSENT, "--workload=write",
                             "--size=4k,64k,1M", status=1)
        self.assert_has(advice, verdict="harms", depth=2, cause="throughput-step")

    def test_wrong_data_without_a_control_has_no_known_cause(self):
        words = ("run", "sim:hdd,size_kib=64,effect=loss", "--workload=write", "--size=128k",
                 "--depth=8", CONSENT)
        self.assert_has(self.advice(*words, status=1), verdict="inconclusive", remedies=[],
                        cause="wrong-data-cause-unknown")
        self.assert_has(self.row(real(*words)), limits=[])

    @slow
    def test_siblings_do_not_hide_a_write_cliff(self):
        drives = ["sim:sata,bus=hba,shared=1,write_cliff=4"] * 3
        for result in self.results("hunt", *drives, CONSENT, "--probe=write-collapse", status=1):
            self.assertEqual(finding_of(result, "write-collapse")["depth"], 4)

    def test_one_run_cannot_tell_the_drive_from_its_adapter(self):
        self.advice("hunt", "sim:sata,bus=hba,write_cliff=2", CONSENT, status=1)
        self.assertEqual(finding_of(self.last, "write-collapse")["layer"], "path")
        self.assertIn("another adapter",
                      " ".join(self.tagdepth("report", *self.save(self.last)).stdout.split()))

    def test_a_fault_that_ends_the_load_gets_an_unconfirmed_remedy(self):
        for drive, cause, remedy in (
                ("sim:sata,error_above=8,ncq_errors=4", "ncq-dropped", {"queue_depth": 1}),
                ("sim:hdd,bus=uas,hang_above=16", "time-out",
                 {"usb-storage.quirks": "ffff:0003:u"})):
            with self.subTest(drive):
                advice = self.advice("hunt", drive, "--commands=scsi", status=4)
                self.assertEqual(remedies(self.last), remedy)
                self.assert_has(advice["remedies"][0], cause=cause, confirmed=False)

    def test_a_time_out_is_no_freeze_and_in_a_soak_has_a_remedy_too(self):
        self.assert_has(self.advice("run", "sim:hdd,hang_above=8", "--depth=16", status=4),
                        cause="time-out", alerts=[])
        self.assert_has(self.advice("soak", "sim:hdd,hang_above=8", status=4), cause="time-out")
        self.assertIn(remedies(self.last)["queue_depth"], (1, 2, 4, 8))

    def test_the_evidence_names_the_workload_with_the_fault(self):
        row = self.row(real("sweep", "sim:hdd,media_mb_s=40,lose_write=8", CONSENT))
        self.assertIn("write", row["workloads"])

    def test_a_cap_above_the_depth_in_force_is_not_marked_as_recommended(self):
        text = self.tagdepth("sweep", "sim:hdd,queue_depth=4,error_above=16", "--raise-depth",
                             status=1).stdout
        self.assertRegex(text, r"\n +16 .*<- deepest safe")

    def test_the_worst_news_is_the_headline(self):
        for words, status, cause, headline in (
                (("hunt", "sim:sata,failing=1,bad_sectors=4000"), 1, "failing-drive", "failing"),
                (("sweep", "sim:sata,link_error_rate=0.002"), 1, "bad-link", "link is bad"),
                (("sweep", "sim:sata,stall_every_s=4,stall_s=8"), None, "freezes", "freezes")):
            with self.subTest(words):
                advice = self.advice(*words, status=status)
                self.assert_has(advice, cause=cause, alerts=[cause])
                self.assertIn(headline, advice["reason"].split(". ")[0])
                self.assertRegex(self.row(self.last)["warnings"][0], "failing|CRC|freeze")
                self.assertNotIn("No model needs", self.export("udev", self.last))

    def test_no_answer_is_status_5(self):
        self.assert_has(self.advice("sweep", "sim:ssd,unwritten=1", status=5),
                        verdict="inconclusive", cause="no-usable-evidence")

    def test_the_cost_of_a_short_wait_is_against_the_advised_depth(self):
        advice = self.advice("hunt", "sim:hdd,age_ms=1000,queue_depth=254,task_set=128", status=1)
        self.assertRegex(advice["trade"], rf"random reads lose (5\d|60)% against depth "
                                          rf"{advice['depth']}\.")

    def test_long_stalls_of_large_commands_are_a_size_fault(self):
        self.advice("hunt", "sim:sata,size_kib=512,effect=stall,freeze_s=35,fault_rate=1", status=1)
        self.assertEqual(finding_of(self.last, "size-fault")["cause"], "stalls-when-large")
        self.assertEqual(remedies(self.last), {"max_sectors_kb": 512})

    def test_another_programs_writes_are_not_the_drives_fault(self):
        self.advice("hunt", "sim:hdd,foreign_write_rate=0.001", CONSENT)
        self.assertEqual(finding_of(self.last, "wrong-data")["cause"], "written-by-another-user")
        self.assertEqual((found(self.last), self.last["mismatches"]), ({}, []))
        self.assert_has(self.row(self.last), change=False)

    @slow
    def test_a_write_cliff_behind_a_large_cache_has_its_true_size(self):
        drive = "sim:hdd,cache_kib=131072,write_cliff=4,cliff_ratio=0.7,cliff_when_full=1"
        self.assert_has(self.advice("sweep", drive, CONSENT, status=1), verdict="harms", depth=4)
        self.assertAlmostEqual(finding_of(self.last, "write-collapse")["figures"]["ratio"], 0.7,
                               delta=0.025)

    @slow
    def test_a_cache_that_empties_during_a_trial_does_not_deepen_a_loss(self):
        drive = ("sim:hdd,rpm=5400,queue_depth=128,media_mb_s=111,cache_kib=16384,"
                 "cache_segments=64,drift=0.18,write_cliff=1,cliff_span=7,cliff_ratio=0.843")
        ratios = []
        for seed in range(6):
            self.advice("sweep", drive, CONSENT, "--workload=write", seed=seed, status=None)
            ratios += [finding["figures"]["ratio"] for finding in self.last["findings"]]
        self.assertGreater(min(ratios), 0.81)

    def test_mixed_commands_counts_the_unqueued_ones_and_sends_enough(self):
        for drive in "sim:sata", "sim:ssd":
            self.advice("hunt", drive, CONSENT, "--probe=mixed-commands")
            finding = finding_of(self.last, "mixed-commands")
            for command in "inquiry", "flush":
                sent = sum(t["unqueued"] for t in point_of(self.last, "with-" + command,
                                                           16)["trials"])
                self.assertGreaterEqual(sent, 90)
                self.assertIn(f"{sent} {command}", finding["summary"])

    def test_a_slope_under_a_fifth_is_a_trade_off_and_one_over_it_a_fault(self):
        drive = "sim:hdd,read_cliff=1,cliff_span=6,cliff_ratio="
        self.assert_has(self.advice("sweep", drive + "0.86"), verdict="helps", change=False)
        self.assertEqual(finding_of(self.last, "read-collapse")["verdict"], "observed")
        self.assert_has(self.advice("sweep", drive + "0.6", status=1), cause="throughput-slope",
                        depth=2)

    def test_a_cap_against_starvation_lets_a_lone_reader_through(self):
        drive = "sim:hdd,age_ms=0,read_cliff=32,cliff_ratio=0.85"
        advice = self.advice("sweep", drive, status=1)
        self.assert_has(advice, cause="starved-read", depth=2)
        alone = json.loads(self.tagdepth("run", drive, "--workload=bystander", "--depth=2",
                                         "--json").stdout)
        self.assertLess(alone["points"][0]["latency_us"]["max"], 0.2e6)
