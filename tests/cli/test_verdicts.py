"""The verdict and the depth that a sweep gives, on drives whose truth is known."""
from harness import Case, found, point_of

CONSENT = "--destroy-data=SIM0001"
# Fewer bytes a second of drive time make for a quicker test.
DISK = "sim:hdd,media_mb_s=40"
SEEDS = range(1, 6)


class Verdicts(Case):
    def advice(self, drive, *words, within=180, **how):
        """The verdict, the depth and whether to change it."""
        self.last = self.result("sweep", drive, *words, **how)
        self.assertLessEqual(self.last["seconds"], within)
        advice = self.last["recommendation"]
        self.reason = advice["reason"]
        return advice["verdict"], advice["depth"], advice["change"]

    def test_a_healthy_disk_gains_as_real_ones_do(self):
        for seed in SEEDS:
            self.assertEqual(self.advice("sim:hdd", within=70, seed=seed), ("helps", 64, False))
            iops = {depth: point_of(self.last, "randread", depth)["iops"] for depth in (1, 32, 64)}
            self.assertTrue(1.4 <= iops[32] / iops[1] <= 2.4, iops)
            self.assertIn(f"gains {iops[64] / iops[1]:.2f} times over depth 1", self.reason)

    def test_a_seed_repeats_exactly(self):
        first, again, other = (self.result("sweep", "sim:hdd,drift=0.1,jitter_us=100", seed=seed)
                               for seed in (7, 7, 8))
        self.assertEqual(first, again)
        self.assertNotEqual(first["points"], other["points"])

    def test_an_ssd_saturates(self):
        self.assertEqual(self.advice("sim:ssd"), ("helps", 16, False))
        self.assertIn("Keep depth 64; the gain ends at 16", self.reason)

    def test_noise_does_not_change_the_answer(self):
        for noise in ("drift=0.3", "stall_every_s=60,stall_s=8", "jitter_us=500"):
            for seed in SEEDS:
                with self.subTest(noise, seed=seed):
                    self.assertIn(self.advice(f"{DISK},{noise}", seed=seed),
                                  [("helps", 64, False), ("helps", 32, False)])

    def test_a_window_limits_the_useful_depth(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.assertEqual(self.advice(DISK + ",window=1", seed=seed),
                                 ("no-effect", 1, False))
        # Noise puts the end of the gain one doubling deeper on about one seed in twenty.
        advice = sorted(self.advice(DISK + ",window=4", seed=seed) for seed in range(1, 11))
        self.assertLessEqual(set(advice[:-1]), {("helps", 4, False), ("helps", 8, False)})
        self.assertLessEqual(advice[-1], ("helps", 16, False))

    def test_a_read_cliff_is_found_exactly(self):
        for edge in (2, 5, 16, 23):
            with self.subTest(edge):
                self.assertEqual(self.advice(f"{DISK},read_cliff={edge},drift=0.2", status=1),
                                 ("harms", edge, True))

    def test_a_loss_under_a_tenth_is_no_harm(self):
        self.assertEqual(self.advice(DISK + ",read_cliff=5,cliff_ratio=0.95"), ("helps", 64, False))

    def test_a_write_cliff_is_found_with_its_price(self):
        for edge in (2, 9):
            with self.subTest(edge):
                self.assertEqual(
                    self.advice(f"{DISK},write_cliff={edge}", CONSENT, within=420, status=1),
                    ("harms", edge, True))
                advice = self.last["recommendation"]
                [reads] = [row for row in advice["tests"] if row["figure"] == "random-reads"]
                self.assertAlmostEqual(advice["price"], 1 - reads["ratio"]["value"], delta=1e-5)
                self.assertGreater(advice["price"], 0.05)

    def test_a_write_cliff_is_not_claimed_without_writes(self):
        self.assertEqual(self.advice(DISK + ",write_cliff=2"), ("helps", 64, False))
        self.assertEqual(self.last["recommendation"]["workloads"], "randread, read")

    def test_a_ceiling_caps_a_queue_that_helps(self):
        for edge in (8, 13):
            with self.subTest(edge):
                self.assertEqual(self.advice(f"{DISK},task_set={edge}", status=1),
                                 ("helps", edge, True))

    def test_rare_errors_cap_the_depth(self):
        answers = [self.advice("sim:hdd,error_above=8,fault_rate=0.002", status=1, seed=seed)
                   for seed in SEEDS]
        # About one sweep in a hundred runs out of time before depth 8 is shown to be clean.
        self.assertGreater(answers.count(("harms", 8, True)), len(answers) / 2)
        self.assertTrue(all(verdict == "harms" and depth <= 8 for verdict, depth, _ in answers))

    def test_lost_writes_mean_no_queuing(self):
        self.assertEqual(self.advice(DISK + ",lose_write=8", CONSENT, within=300, status=1),
                         ("harms", 1, True))
        self.assertEqual(found(self.last)["wrong-data"]["depth"], 8)

    def test_max_latency_counts_the_bystander(self):
        self.assertEqual(self.advice(DISK + ",mounted=1", "--max-latency=250ms")[1:], (2, True))
        self.assertIn("at the drive is over --max-latency", self.reason)

    def test_max_latency_finds_the_last_depth_under_it(self):
        _, depth, change = self.advice("sim:ssd,mounted=1", "--max-latency=1ms")
        slowest = {level: max(p["latency_us"]["p99"] for p in self.last["points"]
                              if p["depth"] == level) for level in (depth, depth + 1)}
        self.assertTrue(change)
        self.assertLessEqual(slowest[depth], 1000)
        self.assertGreater(slowest[depth + 1], 1000)

    def test_a_depth_is_raised_only_on_write_results(self):
        drive = DISK + ",queue_depth=4"
        words = ["--raise-depth", "--depths=1,4,32"]
        self.assertEqual(self.advice(drive, *words), ("helps", 4, False))
        self.assertEqual(self.advice(drive, *words, CONSENT, within=300), ("helps", 32, True))

    def test_what_is_not_evidence_gives_no_depth(self):
        for drive, words, flag, says in (
                (DISK, ["--range=0:8MiB"], "cached", "wider --range"),
                (DISK + ",unwritten=1", [], "cached", "unwritten SMR zones"),
                ("sim:ssd,unwritten=1", [], "unwritten", "are unwritten"),
                ("sim:ssd,cpu_us=30", [], "cpu-bound", "CPU set the pace"),
                (DISK, ["--time=8"], None, "more --time"),
                (DISK, ["--max-latency=5ms"], None, "No depth meets")):
            with self.subTest(drive, words=words):
                self.assertEqual(self.advice(drive, *words, status=5),
                                 ("inconclusive", None, False))
                self.assertIn(says, self.reason)
                self.assertEqual({f for point in self.last["points"] for f in point["flags"]},
                                 {flag} - {None})

    def test_writes_that_no_flush_empties_are_left_out(self):
        self.assertEqual(self.advice(DISK + ",ignore_flush=1,queue_depth=8", CONSENT),
                         ("helps", 8, False))
        self.assertEqual(self.last["recommendation"]["workloads"], "randread, read")
        self.assertIn("the cache does not empty for a flush", self.reason)

    def test_a_little_foreign_io_is_noted(self):
        self.assertEqual(self.advice(DISK + ",mounted=1,foreign_iops=0.5"), ("helps", 64, False))
        self.assertTrue(any("Other users sent" in note for note in self.last["notes"]))
