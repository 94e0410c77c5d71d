"""Other users' commands are allowed for, and end a run only if they spoil every trial."""
from harness import Case, found, point_of

BUSY = "sim:hdd,mounted=1,foreign_iops="


class Foreign(Case):
    def test_a_cliff_is_found_at_its_depth(self):
        for seed in range(4):
            result = self.result("sweep", BUSY + "5,read_cliff=5", seed=seed, status=1)
            self.assertEqual(result["recommendation"]["depth"], 5)
            self.assertIn("Other users sent", " ".join(result["notes"]))

    def test_a_healthy_drive_is_not_accused(self):
        for command in "sweep", "hunt":
            for traffic in "5", "5,foreign_burst=100":
                result = self.result(command, BUSY + traffic)
                self.assertEqual((result["recommendation"]["verdict"], found(result)),
                                 ("helps", {}))

    def test_rates_are_those_of_an_idle_disk(self):
        for workload, time in ("read", 5), ("randread", 60):
            idle, busy = (self.result("run", BUSY + rate, "--workload", workload, "--time", time)
                          ["points"][0]["iops"] for rate in ("0", "7"))
            self.assertAlmostEqual(busy / idle, 1, delta=0.025)

    def test_a_trial_that_a_burst_spoiled_is_repeated(self):
        results = [self.result("sweep", BUSY + "40,foreign_burst=200", "--workload=randread",
                               "--depths=1,2,4,8", seed=seed, status=None) for seed in range(5)]
        points = [point for result in results for point in result["points"]]
        # Bursts that follow each other closely can outlast the repeats.
        self.assertLess(sum(bool(point["flags"]) for point in points), len(points) / 4)
        timed = sum(trial["seconds"] for point in points for trial in point["trials"])
        self.assertGreater(sum(result["seconds"] for result in results), 1.4 * timed)

    def test_a_depth_that_is_always_spoiled_is_flagged(self):
        result = self.result("sweep", BUSY + "14", "--workload=randread", "--depths=1,32,64",
                             status=0)
        self.assertEqual([point_of(result, "randread", depth)["flags"] for depth in (1, 64)],
                         [["foreign-io"], []])

    def test_it_gives_up_if_no_trial_is_usable(self):
        done = self.tagdepth("sweep", BUSY + "100", "--depths=1,2,3,4,5,6,7,8", status=4)
        self.assertRegex(done.stderr, "spoiled every trial.*mounted on /simulated")
