"""A disk that others depend on is not pushed into failing."""
import csv
import json

from harness import Case

LOADS = [["run"], ["sweep"], ["hunt"], ["soak", "--allow-stalls", "--time=1m"]]


class InUse(Case):
    def failures(self, *words, status):
        """Returns the result, and the commands that were sent after the first one had failed."""
        result = self.result(*words, "--trace=t.csv", status=status)
        with open(self.folder / "t.csv") as file:
            rows = list(csv.DictReader(file))
        first = next(row for row in rows if row["outcome"] != "good")
        end = int(first["sent_us"]) + int(first["latency_us"]) + 1
        return result, int(first["depth"]), [row for row in rows if int(row["sent_us"]) > end]

    def test_first_failure_ends_the_load_and_is_reported_with_its_depth(self):
        for fault in "error_above=4", "hang_above=4", "bad_from=0.5,bad_to=0.6", "short_rate=0.01":
            for load in LOADS:
                result, depth, later = self.failures(
                    *load, f"sim:sata,mounted=1,{fault}", *["--depth=8"] * (load == ["run"]),
                    status=4)
                self.assertEqual(later, [], (fault, load))
                self.assertFalse(result["complete"])
                self.assertIn(f"at depth {depth} in", json.dumps(result["findings"]))
                self.assertNotIn("tried again", " ".join(result["notes"]))
                self.assertNotIn("found", [each["verdict"] for each in result["findings"]])

    def test_an_idle_disk_is_measured_past_a_failure(self):
        result, _, later = self.failures("run", "sim:sata,error_above=4", "--depth=8", status=1)
        self.assertTrue(result["complete"] and later)

    def test_failure_while_opening_allows_no_load(self):
        done = self.tagdepth("hunt", "sim:sata,mounted=1,bad_to=0.001", "--trace=-", status=4)
        self.assertIn("failed at depth 1 (Medium Error", done.stderr)
        self.assertEqual(done.stdout, "")
        self.tagdepth("info", "sim:sata,mounted=1,bad_to=0.001")

    def test_a_refused_fua_read_is_no_failure(self):
        self.assertTrue(self.result("run", "sim:sata,mounted=1,ncq_dropped=1")["complete"])

    def test_degraded_array_needs_allow_degraded(self):
        for load in LOADS:
            done = self.tagdepth(*load, "sim:sata,degraded=1", "--trace=-", status=3)
            self.assertRegex(done.stderr, r"md0 \(raid5, degraded\).*--allow-degraded")
            self.assertEqual(done.stdout, "")
            self.tagdepth(*load, "sim:sata,degraded=1", "--allow-degraded")

    def test_failing_drive_with_data_needs_allow_degraded(self):
        for drive in "sim:hdd,failing=1,mounted=1", "sim:sata,failing=1,signature=1":
            self.assertIn("its own failure", self.tagdepth("run", drive, status=3).stderr)
            self.assertTrue(self.result("run", drive, "--allow-degraded", status=1)["complete"])
        self.assertTrue(self.result("run", "sim:hdd,bad_sectors=3,mounted=1")["complete"])

    def test_info_shows_arrays_and_reservations(self):
        for key, users, degraded in [("degraded=1", "raid5, degraded", True),
                                     ("reserved=1", "persistent reservation", False)]:
            info = json.loads(self.tagdepth("info", "sim:hdd," + key, "--json").stdout)
            self.assertEqual((info["in_use"], info["degraded"]), (True, degraded))
            self.assertIn(users, info["users"])
