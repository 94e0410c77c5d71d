"""A depth is clean only after enough commands, and nothing is claimed that was not measured."""
import csv
import re

from harness import finding_of, remedies
from saved import CONSENT, SavedCase, active, real

RARE_HANG = "sim:sata,hang_above=8,fault_rate=0.00003"


def flat(text):
    return " ".join(text.split())


class RareFaults(SavedCase):
    def hunts(self, drive, *words):
        """Those of twelve hunts that a time-out ended."""
        results = [real("hunt", drive, *words, "--seed", str(seed)) for seed in range(1, 13)]
        ended = [result for result in results if "failure" in result]
        self.assertGreater(len(ended), 1)
        return ended

    def test_no_depth_above_the_edge_is_advised_or_exported(self):
        results = self.hunts(RARE_HANG)
        for result in results:
            self.assertLessEqual(remedies(result)["queue_depth"], 8)
        for pair in zip(results, results[1:]):
            for rule in active(self.export("udev", *pair)):
                for depth in re.findall(r'queue_depth}="(\d+)"', rule):
                    self.assertLessEqual(int(depth), 8)

    def test_a_long_clean_run_of_the_failing_load_raises_the_cap(self):
        drive, load = "sim:hdd,hang_above=8,fault_rate=0.01", ("--workload=randread", "--time=1h")
        hangs = [self.result("run", drive, *load, "--depth=16", seed=seed, status=4)
                 for seed in (1, 2)]
        clean = self.result("run", drive, *load, "--depth=8")
        self.assertEqual([limit["depth"] for limit in self.row(*hangs, clean)["limits"]], [8])
        other_load = self.result("run", drive, "--workload=read", "--time=1m", "--depth=8")
        twin = dict(clean, device=dict(clean["device"], id="twin"))
        self.assertEqual(self.row(*hangs, other_load, twin)["limits"], [])

    def test_a_cap_of_1_is_not_worded_as_an_edge(self):
        row = self.row(*(real("sweep", "sim:hdd,hang_above=8", "--workload=randread",
                              "--depths=1,16", "--time=10m", "--seed", seed) for seed in "123456"))
        self.assertIn("at depth 16, a command timed out, and no depth above 1", row["reason"])
        self.assertNotIn("no limit is shown to cure", str(row))

    def test_a_hang_belongs_to_the_probe_that_met_it(self):
        for fault, probe in ("size_kib=256", "size-fault"), ("mixed=smart", "mixed-commands"):
            result = self.result("hunt", f"sim:sata,{fault},effect=hang,fault_rate=1", status=4)
            self.assertEqual(result["failure"]["probe"], probe)
            self.assertIn("--probe " + probe, finding_of(result, probe)["advice"])

    def test_failed_commands_without_a_cause_lead_the_reason(self):
        result = self.result("hunt", "sim:hdd", "--probe=mixed-commands")
        [point] = [point for point in result["points"] if point["workload"] == "with-inquiry"]
        point["trials"][0]["errors"] = 1
        [path] = self.save(result)
        self.assertIn("1 command failed, too few", self.tagdepth("report", path).stdout)

    def test_a_hang_is_one_finding(self):
        for result in self.hunts("sim:sata,hang_above=8,fault_rate=0.0002",
                                 "--probe=queued-errors"):
            self.assertEqual([finding["cause"] for finding in result["findings"]], ["time-out"])

    def test_many_separate_hangs_show_a_clean_depth_with_its_bound(self):
        result = self.result("soak", "sim:hdd,hang_above=8", "--depths=1,8,32", "--allow-resets=20",
                             status=1)
        self.assertEqual(remedies(result), {"queue_depth": 8})
        self.assertRegex(result["findings"][0]["summary"], r"depth 8 .* fewer than 1 in \d")

    def test_resets_that_may_come_at_depth_1_too_export_no_cap(self):
        results = [real("run", "sim:hdd,reset_above=0.5", "--depth=16", id=name) for name in "ab"]
        self.assertEqual(remedies(results[0]), {"queue_depth": 1})
        self.assert_has(self.row(*results), change=False, verdict="inconclusive")

    def test_clear_states_its_bound_and_the_soak_that_tightens_it(self):
        result = self.result("hunt", "sim:sata", "--range=0:50%")
        finding = finding_of(result, "queued-errors")
        at_32 = sum(trial["sent"] for point in result["points"] for trial in point["trials"]
                    if point["depth"] == 32 and "by-depth" in point["traits"])
        for text in finding["summary"], result["recommendation"]["reason"]:
            [bound] = re.findall(r"fewer than 1 in ([\d,]+) commands", text)
            self.assertTrue(0.9 < int(bound.replace(",", "")) / (at_32 / 2.995) <= 1, text)
        soak = finding["advice"].split("tagdepth ")[1].replace("DEVICE", "sim:sata").split()
        again = self.result(*soak, "--time=20")
        self.assertEqual(again["conditions"]["range"], result["conditions"]["range"])
        self.assertEqual([depth for depth, sent in enumerate(again["sent_by_depth"], 1) if sent],
                         [32])
        self.assertIn("fewer than 1 in", self.tagdepth(*soak, "--time=20").stdout)


class Unmeasured(SavedCase):
    def test_recovered_errors_in_the_kernels_log_are_no_fault(self):
        for event, trouble in (("The drive needed retries or correction to read a sector", False),
                               ("The drive predicts its own failure", True)):
            result = self.result("sweep", "sim:hdd", "--workload=randread")
            result.pop("kernel_event_counts", None)
            result["kernel_events"] = [event + ", 9 times."]
            page = self.export("html", result)
            self.assertEqual("No fault was found" not in page, trouble)

    def test_a_wait_that_was_cut_off_gives_no_cap_and_no_age_limit(self):
        for seed in 1, 1001, 2001, 3001:
            done = self.tagdepth("sweep", "sim:hdd,mounted=1,age_ms=3000", "--max-latency=2s",
                                 "--seed", seed, "--verbose", status=5)
            self.assertIn("--max-latency could not be checked", flat(done.stdout))
            self.assertNotIn("Age limit", done.stdout)
            self.assertRegex(done.stdout, r"\n +64 .* over \d+ ms")

    def test_retries_through_the_block_layer_are_not_laid_to_a_full_queue(self):
        result = self.result("hunt", "sim:hdd,error_above=4", "--via=direct",
                             "--probe=depth-ceiling", status=1)
        self.assertEqual(finding_of(result, "depth-ceiling")["cause"], "retried-unseen")
        self.assertNotIn("At the drive", str(result["recommendation"]))

    def test_a_shallow_queue_says_nothing_of_the_window(self):
        for drive in "sim:hdd,queue_depth=1", "sim:hdd,queue_depth=4,unsorted=3":
            done = self.tagdepth("hunt", drive, "--probe=inert-queue", "--verbose", status=5)
            self.assertNotIn("Reordering window", done.stdout)
        self.assertNotIn("in order",
                         self.tagdepth("sweep", "sim:hdd,queue_depth=1", "--verbose",
                                       status=5).stdout)
        self.assertIn("serves commands in order",
                      self.tagdepth("sweep", "sim:hdd,window=1", "--verbose").stdout)

    def test_a_read_only_hunt_says_that_it_sent_no_flush(self):
        words = "hunt", "sim:sata", "--probe=mixed-commands"
        self.assertIn("not tested: flush",
                      finding_of(self.result(*words), "mixed-commands")["summary"])
        self.assertNotIn("not tested",
                         finding_of(self.result(*words, CONSENT), "mixed-commands")["summary"])

    def test_a_soak_counts_its_fault_and_marks_its_row(self):
        for drive, status, counted, outcome in (
                ("sim:hdd,hang_above=8", 4, "by a time-out", "time-out"),
                ("sim:hdd,lose_write=4", 1, "with wrong data", "wrong-data")):
            done = self.tagdepth("soak", drive, CONSENT, "--verbose", status=status)
            self.assertRegex(flat(done.stdout), r"[1-9]\d* (of those )?" + counted)
            self.assertNotIn(" 0 errors", done.stdout)
            [path] = self.folder.glob("*.csv")
            rows = list(csv.DictReader(path.read_text().splitlines()))
            self.assertEqual({row["outcome"] for row in rows}, {"good", outcome})
            path.unlink()
