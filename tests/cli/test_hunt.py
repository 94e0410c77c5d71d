"""Each probe on a drive with its fault, and on drives without it."""
import csv

from harness import Case, finding_of, found

CONSENT = "--destroy-data=SIM0001"
# Fewer bytes a second of drive time make for a quicker test.
DISK = "sim:hdd,media_mb_s=40,queue_depth=32"
SATA = "sim:sata,media_mb_s=40"
PROBES = {"inert-queue", "reorder-window", "read-collapse", "write-collapse", "stream-collapse",
          "starvation", "depth-ceiling", "queued-errors", "wrong-data", "mixed-commands",
          "early-ack", "cache-inversion", "smr-cliff", "size-fault", "trim", "patterns"}


def with_verdict(result, verdict):
    return {f["probe"] for f in result["findings"] if f["verdict"] == verdict}


def applied(result):
    return [remedy["apply"] for remedy in result["recommendation"]["remedies"]]


class Healthy(Case):
    def test_every_probe_clears_a_disk(self):
        for drive in (DISK + ",trim=queued", SATA + ",trim=queued"):
            with self.subTest(drive):
                result = self.result("hunt", drive, CONSENT, "--probe", ",".join(PROBES))
                self.assertEqual(with_verdict(result, "clear"), PROBES)
                self.assertEqual(result["recommendation"]["verdict"], "helps")
                self.assertLessEqual(result["seconds"], 660)

    def test_without_consent_the_writing_probes_are_skipped(self):
        result = self.result("hunt", "sim:hdd", "--trace", "trace.csv")
        skipped = {"write-collapse", "early-ack", "cache-inversion", "trim", "smr-cliff"}
        self.assertEqual(with_verdict(result, "skipped"), skipped)
        self.assertEqual(with_verdict(result, "clear"), PROBES - skipped)
        self.assertLessEqual(result["seconds"], 360)
        with open(self.folder / "trace.csv") as trace:
            self.assertEqual({row["operation"] for row in csv.DictReader(trace)},
                             {"read", "inquiry", "log"})

    def test_an_ssd_skips_what_needs_a_platter(self):
        result = self.result("hunt", "sim:ssd,media_mb_s=40", CONSENT)
        skipped = {"reorder-window", "early-ack", "smr-cliff"}
        self.assertEqual(with_verdict(result, "skipped"), skipped)
        self.assertEqual(with_verdict(result, "clear"), PROBES - skipped)

    def test_what_only_looks_like_a_fault_is_not_accused(self):
        for noise in ("drift=0.3", "stall_every_s=40,stall_s=31", "stall_every_s=20,stall_s=3",
                      "jitter_us=1000", "unwritten=0.6", "recovered_rate=0.01"):
            for seed in (1, 2):
                with self.subTest(noise, seed=seed):
                    result = self.result("hunt", f"{DISK},{noise}", seed=seed)
                    self.assertEqual(found(result), {})

    def test_a_disk_in_use_is_stalled_only_if_allowed(self):
        result = self.result("hunt", DISK + ",mounted=1")
        self.assertLessEqual({"starvation", "mixed-commands", "wrong-data"},
                             with_verdict(result, "skipped"))
        result = self.result("hunt", DISK + ",mounted=1", "--allow-stalls")
        self.assertLessEqual({"starvation", "mixed-commands"}, with_verdict(result, "clear"))

    def test_what_time_cuts_short_is_not_called_clear(self):
        result = self.result("hunt", DISK + ",size_kib=128", "--time", "20")
        self.assertLess(result["seconds"], 22)
        self.assertEqual(finding_of(result, "size-fault")["verdict"], "inconclusive")


class Faults(Case):
    def only(self, probe, drive, *words, depth=None):
        """Hunts a drive on which one probe, and no other, must find something."""
        result = self.result("hunt", drive, *words, status=1)
        self.assertEqual({name: f["depth"] for name, f in found(result).items()}, {probe: depth})
        self.assertLessEqual(result["seconds"], 660 if words else 360)
        return result

    def assert_advice(self, result, verdict, depth):
        advice = result["recommendation"]
        self.assertEqual((advice["verdict"], advice["depth"]), (verdict, depth))
        self.assertIn(f"echo {depth} > /sys/block/sdX/device/queue_depth", applied(result))

    def test_inert_queue(self):
        self.only("inert-queue", DISK + ",window=1", depth=1)

    def test_reorder_window(self):
        for window in (2, 6, 10, 16):
            with self.subTest(window):
                self.only("reorder-window", f"{DISK},window={window}", depth=window)

    def test_read_collapse(self):
        for drive, depth in ((DISK + ",read_cliff=5", 5), (SATA + ",fifo_above=11", 11),
                             ("sim:ssd,read_cliff=19,cliff_ratio=0.78", 19)):
            with self.subTest(drive):
                self.assert_advice(self.only("read-collapse", drive, depth=depth), "harms", depth)

    def test_a_scheduler_that_gives_up_on_reads_and_writes_is_one_finding(self):
        self.only("read-collapse", DISK + ",fifo_above=12,wce=0", CONSENT, depth=12)

    def test_a_slow_edge_leaves_time_for_the_other_probes(self):
        result = self.result("hunt", "sim:hdd,queue_depth=256,media_mb_s=100", status=1)
        self.assertEqual(set(found(result)), {"read-collapse"})
        self.assertEqual(with_verdict(result, "inconclusive"), set())
        # Six minutes for the probes, and two to test the cap.
        self.assertLessEqual(result["seconds"], 480)

    def test_write_collapse(self):
        result = self.only("write-collapse", DISK + ",write_cliff=3", CONSENT, depth=3)
        self.assert_advice(result, "harms", 3)
        self.assertAlmostEqual(finding_of(result, "write-collapse")["figures"]["ratio"], 0.57,
                               delta=0.05)

    def test_stream_collapse(self):
        result = self.only("stream-collapse", DISK + ",segments=1,burst=1")
        self.assertIn("No depth cures", result["recommendation"]["reason"])

    def test_starvation(self):
        # With the cache to fill, one tag is enough for a flood of writes.
        for keys, words, depth in (("age_ms=0", [], 2), ("writes_starve=1", [CONSENT], 1)):
            with self.subTest(keys):
                result = self.only("starvation", f"{DISK},{keys}", *words, depth=depth)
                self.assert_advice(result, "harms", depth)
                self.assertLess(max(p["latency_us"]["max"] for p in result["points"]), 10e6)

    def test_depth_ceiling(self):
        self.assert_advice(self.only("depth-ceiling", DISK + ",task_set=12", depth=12), "helps", 12)

    def test_queued_errors(self):
        result = self.only("queued-errors", "sim:sata,error_above=6,fault_rate=0.002", depth=6)
        self.assert_advice(result, "harms", 6)
        self.assertEqual(result["recommendation"]["scope"], "adapter")

    def test_wrong_data(self):
        for key, kind in (("garble_above", "damaged"), ("lose_write", "stale"),
                          ("misplace_write", "misplaced"), ("tear_write", "torn")):
            with self.subTest(key):
                words = [CONSENT] if key.endswith("write") else []
                result = self.only("wrong-data", f"{DISK},{key}=8", *words, depth=8)
                self.assertEqual({m["kind"] for m in result["mismatches"]}, {kind})
                self.assert_advice(result, "harms", 1)
                self.assertNotIn("use 2", result["recommendation"]["trade"])

    def test_mixed_commands(self):
        for keys, words, says in (
                ("mixed=smart,effect=stall", [], "a SMART read .* stalls"),
                ("mixed=inquiry,effect=error", [], "INQUIRY .* fail"),
                ("mixed=identify,effect=loss", [CONSENT], "IDENTIFY .* lost"),
                ("mixed=flush,effect=stall", [CONSENT], "a flush .* stalls")):
            with self.subTest(keys):
                result = self.only("mixed-commands", f"{SATA},{keys}", *words)
                self.assertRegex(finding_of(result, "mixed-commands")["summary"], says)

    def test_early_ack(self):
        for key, says in (("ignore_fua", "FUA"), ("ignore_flush", "and flushed")):
            with self.subTest(key):
                result = self.only("early-ack", f"{DISK},{key}=1", CONSENT)
                self.assertIn(says, finding_of(result, "early-ack")["summary"])
                self.assertIn("write through", applied(result)[0])

    def test_cache_inversion(self):
        result = self.only("cache-inversion", DISK + ",media_cache=1", CONSENT)
        self.assertIn("write through", applied(result)[0])

    def test_smr_cliff(self):
        self.only("smr-cliff", DISK + ",smr_mib=600", CONSENT, "--probe=smr-cliff,early-ack")

    def test_size_fault(self):
        for keys in ("effect=error", "effect=stall,stall_every_s=100"):
            with self.subTest(keys):
                result = self.only("size-fault", f"{DISK},size_kib=128,{keys}")
                self.assertTrue(finding_of(result, "size-fault")["not_queuing"])
                self.assertEqual(applied(result),
                                 ["echo 128 > /sys/block/sdX/queue/max_sectors_kb"])


class NotQueuing(Case):
    def test_faults_that_depth_1_has_too_are_not_blamed_on_queuing(self):
        for keys, says in (("bad_from=0.4,bad_to=0.42", "Bad media"),
                           ("bus=sata,bad_from=0.4,bad_to=0.42", "Bad media"),
                           ("link_error_rate=0.005", "at depth 1 too"),
                           ("link_errors_a_gib=30", "at depth 1 too")):
            with self.subTest(keys):
                result = self.result("hunt", f"{DISK},{keys}", status=1)
                finding = finding_of(result, "queued-errors")
                self.assertEqual(found(result), {})
                self.assertTrue(finding["not_queuing"])
                self.assertIn(says, finding["summary"])
                self.assertFalse(result["recommendation"]["change"])

    def test_a_link_that_fails_at_depth_1_is_bad_though_deep_queues_fail_more(self):
        result = self.result("hunt", "sim:hdd,link_error_rate=0.005,error_above=1,fault_rate=0.2",
                             "--probe=queued-errors", "--time=60", status=1)
        self.assertEqual((result["recommendation"]["cause"], found(result)), ("bad-link", {}))


class TimeOuts(Case):
    def test_a_time_out_or_reset_is_never_provoked_again(self):
        for drive in (DISK + ",hang_above=8", SATA + ",hang_above=8", DISK + ",reset_above=8"):
            with self.subTest(drive):
                result = self.result("hunt", drive, "--trace", "trace.csv", status=4)
                with open(self.folder / "trace.csv") as trace:
                    rows = list(csv.DictReader(trace))
                noticed = min(int(row["sent_us"]) + int(row["latency_us"])
                              for row in rows if row["outcome"] != "good")
                self.assertLessEqual(max(int(row["sent_us"]) for row in rows), noticed + 100)
                finding = finding_of(result, "queued-errors")
                self.assertEqual(finding["verdict"], "inconclusive")
                self.assertIn(finding["reset_depth"], (16, 32))
                self.assertIn(finding["depth"], (1, 2, 4, 8))
                self.assertIn(f"--depth {finding['reset_depth']}", finding["advice"])
                self.assertEqual(with_verdict(result, "clear"), set())


class SchedulerProfile(Case):
    def test_its_figures_are_the_drives_own(self):
        for rpm, age, window in ((5400, 2500, 7), (15000, 900, 12)):
            with self.subTest(rpm):
                drive = f"{DISK},rpm={rpm},age_ms={age},window={window}"
                portrait = self.result("hunt", drive, status=1)["portrait"]
                self.assertEqual((portrait["window"], portrait["window_is_lower_bound"]),
                                 (window, False))
                self.assertAlmostEqual(portrait["rotation_ms"], 60000 / rpm, delta=0.02)
                self.assertAlmostEqual(portrait["age_limit_ms"] / age, 1, delta=0.05)

    def test_sorting_in_the_host_gives_part_of_the_gain(self):
        portrait = self.result("hunt", DISK)["portrait"]
        self.assertTrue(portrait["window_is_lower_bound"])
        self.assertGreaterEqual(portrait["window"], 28)
        self.assertGreater(portrait["sorted_gain"], 1.3)
        self.assertGreater(portrait["queued_gain"], 1.1 * portrait["sorted_gain"])

    def test_the_bystanders_trade_is_shown(self):
        result = self.result("hunt", DISK + ",age_ms=2000")
        self.assertRegex(result["recommendation"]["trade"],
                         r"waits about 2\.\d s beside a stream, unless the depth is 2 or less\. "
                         r"At the drive, depth 2 cuts that to .* random reads lose [45]\d%")
        self.assertFalse(result["recommendation"]["change"])
