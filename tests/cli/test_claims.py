"""A run that leaves something untried must not speak as if it had tried it."""
import json
import subprocess

from harness import Case, found

CONSENT = "--destroy-data=SIM0001"


class Claims(Case):
    def advice(self, *words, **how):
        return self.result(*words, **how)["recommendation"]

    def test_a_latency_that_no_depth_meets_hides_no_fault(self):
        sweep = ["sweep", "--max-latency=5ms", CONSENT]
        advice = self.advice(*sweep, "sim:hdd,lose_write=8", status=1)
        self.assertEqual((advice["verdict"], advice["depth"]), ("harms", 1))
        self.assertIn("No depth meets", advice["reason"])
        self.assertIsNone(self.advice(*sweep, "sim:hdd", status=5)["depth"])

    def test_a_latency_limit_is_no_harm(self):
        advice = self.advice("sweep", "sim:hdd", "--workload=readers", "--max-latency=250ms")
        self.assertEqual(advice["depth"], 2)

    def test_a_wait_cut_short_on_a_disk_in_use_passes_no_limit(self):
        sweep = ["sweep", "sim:hdd,mounted=1,age_ms=3000"]
        self.assertIsNone(self.advice(*sweep, "--max-latency=2s", status=5)["depth"])
        self.assertEqual(self.advice(*sweep, "--max-latency=2s", "--allow-stalls")["depth"], 2)
        self.assertIn("--allow-stalls", self.advice(*sweep)["reason"])
        self.assertNotIn("--allow-stalls", self.advice("sweep", "sim:ssd,mounted=1")["reason"])

    def test_a_range_that_fits_a_cache_accuses_no_drive(self):
        result = self.result("sweep", "sim:hdd", "--workload=seeks", "--range=0:1MiB", CONSENT,
                             status=5)
        self.assertEqual(found(result), {})
        self.assertIn("--range", result["recommendation"]["reason"])

    def test_depths_that_were_left_out(self):
        for words, said in [(["sim:hdd,read_cliff=5", "--depths=1,2,4"], "64, was not measured"),
                            (["sim:dcas", "--size=1M", "--workload=randread"], "64, was not"),
                            (["sim:hdd", "--depths=4,8,64"], "below depth 4 is not ruled out"),
                            (["sim:dcas"], "known-quirk table")]:
            self.assertIn(said, self.advice("sweep", *words)["reason"])
            self.assertNotIn(said, self.advice("sweep", "sim:hdd")["reason"])
        causes = {self.result("sweep", "sim:hdd,queue_depth=2", seed=seed, status=5)
                  ["recommendation"]["cause"] for seed in range(16)}
        self.assertEqual(causes - {"noise"}, {"too-shallow"})

    def test_a_hunt_without_time_clears_nothing(self):
        result = self.result("hunt", "sim:hdd,read_cliff=5", "--time=5", status=5)
        self.assertNotIn("clear", {finding["verdict"] for finding in result["findings"]})

    def test_a_hunt_always_has_its_control(self):
        self.assertEqual(self.advice("hunt", "sim:hdd", "--depths=16,64")["verdict"], "helps")

    def test_a_queue_that_was_never_filled_is_noted(self):
        run = ["run", "sim:hdd", "--depth=32", "--time=1", CONSENT]
        self.assertIn("only 3.0 commands", self.result(*run, "--workload=seeks")["notes"][0])
        self.assertEqual(self.result(*run, "--workload=randwrite")["notes"], [])

    def test_a_stripe_names_the_drive_at_fault(self):
        notes = self.result("run", "sim:hdd", "sim:hdd,lose_write=8,failing=1", "--stripe=128",
                            "--workload=write", "--depth=32", "--time=1", CONSENT,
                            status=1)["notes"]
        self.assertRegex(notes[0], "^sim:hdd,lose_write=8,failing=1: .*FAILING")
        self.assertRegex(notes[-1], "is block .* of its drive 2")

    def test_a_failing_drive_is_doubtful_evidence_about_its_model(self):
        for fault, warned in ("", False), (",failing=1", True):
            self.tagdepth("sweep", "sim:hdd,read_cliff=5" + fault, "--output=a.json", status=1)
            [row] = json.loads(self.tagdepth("recommend", "a.json", "--json").stdout)["models"]
            self.assertEqual("poor health" in " ".join(row["notes"]), warned)

    def test_the_usb_remedy_keeps_other_bridges_quirks(self):
        [remedy] = self.advice("sweep", "sim:hdd,bus=uas,read_cliff=5", status=1)["remedies"]
        quirks, seen = self.folder / "quirks", []
        quirks.write_text("0bc2:2320:t\n")
        for command in remedy["apply"], remedy["undo"]:
            subprocess.run(command.replace("/sys/module/usb_storage/parameters/", ""),
                           shell=True, cwd=self.folder, check=True)
            seen.append(quirks.read_text())
        self.assertRegex(seen[0], r"^\w{4}:\w{4}:u,0bc2:2320:t$")
        self.assertEqual(seen[1], "0bc2:2320:t\n")
        self.assertEqual(self.advice("sweep", "sim:hdd,bus=uas,task_set=16", status=1)["remedies"],
                         [])

    def test_a_file_that_lacks_the_depth_in_force(self):
        result = self.result("sweep", "sim:hdd,read_cliff=5", status=1)
        del result["device"]["queue_depth"]
        text = self.tagdepth("report", "-", input=json.dumps(result)).stdout
        self.assertIn("Recommended depth: 5.", text)
        self.assertNotRegex(text, r"at 0\b|echo 0")
